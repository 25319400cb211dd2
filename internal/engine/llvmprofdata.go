package engine

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/memprof"
	"github.com/profcov/profcov/internal/format/profdata"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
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

// LLVMMergeRequest asks for a merge by llvm-profdata's rules.
type LLVMMergeRequest struct {
	Inputs []WeightedPath
	Stdin  io.Reader
	// Binaries hold the records of profiles that have only counters, and HeapBinary the code of heap profiles.
	HeapBinary                string
	HeapEncoding              memprof.Encoding
	Binaries                  []string
	FailureMode               FailureMode
	Sparse, Text, KeepVTables bool
	// Release is 0 unless the user chose one.
	Release int
	Rename  map[string]string
	// Keep, if set, chooses functions by name.
	Keep                    func(name string) bool
	TraceCount, TraceLength int
}

// DropInRelease is the release that the drop-in commands behave as.
const DropInRelease = 22

// MergeLLVM returns nil if a diagnostic is an error.
func MergeLLVM(ctx context.Context, request *LLVMMergeRequest) (*Merged, diag.List) {
	l := newListedLoader(ctx, request.Stdin)
	merged, err := l.mergeLLVM(ctx, request)
	if err != nil {
		merged = nil
	}
	return merged, l.conclude(ctx, err)
}

func (l *loader) mergeLLVM(ctx context.Context, request *LLVMMergeRequest) (*Merged, error) {
	for _, in := range request.Inputs {
		l.list(in.Path, in.Weight, profilesOnly)
	}
	for _, path := range request.Binaries {
		l.list(path, 1, binariesOnly)
	}
	if request.HeapBinary != "" {
		l.list(request.HeapBinary, 1, binariesOnly)
	}
	l.readListed(ctx)
	if len(request.Binaries) > 0 {
		l.dropCorrelatedBitmaps()
	}
	l.dropMixedKinds()
	if err := l.applyFailureMode(request); err != nil {
		return nil, err
	}
	merged := &Merged{Names: l.names, HeapEncoding: request.HeapEncoding}
	if !request.Text {
		merged.Version = l.dropInVersion(request.Release)
	}
	l.dropUnsuitable(merged.Version)
	if request.Rename != nil {
		l.rename(ctx, request.Rename)
	}
	merger := profile.Merger{FirstShapeWins: true}
	sum := l.sum(ctx, &merger, request.Sparse)
	slices.SortStableFunc(sum.Traces.Sample, func(a, b profile.Trace) int { return cmp.Compare(a.Order, b.Order) })
	sum.Traces.Limit(request.TraceCount, request.TraceLength)
	l.explainConflicts(merger.Conflicts, "only the first is kept")
	if l.dropNameless(sum); request.Keep != nil {
		sum.Records = slices.DeleteFunc(sum.Records, func(r profile.Record) bool { return !request.Keep(l.names.Name(r.NameHash)) })
	}
	if !request.KeepVTables {
		sum.VTables = nil
	}
	if merged.Profile = sum; request.Text {
		merged.Names = ownNames(ctx, sum, l.names)
	}
	return merged, ctx.Err()
}

// ownNames leaves a target without a name unless the profile holds it.
func ownNames(ctx context.Context, p *profile.Profile, all *symtab.Table) *symtab.Table {
	entries := make([]symtab.Entry, 0, len(p.Records))
	for _, record := range p.Records {
		entries = append(entries, symtab.Entry{Hash: record.NameHash, Name: all.Name(record.NameHash)})
	}
	for _, hash := range p.VTables {
		entries = append(entries, symtab.Entry{Hash: hash, Name: all.Name(hash)})
	}
	own := symtab.NewTable()
	own.Add(entries)
	own.Resolve(ctx)
	return own
}

// dropCorrelatedBitmaps loses what LLVM 22 loses, but says so.
func (l *loader) dropCorrelatedBitmaps() {
	for _, p := range l.profiles {
		if l.inputs[p.Origin.Order].header != nil && p.HasBitmaps() {
			p.DropBitmaps()
			l.report(diag.Warnf(diag.DataDropped, "as in LLVM 22, the MC/DC test vectors of a correlated profile are left out").In(p.Origin.Path).
				WithFix("profcov merge keeps them"))
		}
	}
}

// dropMixedKinds refuses only what LLVM refuses, and warns of the mixtures that it lets through.
func (l *loader) dropMixedKinds() {
	if err := checkKinds(l.profiles); err != nil {
		warning := diag.From(err, diag.KindsMixed)
		warning.Severity, warning.Message = diag.Warning, "profiles of different kinds are among the inputs"
		l.report(warning)
	}
	var kind profile.Kind
	saysFrontEnd := false
	l.profiles = slices.DeleteFunc(l.profiles, func(p *profile.Profile) bool {
		if p.Kind == profile.Heap && len(p.Records) == 0 {
			return false
		}
		both := kind | p.Kind
		if (kind != 0 || saysFrontEnd) && (saysFrontEnd != p.Origin.SaysFrontEnd || both.Has(profile.EntryOnly) && both.Has(profile.EntryFirst|profile.LoopEntries)) {
			l.report(diag.Errorf(diag.KindsMixed, "its kind, %s, does not go with those before it", p.Kind).In(p.Origin.Path))
			return true
		}
		kind, saysFrontEnd = both, saysFrontEnd || p.Origin.SaysFrontEnd
		return false
	})
}

func (l *loader) applyFailureMode(request *LLVMMergeRequest) error {
	bad := map[string]bool{}
	for _, problem := range l.problems {
		switch {
		case slices.Contains(request.Binaries, problem.File) && problem.Severity == diag.Error:
			return noProfile()
		case problem.Code == diag.ProfileNoRecords && len(request.Binaries) == 0:
		case problem.Code == diag.CounterGarbage && request.FailureMode == FailNever:
		case problem.Severity == diag.Error || problem.Lossy:
			bad[problem.File] = true
		}
	}
	l.carryOn()
	if request.FailureMode == FailOnAny && len(bad) > 0 ||
		request.FailureMode == FailOnAll && !slices.ContainsFunc(request.Inputs, func(in WeightedPath) bool { return !bad[in.Path] }) {
		return diag.Errorf(diag.SalvageNeeded, "%s cannot be used", diag.Count(len(bad), "profile")).
			WithFix("mend them, or pass over them with -failure-mode=all; profcov merge --salvage also keeps what is sound in them")
	}
	return nil
}

// dropInVersion is LLVM 22's own, unless the inputs are of a release that it could not serve.
func (l *loader) dropInVersion(release int) int {
	own := profdata.VersionOf(DropInRelease)
	isForeign := func(p *profile.Profile) bool {
		return p.Origin.Format == profile.Raw && p.Origin.Version != 10 || p.Origin.Format == profile.RawHeap && p.Origin.Version < 5 ||
			p.Origin.Version > own || p.Origin.Numbering() == profile.ByConditionMask && p.HasBitmaps()
	}
	if release == 0 && !slices.ContainsFunc(l.profiles, isForeign) {
		return own
	}
	return l.chooseVersion(release)
}

func (l *loader) rename(ctx context.Context, names map[string]string) {
	l.resolveNames(ctx)
	for _, p := range l.profiles {
		for i := range p.Records {
			if renamed, has := names[l.names.Name(p.Records[i].NameHash)]; has {
				p.Records[i].NameHash = l.names.AddNames([]string{renamed})[0]
			}
		}
	}
}
