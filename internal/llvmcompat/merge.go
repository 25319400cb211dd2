package llvmcompat

import (
	"context"
	"io"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/memprof"
	"github.com/profcov/profcov/internal/format/profdata"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/pgo"
	"github.com/profcov/profcov/internal/profile"
)

// WeightedPath is a profile that counts several times.
type WeightedPath struct {
	Path   string
	Weight uint64
}

// FailureMode says how many inputs must be bad for a merge to fail.
type FailureMode string

// The failure modes, as llvm-profdata spells them.
const (
	FailOnAny FailureMode = "any"
	FailOnAll FailureMode = "all"
	FailNever FailureMode = "warn"
)

// MergeRequest asks for a merge by llvm-profdata's rules. See pgo.Policy for the fields that it shares with that.
type MergeRequest struct {
	Inputs []WeightedPath
	Stdin  io.Reader
	// Binaries hold the records of profiles that have only counters, and HeapBinary the code of heap profiles.
	Binaries   []string
	HeapBinary string
	// Search, if it is set, finds Binaries by the build IDs of the profiles.
	Search      *BinarySearch
	FailureMode FailureMode

	Sparse, Text, KeepVTables bool
	// Release is 0 unless the user chose one.
	Release                 int
	HeapEncoding            memprof.Encoding
	Rename                  map[string]string
	Keep                    func(name string) bool
	TraceCount, TraceLength int
	Supplement              *pgo.Supplement
	// HotnessSeed, unless it is 0, replaces what heap profiles measured by random hotness.
	HotnessSeed uint32
}

// Merge adds up profiles.
func Merge(ctx context.Context, request *MergeRequest) (*MergeResult, diag.List) {
	in, binaries, unread := request.read(ctx)
	runs := runsInOrder(in)
	var bitmapsDropped diag.List
	if len(binaries) > 0 {
		runs, bitmapsDropped = withoutCorrelatedBitmaps(runs, in.Runs.Files)
	}
	runs, mixed := withoutMixedKinds(runs)
	problems := slices.Concat(explainAsText(unread), in.ExplainUninstrumented(), bitmapsDropped, mixed)

	if hasBadBinary(problems, binaries) {
		return nil, conclude(ctx, in, append(problems, load.NoProfile()))
	}
	if failure := request.checkFailureMode(problems); failure != nil {
		return nil, conclude(ctx, in, append(problems.Tolerated(), failure))
	}
	merged, warnings := pgo.Merge(ctx, runs, in.Names, request.policy(runs))
	problems = conclude(ctx, in, slices.Concat(problems.Tolerated(), warnings, checkRepeatedSizes(merged.Profile)))
	if problems.Failed() {
		return nil, problems
	}
	if sum := merged.Profile; sum.Heap != nil && request.HotnessSeed != 0 {
		sum.Heap = withRandomHotness(sum.Heap, request.HotnessSeed)
	}
	result := &MergeResult{Merged: merged, InputNames: in.Names}
	if request.Keep != nil {
		// A sparse merge has resolved only the names that it keeps, and has reported those that are damaged.
		in.Names.Resolve(ctx)
		result.Functions, result.Filtered = request.countFiltered(runs, in.Names)
	}
	return result, problems
}

func (r *MergeRequest) entries() []input.Entry {
	var entries []input.Entry
	for _, in := range r.Inputs {
		entries = append(entries, profileEntry(in.Path, in.Weight))
	}
	entries = append(entries, binaryEntries(r.Binaries...)...)
	if r.HeapBinary != "" {
		entries = append(entries, binaryEntries(r.HeapBinary)...)
	}
	return entries
}

func (r *MergeRequest) policy(runs []load.Run) *pgo.Policy {
	release := r.Release
	if release == 0 && !slices.ContainsFunc(runs, isOfAnotherRelease) {
		release = Release
	}
	return &pgo.Policy{
		Text:               r.Text,
		Release:            release,
		HeapEncoding:       r.HeapEncoding,
		Sparse:             r.Sparse,
		Supplement:         r.Supplement,
		Keep:               r.Keep,
		Rename:             r.Rename,
		DropVTables:        !r.KeepVTables,
		OnlyOwnNames:       r.Text,
		FirstShapeWins:     true,
		TraceCount:         r.TraceCount,
		TraceLength:        r.TraceLength,
		TracesInInputOrder: true,
	}
}

// isOfAnotherRelease reports a run whose compiler could not use the indexed version of Release.
func isOfAnotherRelease(run load.Run) bool {
	const ownRawVersion, ownRawHeapVersion = 10, 5
	switch origin := run.Origin; {
	case origin.Format == profile.Raw && origin.Version != ownRawVersion:
		return true
	case origin.Format == profile.RawHeap && origin.Version < ownRawHeapVersion:
		return true
	case origin.Version > profdata.VersionOf(Release):
		return true
	}
	return run.Origin.Numbering() != profile.ByPath && run.HasBitmaps()
}

// withoutCorrelatedBitmaps loses what LLVM 22 loses, but says so.
func withoutCorrelatedBitmaps(runs []load.Run, files []load.RunFile) ([]load.Run, diag.List) {
	runs = slices.Clone(runs)
	var problems diag.List
	for i, run := range runs {
		hadNoRecords := files[run.File.Order].Header != nil
		if hadNoRecords && run.HasBitmaps() {
			runs[i].Profile = pgo.WithoutBitmaps(run.Profile)
			problems = append(problems, diag.Warnf(diag.DataDropped,
				"as in LLVM 22, the MC/DC test vectors of a correlated profile are left out").
				In(run.Origin.Path).WithFix("profcov merge keeps them"))
		}
	}
	return runs, problems
}

// withoutMixedKinds refuses only the runs that LLVM refuses, and warns of the mixtures that it lets through.
func withoutMixedKinds(runs []load.Run) ([]load.Run, diag.List) {
	var problems diag.List
	if mixed := pgo.CheckKinds(runs); mixed != nil {
		warning := mixed.WithSeverity(diag.Warning)
		warning.Message = "profiles of different kinds are among the inputs"
		problems = append(problems, warning)
	}
	var kept []load.Run
	var soFar mergedKind
	for _, run := range runs {
		isOnlyHeap := run.Kind == profile.Heap && len(run.Records) == 0
		if isOnlyHeap || soFar.admit(run.Profile) {
			kept = append(kept, run)
			continue
		}
		refusal := diag.Errorf(diag.KindsMixed, "its kind, %s, does not go with those before it", run.Kind)
		problems = append(problems, refusal.In(run.Origin.Path))
	}
	return kept, problems
}

// mergedKind is the flags of the profiles that a merge has taken so far.
type mergedKind struct {
	kind profile.Kind
	// saysFrontEnd is set by the flag :fe of a text profile.
	saysFrontEnd bool
}

// admit includes a profile if it goes with those before it. Anything goes with profiles that have no flags.
func (m *mergedKind) admit(p *profile.Profile) bool {
	both := m.kind | p.Kind
	hasFlags := m.kind != 0 || m.saysFrontEnd
	entriesClash := both.Has(profile.EntryOnly) && both.Has(profile.EntryFirst|profile.LoopEntries)
	if hasFlags && (m.saysFrontEnd != p.Origin.SaysFrontEnd || entriesClash) {
		return false
	}
	m.kind = both
	m.saysFrontEnd = m.saysFrontEnd || p.Origin.SaysFrontEnd
	return true
}

// hasBadBinary reports an error in one of the binaries that hold records. No failure mode passes over that.
func hasBadBinary(problems diag.List, binaries []string) bool {
	return slices.ContainsFunc(problems, func(d *diag.Diagnostic) bool {
		return d.Severity == diag.Error && slices.Contains(binaries, d.File)
	})
}

// checkFailureMode returns an error if more inputs are bad than the mode allows, and else nil.
func (r *MergeRequest) checkFailureMode(problems diag.List) *diag.Diagnostic {
	isBad := map[string]bool{}
	for _, problem := range problems {
		isBlankForLLVM := problem.Code == diag.ProfileNoRecords && len(r.Binaries) == 0 && r.Search == nil
		if !isBlankForLLVM && (problem.Severity == diag.Error || problem.Lossy) {
			isBad[problem.File] = true
		}
	}
	anyGood := slices.ContainsFunc(r.Inputs, func(in WeightedPath) bool { return !isBad[in.Path] })
	if r.FailureMode == FailOnAny && len(isBad) > 0 || r.FailureMode == FailOnAll && !anyGood {
		return diag.Errorf(diag.SalvageNeeded, "%s cannot be used", diag.Count(len(isBad), "profile")).
			WithFix("mend them, or pass over them with -failure-mode=all; " +
				"profcov merge --salvage also keeps what is sound in them")
	}
	return nil
}
