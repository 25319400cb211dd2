package load

import (
	"slices"

	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/heap"
	"github.com/profcov/profcov/internal/profile"
)

// verdict is what the contents of a merged profile show about its counts.
type verdict int

const (
	// unclear counts may or may not be among the others.
	unclear verdict = iota
	// counted ones are exactly those of some of the others.
	counted
	// separate ones are from another build.
	separate
	// unrelated ones are of a kind that cannot be added to the others, such as a profile for PGO beside coverage.
	unrelated
)

// originals are the runs that some merged profiles may have been made from. Its methods change nothing.
type originals struct {
	runs   []Run
	builds *Builds
	// fileChecksums has the checksum of each file that went into the runs. It reads them again when first called.
	fileChecksums func() []uint64
}

// judge returns a verdict for each merged profile.
func (o *originals) judge(merged []Run) []verdict {
	verdicts := make([]verdict, len(merged))
	var open []Run
	for i, run := range merged {
		verdicts[i] = o.judgeAlone(run)
		if verdicts[i] == unclear && len(run.Records) > 0 {
			open = append(open, run)
		}
	}
	// Several merged profiles may each hold a share of the runs.
	areShards := len(open) > 1 && o.addUpTo(open...)
	for i, run := range merged {
		if verdicts[i] != unclear || len(run.Records) == 0 {
			continue
		}
		if areShards || len(o.possibleSources(run)) > 0 && slices.Contains(o.fileChecksums(), checksum(run)) {
			verdicts[i] = counted
		}
	}
	return verdicts
}

func (o *originals) judgeAlone(merged Run) verdict {
	if len(merged.Records) == 0 && merged.Heap != nil {
		return o.judgeHeap(merged)
	}
	isAlike := func(run Run) bool {
		return len(run.Records) > 0 && run.Kind.Has(profile.IR) == merged.Kind.Has(profile.IR)
	}
	switch {
	case len(merged.Records) == 0:
		// Nothing can count twice, and a later stage says that it is empty.
		return separate
	case !slices.ContainsFunc(o.runs, isAlike):
		return unrelated
	case len(o.possibleSources(merged)) == 0 && o.isOfAnotherBuild(merged):
		return separate
	case o.addUpTo(merged):
		return counted
	}
	return unclear
}

// judgeHeap is for a profile that has only heap records.
func (o *originals) judgeHeap(merged Run) verdict {
	var heaps []*heap.Profile
	for _, run := range o.runs {
		if run.Heap != nil {
			heaps = append(heaps, run.Heap)
		}
	}
	if len(heaps) == 0 {
		return unrelated
	}
	if heap.Merge(heaps).Summarize() == merged.Heap.Summarize() {
		return counted
	}
	return unclear
}

// addUpTo reports whether some merged profiles together hold exactly the counts of the runs that they may hold.
func (o *originals) addUpTo(merged ...Run) bool {
	sources := o.possibleSources(merged...)
	if len(sources) == 0 {
		return false
	}
	wanted := checksum(merged...)
	// Where there are no build IDs, the profile of one program may seem to hold the runs of others too.
	return checksum(sources...) == wanted ||
		slices.ContainsFunc(sources, func(run Run) bool { return checksum(run) == wanted })
}

// possibleSources returns the runs of which some part may have gone into any of the merged profiles.
func (o *originals) possibleSources(merged ...Run) []Run {
	indexes := make([]functionIndex, len(merged))
	var sources []Run
	for _, run := range o.runs {
		for i, m := range merged {
			if mayHold(m, &indexes[i], run) {
				sources = append(sources, run)
				break
			}
		}
	}
	return sources
}

// functionIndex is the functions of a merged profile.
type functionIndex struct {
	held map[uint64]bool
	// isDense is set if some never ran, which shows that the merge was not sparse.
	isDense bool
}

// fill does nothing the second time.
func (x *functionIndex) fill(merged Run) {
	if x.held != nil {
		return
	}
	x.held = make(map[uint64]bool, len(merged.Records))
	for i := range merged.Records {
		x.held[functionKey(&merged.Records[i])] = true
		x.isDense = x.isDense || !merged.ran(&merged.Records[i])
	}
}

// mayHold goes by build IDs or, if either side has none, by functions. Only then does it fill the index.
func mayHold(merged Run, index *functionIndex, run Run) bool {
	if len(merged.BuildIDs) > 0 && len(run.BuildIDs) > 0 {
		return slices.ContainsFunc(run.BuildIDs, func(id string) bool { return slices.Contains(merged.BuildIDs, id) })
	}
	index.fill(merged)
	sharesOne := false
	for i := range run.Records {
		isHeld := index.held[functionKey(&run.Records[i])]
		// Only a sparse merge leaves functions out.
		if !isHeld && index.isDense && run.Origin.Format == profile.Raw {
			return false
		}
		sharesOne = sharesOne || isHeld
	}
	return sharesOne
}

// isOfAnotherBuild tells a shard from what an older build of the same program left behind,
// whose counts would cover code that the tests no longer run. A shard's code is among the binaries, if there are any.
func (o *originals) isOfAnotherBuild(merged Run) bool {
	if len(merged.BuildIDs) > 0 {
		wroteIt := func(b *Binary) bool { return slices.Contains(merged.BuildIDs, b.BuildID) }
		return len(o.builds.Binaries) == 0 || slices.ContainsFunc(o.builds.Binaries, wroteIt)
	}
	own := map[uint64]bool{}
	for i := range merged.Records {
		own[functionKey(&merged.Records[i])] = true
	}
	for _, run := range o.runs {
		for i := range run.Records {
			delete(own, functionKey(&run.Records[i]))
		}
	}
	functions := o.builds.Catalog.Functions
	for i := range functions {
		if own[hashtab.Mix(functions[i].NameHash, functions[i].Hash)] {
			return true
		}
	}
	return len(functions) == 0 && len(own) > 0
}

func (r Run) ran(record *profile.Record) bool {
	return slices.ContainsFunc(r.Counts(record), func(count uint64) bool { return count > 0 })
}

func functionKey(record *profile.Record) uint64 { return hashtab.Mix(record.NameHash, record.Hash) }

// checksum is linear in the counts, so a merged profile has the same as its inputs together.
func checksum(runs ...Run) uint64 {
	var sum uint64
	for _, run := range runs {
		for i := range run.Records {
			key := functionKey(&run.Records[i])
			for counter, count := range run.Counts(&run.Records[i]) {
				sum += hashtab.Mix(key, uint64(counter)) * count
			}
		}
	}
	return sum
}
