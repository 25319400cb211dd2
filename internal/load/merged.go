package load

import (
	"context"
	"slices"
	"sync"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/memprof"
	"github.com/profcov/profcov/internal/format/profdata"
	"github.com/profcov/profcov/internal/format/proftext"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// A merged profile, indexed or text, is made from other profiles, and those often lie beside it.
// To use both would count each run twice.

const textKinds = input.TextProfile | input.HeapYAML

// readMerged returns the merged profiles whose counts are not among the raw ones already.
func (r *runReader) readMerged(ctx context.Context, raw *Runs) []Run {
	original, derivedKinds := mostOriginalFormat(r.set, raw)
	var wanted []*input.File
	var superseded []string
	for _, file := range r.set.OfKind(input.IndexedProfile | textKinds) {
		if !file.Named && file.Kind.Is(derivedKinds) {
			superseded = append(superseded, file.Path)
		} else {
			wanted = append(wanted, file)
		}
	}

	runs := make([]Run, len(wanted))
	par.Each(ctx, len(wanted), func(_, i int) {
		runs[i] = Run{Profile: r.readOneMerged(wanted[i]), File: wanted[i]}
	})
	runs = slices.DeleteFunc(runs, func(run Run) bool { return run.Profile == nil })
	r.recordWhole(runs)

	runs, repeats := r.withoutRepeats(runs, raw.All)
	superseded = append(superseded, repeats...)
	note := diag.New(diag.Note, diag.ProfileSuperseded, "using the %s profiles, and not %s that may be made from them",
		original, diag.Count(len(superseded), "merged profile"))
	r.report(note.WithItems(superseded).IfAny()...)
	return runs
}

// mostOriginalFormat returns the format among the inputs that is
// closest to the runs, and the kinds that can be made from it.
func mostOriginalFormat(set *input.Set, raw *Runs) (original profile.Format, derived input.Kind) {
	switch {
	case raw.RawFiles+raw.RawHeaps > 0:
		return profile.Raw, input.IndexedProfile | textKinds
	case len(set.OfKind(input.IndexedProfile)) > 0:
		return profile.Indexed, textKinds
	}
	return profile.Text, 0
}

// withoutRepeats leaves out the merged profiles that hold exactly the counts of the raw profiles that a search found.
func (r *runReader) withoutRepeats(merged, raw []Run) (kept []Run, repeats []string) {
	found := slices.DeleteFunc(slices.Clone(raw), func(run Run) bool { return run.File.Named })
	if len(found) == 0 {
		return merged, nil
	}
	rawChecksum := sync.OnceValue(func() uint64 { return checksum(found...) })
	// Several merged profiles may each hold a share of the raw ones.
	areShards := len(merged) > 1 && checksum(merged...) == rawChecksum()
	for _, run := range merged {
		switch {
		case len(run.Records) == 0:
		case areShards || checksum(run) == rawChecksum():
			repeats = append(repeats, run.File.Path)
			continue
		case run.File.Named && run.File.Found:
			r.report(diag.Warnf(diag.ProfileSuperseded,
				"it lies in a folder whose raw profiles are added too; if it was made from some of them, they count twice").
				In(run.File.Path).WithFix("name the binaries in place of their folder, or leave this profile out"))
		}
		kept = append(kept, run)
	}
	return kept, repeats
}

// checksum is linear in the counts, so a merged profile has the same as its inputs together.
func checksum(runs ...Run) uint64 {
	var sum uint64
	for _, run := range runs {
		for i := range run.Records {
			record := &run.Records[i]
			key := hashtab.Mix(record.NameHash, record.Hash)
			for counter, count := range run.Counts(record) {
				sum += hashtab.Mix(key, uint64(counter)) * count
			}
		}
	}
	return sum
}

// readOneMerged returns nil if nothing of the file can be used.
func (r *runReader) readOneMerged(file *input.File) *profile.Profile {
	p, problems := decodeMerged(file, r.names)
	for _, problem := range problems {
		problem.File = file.Path
		problem.Lossy = problem.Lossy || p == nil
	}
	r.report(problems...)
	if p == nil {
		return nil
	}
	p.Origin.Path = file.Path
	p.Origin.Order = file.Order
	if file.Weight == 1 {
		return p
	}
	merger := profile.Merger{FirstShapeWins: r.options.Literal}
	merger.Add(p, file.Weight)
	weighted := merger.Result()
	weighted.Origin = p.Origin
	weighted.Heap = p.Heap
	return weighted
}

func decodeMerged(file *input.File, names *symtab.Table) (*profile.Profile, diag.List) {
	// The readers keep parts of the bytes, so these cannot be borrowed.
	data, err := file.ReadAll()
	switch {
	case err != nil:
		return nil, diag.List{diag.From(err, diag.InputUnreadable)}
	case file.Kind == input.IndexedProfile:
		return profdata.Read(data, names)
	case file.Kind.Is(textKinds):
		return decodeText(data, names)
	}
	return nil, diag.List{diag.Errorf(diag.Unsupported, "there is no reader for this kind of profile")}
}

// decodeText looks further than package input did, since long comments can hide the start of YAML.
func decodeText(data []byte, names *symtab.Table) (*profile.Profile, diag.List) {
	const longHead = 4096
	if memprof.SniffYAML(data[:min(len(data), longHead)]) {
		return decodeYAML(data, names)
	}
	return proftext.Read(data, names)
}

func decodeYAML(data []byte, names *symtab.Table) (*profile.Profile, diag.List) {
	heap, hasAccesses, err := memprof.ReadYAML(data, names)
	if err != nil {
		return nil, diag.List{diag.From(err, diag.ProfileMalformed)}
	}
	p := &profile.Profile{Kind: profile.Heap, Heap: heap, Origin: profile.Origin{Format: profile.Text, Files: 1}}
	if hasAccesses {
		return p, diag.List{memprof.AccessesDropped()}
	}
	return p, nil
}
