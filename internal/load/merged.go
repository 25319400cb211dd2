package load

import (
	"context"
	"slices"
	"sync"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/memprof"
	"github.com/profcov/profcov/internal/format/profdata"
	"github.com/profcov/profcov/internal/format/proftext"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// A merged profile, indexed or text, is made from other profiles, and those often lie beside it.
// To use both would count each run twice.

const textKinds = input.TextProfile | input.HeapYAML

// readMerged returns the merged profiles whose counts are not among the raw ones already.
// Indexed profiles are compared with the raw ones, and text profiles with both.
func (r *runReader) readMerged(ctx context.Context, raw *Runs, builds *Builds) []Run {
	files := r.set.OfKind(input.IndexedProfile | textKinds)
	runs := make([]Run, len(files))
	par.Each(ctx, len(files), func(_, i int) {
		runs[i] = Run{Profile: r.readOneMerged(files[i]), File: files[i]}
	})
	runs = slices.DeleteFunc(runs, func(run Run) bool { return run.Profile == nil })

	in := &Inputs{Set: r.set, Names: r.names, Builds: builds, Runs: raw}
	named := runsWhere(runs, func(file *input.File) bool { return file.Named })
	foundRaw := runsWhere(raw.All, func(file *input.File) bool { return !file.Named })
	r.recordWhole(named)
	kept := r.keepNamed(named, newOriginals(ctx, in, foundRaw))

	for _, kinds := range []input.Kind{input.IndexedProfile, textKinds} {
		found := runsWhere(runs, func(file *input.File) bool { return !file.Named && file.Kind.Is(kinds) })
		closerToRuns := runsWhere(kept, func(file *input.File) bool { return !file.Kind.Is(kinds | textKinds) })
		found = r.withoutTheirSum(found)
		found = r.keepFoundPasses(ctx, in, found, kept, slices.Concat(raw.All, closerToRuns))
		r.recordWhole(found)
		kept = append(kept, found...)
	}
	slices.SortFunc(kept, func(a, b Run) int { return a.File.Order - b.File.Order })
	return kept
}

func runsWhere(runs []Run, isWanted func(*input.File) bool) []Run {
	return slices.DeleteFunc(slices.Clone(runs), func(run Run) bool { return !isWanted(run.File) })
}

func newOriginals(ctx context.Context, in *Inputs, runs []Run) *originals {
	fileChecksums := func() []uint64 {
		byWorker := make([][]uint64, par.Workers(ctx))
		in.EachAlone(ctx, runs, func(worker int, alone []Run) {
			byWorker[worker] = append(byWorker[worker], checksum(alone...))
		})
		return slices.Concat(byWorker...)
	}
	return &originals{runs: runs, builds: in.Builds, fileChecksums: sync.OnceValue(fileChecksums)}
}

// keepNamed leaves out only the profiles that hold exactly the counts of raw profiles that a search found.
// One with a weight of its own is meant to be added.
func (r *runReader) keepNamed(merged []Run, raw *originals) (kept []Run) {
	if len(raw.runs) == 0 {
		return merged
	}
	var repeats []string
	areShards := len(merged) > 1 && raw.addUpTo(merged...)
	for _, run := range merged {
		switch {
		case len(run.Records) == 0 || len(raw.possibleSources(run)) == 0:
		case !run.File.Weighted && (areShards || raw.addUpTo(run)):
			repeats = append(repeats, run.File.Path)
			continue
		case run.File.Found:
			r.report(diag.Warnf(diag.ProfileSuperseded,
				"it lies in a folder whose raw profiles are added too; if it was made from some of them, they count twice").
				In(run.File.Path).WithFix("name the binaries in place of their folder, or leave this profile out"))
		}
		kept = append(kept, run)
	}
	r.noteUnused(repeats, "whose counts are in the other profiles already")
	return kept
}

// withoutTheirSum leaves out a profile that holds exactly the counts
// of all the others, as all.profdata does beside its shards.
func (r *runReader) withoutTheirSum(merged []Run) []Run {
	// Two equal profiles may well be two equal runs.
	if len(merged) < 3 {
		return merged
	}
	total := checksum(merged...)
	for i, run := range merged {
		if own := checksum(run); own != 0 && own == total-own {
			r.noteUnused([]string{run.File.Path}, "whose counts are in the other profiles already")
			return slices.Delete(merged, i, i+1)
		}
	}
	return merged
}

// keepFound keeps only the profiles that are shown to hold other runs, and warns of those where nothing is shown.
func (r *runReader) keepFound(merged []Run, others *originals) (kept []Run) {
	if len(others.runs) == 0 {
		return merged
	}
	unused := map[verdict][]string{}
	for i, verdict := range others.judge(merged) {
		if verdict == separate {
			kept = append(kept, merged[i])
		} else {
			unused[verdict] = append(unused[verdict], merged[i].Origin.Path)
		}
	}
	r.noteUnused(unused[counted], "whose counts are in the other profiles already")
	r.noteUnused(unused[unrelated], "of another kind than the other profiles")
	warning := diag.Warnf(diag.ProfileSuperseded,
		"not using %s that may be made from the other profiles, or be left from an earlier run",
		diag.Count(len(unused[unclear]), "merged profile")).
		WithFix("if its runs should count, name it; otherwise remove it")
	r.report(warning.WithItems(unused[unclear]).IfAny()...)
	return kept
}

func (r *runReader) noteUnused(paths []string, why string) {
	note := diag.New(diag.Note, diag.ProfileSuperseded, "not using %s %s", diag.Count(len(paths), "merged profile"), why)
	r.report(note.WithItems(paths).IfAny()...)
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
	return r.timesWeight(p, file)
}

// timesWeight multiplies the counts of a profile by the weight of its file.
func (r *runReader) timesWeight(p *profile.Profile, file *input.File) *profile.Profile {
	merger := profile.Merger{FirstShapeWins: r.options.Literal}
	merger.Add(p, file.Weight)
	overflows := diag.Warnf(diag.CounterOverflow, "Counter overflow: weighted counts stop at the largest").
		In(file.Path).WithFix("choose smaller weights; only their ratios matter")
	for _, conflict := range merger.Conflicts {
		if conflict.Kind == profile.Overflowed {
			overflows.WithFunction(conflict.NameHash, "")
		}
	}
	r.report(overflows.IfAny()...)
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
	heap, err := memprof.ReadYAML(data, names)
	if err != nil {
		return nil, diag.List{diag.From(err, diag.ProfileMalformed)}
	}
	p := &profile.Profile{Kind: profile.Heap, Heap: heap, Origin: profile.Origin{Format: profile.Text, Files: 1}}
	return p, nil
}
