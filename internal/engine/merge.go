package engine

import (
	"context"
	"io"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/memprof"
	"github.com/profcov/profcov/internal/format/profdata"
	"github.com/profcov/profcov/internal/format/proftext"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// MergeRequest asks for one profile that sums up many.
type MergeRequest struct {
	Request
	Sparse, Text bool
	// Salvage accepts a result that lacks some of the counts.
	Salvage bool
	// Release is the LLVM release that will read the result, or 0 to infer it.
	Release int
}

// Merged is a profile that is ready to be written.
type Merged struct {
	Profile *profile.Profile
	Names   *symtab.Table
	// Version is that of the indexed format, or 0 for text.
	Version int
	// Files is the number of profiles that went in.
	Files        int
	HeapEncoding memprof.Encoding
}

// Write encodes the profile.
func (m *Merged) Write(out io.Writer) error {
	if m.Version == 0 {
		return proftext.Write(out, m.Profile, m.Names)
	}
	return profdata.Write(out, m.Profile, m.Names, m.Version, m.HeapEncoding)
}

// Merge returns nil if a diagnostic is an error.
func Merge(ctx context.Context, request *MergeRequest) (*Merged, diag.List) {
	l := newLoader(ctx, &request.Request)
	merged, err := l.merge(ctx, request)
	return unlessFailed(merged, l.conclude(ctx, err))
}

func (l *loader) merge(ctx context.Context, request *MergeRequest) (*Merged, error) {
	if err := l.load(ctx); err != nil {
		return nil, err
	}
	if len(l.profiles) == 0 {
		return nil, noProfile()
	}
	if err := checkKinds(l.profiles); err != nil {
		return nil, err
	}
	if request.Salvage {
		l.absent = nil
	}
	l.carryOn()
	l.request.Progress.begin("merging", 0)
	merged := &Merged{Names: l.names, Files: l.rawFiles}
	if !request.Text {
		merged.Version = l.chooseVersion(request.Release)
	}
	l.dropUnsuitable(merged.Version)
	for _, p := range l.profiles {
		if p.Origin.Format != profile.Raw {
			merged.Files++
		}
	}
	var merger profile.Merger
	merged.Profile = l.sum(ctx, &merger, request.Sparse)
	merged.Profile.Traces.Limit(profile.DefaultTraceCount, profile.DefaultTraceLength)
	merged.Profile.Traces.Sort()
	l.explainConflicts(merger.Conflicts, "each record is kept, and LLVM's tools read only the largest")
	l.dropNameless(merged.Profile)
	if !request.Salvage && slices.ContainsFunc(l.problems, func(d *diag.Diagnostic) bool { return d.Lossy }) {
		return nil, diag.Errorf(diag.SalvageNeeded, "some counts are lost, and a thin profile makes the compiler optimise the wrong code").
			WithFix("mend the inputs above, or add --salvage to merge what is sound")
	}
	return merged, ctx.Err()
}

// sum merges the profiles, and resolves their names.
func (l *loader) sum(ctx context.Context, merger *profile.Merger, sparse bool) (sum *profile.Profile) {
	l.whileNaming(ctx, true, func() {
		if sparse {
			profile.DropIdle(l.profiles...)
		}
		merger.AddAll(l.profiles)
		sum = merger.Result()
	})
	sum.Heap = l.mergeHeaps()
	return sum
}

// checkKinds refuses profiles whose counters mean different things.
func checkKinds(profiles []*profile.Profile) error {
	const decisive = profile.IR | profile.SingleByte | profile.EntryOnly | profile.EntryFirst | profile.LoopEntries
	var first *profile.Profile
	for _, p := range profiles {
		switch {
		case len(p.Records) == 0:
		case first == nil:
			first = p
		case (p.Kind^first.Kind)&decisive != 0:
			return diag.Errorf(diag.KindsMixed, "profiles of different kinds cannot be merged").
				WithItems([]string{first.Origin.Path + ": " + first.Kind.String(), p.Origin.Path + ": " + p.Kind.String()}).
				WithFix("merge each kind by itself; profcov report takes all kinds of coverage profile together")
		}
	}
	return nil
}

func (l *loader) explainConflicts(conflicts []profile.Conflict, outcome string) {
	shapes := diag.Warnf(diag.CounterMismatch, "functions have one name and hash but records of different sizes; %s", outcome).
		WithFix("merge only the profiles of builds that were instrumented alike")
	overflows := diag.Warnf(diag.CounterOverflow, "Counter overflow: some sums stop at the largest count")
	for _, conflict := range conflicts {
		if conflict.Kind == profile.Overflowed {
			overflows.WithFunction(conflict.NameHash, "")
		} else {
			shapes.WithFunction(conflict.NameHash, "")
		}
	}
	for _, d := range []*diag.Diagnostic{shapes, overflows} {
		if len(d.Functions) > 0 {
			l.report(d)
		}
	}
}

// dropNameless removes the records that no reader could look up.
func (l *loader) dropNameless(p *profile.Profile) {
	before := len(p.Records)
	p.Records = slices.DeleteFunc(p.Records, func(r profile.Record) bool {
		_, known := l.names.Lookup(r.NameHash)
		return !known
	})
	if dropped := before - len(p.Records); dropped > 0 {
		l.report(diag.Warnf(diag.NameMissing, "no input has the names of %s, which are left out", diag.Count(dropped, "function")).Lost().
			WithFix("add the binary, or a whole profile that it wrote"))
	}
}
