package pipeline

import (
	"context"
	"io"
	"slices"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/pgo"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/progress"
)

// readProfiles is read for the operations that have no use for gcov's or LCOV's counts.
func readProfiles(ctx context.Context, options *config.Options, wanted reading) (*load.Inputs, diag.List) {
	wanted.ignored |= input.LineCounts
	in, problems := read(ctx, options, wanted)
	if in == nil {
		return nil, problems
	}
	return in, append(problems, load.RefuseLineCounts(in.Set)...)
}

// refuse concludes an operation whose inputs give no result, so that the errors of single inputs stand.
func refuse(ctx context.Context, in *load.Inputs, options *config.Options, ofInputs diag.List, why error) diag.List {
	return conclude(ctx, in, options, slices.Concat(in.Set.Absent, ofInputs).With(why))
}

// Merged is the result of Merge.
type Merged struct {
	// Merged is nil if the inputs are sample profiles, and Samples is nil if they are not.
	*pgo.Merged
	Samples *pgo.MergedSamples
	// Files is the number of profiles that went in.
	Files int
}

// Write writes the profile.
func (m *Merged) Write(out io.Writer) error {
	if m.Samples != nil {
		return m.Samples.Write(out)
	}
	return m.Merged.Write(out)
}

// Merge adds up profiles for a compiler.
func Merge(ctx context.Context, options *config.Options) (*Merged, diag.List) {
	in, ofInputs := readProfiles(ctx, options, reading{rewritable: input.AnyKind &^ input.Memory, samples: true})
	if in == nil {
		return nil, conclude(ctx, in, options, ofInputs)
	}
	if len(in.Runs.All) == 0 && len(in.Set.OfKind(input.SampleProfile)) > 0 {
		return mergeSamples(ctx, in, options, ofInputs)
	}
	unmerged := explainUnmergedSamples(in)
	if unmerged.Failed() {
		return nil, refuse(ctx, in, options, slices.Concat(ofInputs, unmerged), nil)
	}
	ofInputs = append(ofInputs, in.ExplainUninstrumented()...)
	runs := in.Runs.All
	if len(runs) == 0 {
		return nil, refuse(ctx, in, options, ofInputs, in.ExplainNoProfile())
	}
	if mixed := pgo.CheckKinds(runs); mixed != nil {
		return nil, refuse(ctx, in, options, ofInputs, mixed)
	}

	progress.Begin(ctx, "merging", 0)
	settings := options.Merge
	merged, warnings := pgo.Merge(ctx, runs, in.Names, &pgo.Policy{
		Text:        settings.Text,
		Release:     settings.Release,
		Sparse:      settings.Sparse,
		TraceCount:  profile.DefaultTraceCount,
		TraceLength: profile.DefaultTraceLength,
	})
	problems := judgeLosses(slices.Concat(in.Set.Absent, ofInputs.Tolerated(), unmerged, warnings), settings.Salvage)
	result := &Merged{Merged: merged, Files: in.Runs.RawFiles + countNotRaw(runs)}
	return unlessFailed(result, conclude(ctx, in, options, problems))
}

// judgeLosses makes a merge that has lost counts fail, unless it is to salvage what it can.
func judgeLosses(problems diag.List, salvage bool) diag.List {
	switch {
	case salvage:
		return problems.Tolerated()
	case problems.Lossy():
		return append(problems, diag.Errorf(diag.SalvageNeeded,
			"some counts are lost, and a thin profile makes the compiler optimise the wrong code").
			WithFix("mend the inputs above, or add --salvage to merge what is sound"))
	}
	return problems
}

// Calls lists the indirect calls of some profiles.
func Calls(ctx context.Context, options *config.Options) (*pgo.Calls, diag.List) {
	in, ofInputs := readProfiles(ctx, options, reading{
		ignored: input.RawHeap | input.HeapYAML,
		// Addresses differ from run to run, so runs cannot be added until their targets have names.
		Options: load.Options{Separate: true, KeepAddresses: true},
	})
	if in == nil {
		return nil, conclude(ctx, in, options, ofInputs)
	}
	ofInputs = append(ofInputs, in.ExplainUninstrumented()...)
	runs := in.Runs.All
	if len(runs) == 0 {
		return nil, refuse(ctx, in, options, ofInputs, in.ExplainNoProfile())
	}
	if !slices.ContainsFunc(runs, pgo.HasCalls) {
		noCalls := diag.Errorf(diag.NoProfile, "the profiles do not record the targets of calls").
			WithFix("build with -fprofile-generate (clang) or -Cprofile-generate (rustc)")
		return nil, refuse(ctx, in, options, ofInputs, noCalls)
	}
	calls, warnings := pgo.FindCalls(ctx, in, runs)
	problems := slices.Concat(in.Set.Absent, ofInputs.Tolerated(), warnings, spellNames(ctx, in.Names, options))
	return unlessFailed(calls, conclude(ctx, in, options, problems))
}

// Heap adds up heap profiles.
func Heap(ctx context.Context, options *config.Options) (*pgo.Heap, diag.List) {
	in, ofInputs := readProfiles(ctx, options, reading{ignored: input.RawProfile | input.Empty, rewritable: input.HeapYAML})
	if in == nil {
		return nil, conclude(ctx, in, options, ofInputs)
	}
	sum := pgo.MergeHeaps(in.Runs.All)
	if sum == nil {
		noHeap := diag.Errorf(diag.NoProfile, "no usable heap profile among the inputs").
			WithFix("build with %s, run the program, and pass it with the memprof.profraw.* that it writes", load.HeapFlags)
		return nil, refuse(ctx, in, options, ofInputs, noHeap)
	}
	named, warnings := pgo.NameHeap(ctx, sum, in)
	problems := slices.Concat(in.Set.Absent, ofInputs.Tolerated(), warnings, spellNames(ctx, in.Names, options))
	return unlessFailed(named, conclude(ctx, in, options, problems))
}
