// Package pgo works on profiles without their source: it merges them for a compiler,
// and it lists their indirect calls and heap allocations. It changes none of the runs that it is given.
package pgo

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/memprof"
	"github.com/profcov/profcov/internal/format/profdata"
	"github.com/profcov/profcov/internal/format/proftext"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// Policy is every choice that a merge can make. With the zero value of all but the limits
// on traces, nothing is lost that the output can hold, and the order of the runs does not matter.
type Policy struct {
	// Text asks for the text form, not an indexed profile.
	Text bool
	// Release is the LLVM release that will read an indexed profile, or 0 to infer it from the runs.
	Release      int
	HeapEncoding memprof.Encoding

	// Sparse leaves out the functions that never ran.
	Sparse bool
	// Supplement, if it is set, corrects the sum by samples.
	Supplement *Supplement
	// Keep, if it is set, chooses functions by name.
	Keep func(name string) bool
	// Rename gives functions other names before they are added up.
	Rename map[string]string
	// DropVTables leaves out the names of virtual tables.
	DropVTables bool
	// OnlyOwnNames leaves a call target without a name unless it is a function or virtual table of the result.
	OnlyOwnNames bool

	// FirstShapeWins drops a record if an earlier one has its name and hash but another number of counters.
	// If only their bitmaps or value sites differ in size, the counters are added and the rest is dropped.
	FirstShapeWins bool
	// TraceCount and TraceLength limit the temporal traces.
	TraceCount, TraceLength int
	// TracesInInputOrder keeps the traces in the order of their files, as long as all of them fit.
	TracesInInputOrder bool
}

// Merged is a profile that is ready to be written. It shares nothing that can change with the runs.
type Merged struct {
	Profile *profile.Profile
	Names   *symtab.Table
	// Version is that of the indexed format, or 0 for text.
	Version      int
	HeapEncoding memprof.Encoding
	// Conflicts lists the records that did not simply add up, in the order of the inputs.
	Conflicts []profile.Conflict
}

// Write encodes the profile.
func (m *Merged) Write(out io.Writer) error {
	if m.Version == 0 {
		return proftext.Write(out, m.Profile, m.Names)
	}
	return profdata.Write(out, m.Profile, m.Names, m.Version, m.HeapEncoding)
}

// Merge adds up runs. The diagnostics are warnings, and say what the result lacks.
// See CheckKinds for which runs go together.
func Merge(ctx context.Context, runs []load.Run, names *symtab.Table, policy *Policy) (*Merged, diag.List) {
	merged := &Merged{Names: names, HeapEncoding: policy.HeapEncoding}
	profiles := load.ProfilesOf(runs)
	var problems diag.List
	if !policy.Text {
		merged.Version, problems = chooseVersion(profiles, policy.Release)
	}
	profiles, dropped := fitToVersion(profiles, merged.Version)
	problems = append(problems, dropped...)
	if policy.Rename != nil {
		problems = append(problems, names.Resolve(ctx)...)
		profiles = renamed(profiles, names, policy.Rename)
	}

	merger := profile.Merger{FirstShapeWins: policy.FirstShapeWins}
	sum, unnamed := addWhileNaming(ctx, &merger, profiles, names, policy)
	problems = slices.Concat(problems, unnamed, explainConflicts(merger.Conflicts, policy))

	merged.Profile = sum
	merged.Conflicts = merger.Conflicts
	sum.Heap = MergeHeaps(runs)
	if sum.Heap != nil && !sum.Heap.Accesses.IsEmpty() && !policy.Text {
		problems = append(problems, merged.fitDataAccesses(policy.Release)...)
	}
	limitTraces(&sum.Traces, policy)
	problems = append(problems, dropNameless(sum, names)...)
	if policy.Supplement != nil {
		problems = append(problems, policy.Supplement.apply(sum, names)...)
		// Only now is it known which functions stay idle.
		if policy.Sparse {
			dropIdle(sum)
		}
	}
	if policy.Keep != nil {
		sum.Records = slices.DeleteFunc(sum.Records, func(r profile.Record) bool { return !policy.Keep(names.Name(r.NameHash)) })
	}
	if policy.DropVTables {
		sum.VTables = nil
	}
	if policy.OnlyOwnNames {
		merged.Names = ownNames(ctx, sum, names)
	}
	return merged, problems
}

// addWhileNaming adds the profiles up, and meanwhile resolves the names that the output needs.
func addWhileNaming(
	ctx context.Context, merger *profile.Merger, profiles []*profile.Profile, names *symtab.Table, policy *Policy,
) (sum *profile.Profile, unnamed diag.List) {
	var ran *profile.NameSet
	var isWanted func(nameHash uint64) bool
	if policy.Sparse && policy.Supplement == nil {
		ran = profile.NamesThatRan(profiles)
		// Text needs the names of call targets too.
		if !policy.Text {
			isWanted = ran.Filter().MayHave
		}
	}
	resolve := func() { unnamed = names.ResolveOnly(ctx, isWanted) }
	par.Both(resolve, func() {
		if ran != nil {
			merger.AddOnly(profiles, ran)
		} else {
			merger.AddAll(profiles)
		}
		sum = merger.Result()
	})
	return sum, unnamed
}

// CheckKinds returns an error if the counters of some runs mean different things, and else nil.
func CheckKinds(runs []load.Run) *diag.Diagnostic {
	const decisive = profile.IR | profile.SingleByte | profile.EntryOnly | profile.EntryFirst | profile.LoopEntries
	describe := func(p *profile.Profile) string { return p.Origin.Path + ": " + p.Kind.String() }
	var first *profile.Profile
	for _, run := range runs {
		switch {
		case len(run.Records) == 0:
		case first == nil:
			first = run.Profile
		case run.Kind&decisive != first.Kind&decisive:
			return diag.Errorf(diag.KindsMixed, "profiles of different kinds cannot be merged").
				WithItems([]string{describe(first), describe(run.Profile)}).
				WithFix("merge each kind by itself; profcov report takes all kinds of coverage profile together")
		}
	}
	return nil
}

// withRecords returns a profile that shares all but its list of records with p.
func withRecords(p *profile.Profile, records []profile.Record) *profile.Profile {
	copied := *p
	copied.Records = records
	return &copied
}

// dropIdle removes from a sum the functions that never ran, under any of their hashes.
func dropIdle(sum *profile.Profile) {
	ran := profile.NamesThatRan([]*profile.Profile{sum})
	kept := sum.Records[:0]
	for record := range ran.Among(sum.Records) {
		kept = append(kept, *record)
	}
	sum.Records = kept
}

// renamed adds the new names to the table, which must be resolved.
func renamed(profiles []*profile.Profile, names *symtab.Table, newNames map[string]string) []*profile.Profile {
	result := make([]*profile.Profile, len(profiles))
	for i, p := range profiles {
		records := slices.Clone(p.Records)
		for j := range records {
			if name, has := newNames[names.Name(records[j].NameHash)]; has {
				records[j].NameHash = names.AddNames([]string{name})[0]
			}
		}
		result[i] = withRecords(p, records)
	}
	return result
}

func limitTraces(traces *profile.Traces, policy *Policy) {
	if policy.TracesInInputOrder {
		slices.SortStableFunc(traces.Sample, func(a, b profile.Trace) int { return cmp.Compare(a.Order, b.Order) })
	}
	traces.Limit(policy.TraceCount, policy.TraceLength)
	if !policy.TracesInInputOrder {
		traces.Sort()
	}
}

func explainConflicts(conflicts []profile.Conflict, policy *Policy) diag.List {
	outcome := "each record is kept, and LLVM's tools read only the largest"
	if policy.FirstShapeWins {
		outcome = "only the first is kept"
	}
	sizes := diag.Warnf(diag.CounterMismatch, "functions have one name and hash but records of different sizes; %s", outcome).
		WithFix("merge only the profiles of builds that were instrumented alike")
	overflows := diag.Warnf(diag.CounterOverflow, "Counter overflow: some sums stop at the largest count")
	for _, conflict := range conflicts {
		if conflict.Kind == profile.Overflowed {
			overflows.WithFunction(conflict.NameHash, "")
		} else {
			sizes.WithFunction(conflict.NameHash, "")
		}
	}
	return slices.Concat(sizes.IfAny(), overflows.IfAny())
}

// dropNameless removes from a sum the records that no reader could look up.
func dropNameless(sum *profile.Profile, names *symtab.Table) diag.List {
	records, kept := sum.Records, sum.Records[:0]
	nameHashAt := func(i int) uint64 { return records[i].NameHash }
	names.LookupEach(len(records), nameHashAt, func(i int, _ string) { kept = append(kept, records[i]) })
	sum.Records = kept
	dropped := len(records) - len(kept)
	if dropped == 0 {
		return nil
	}
	return diag.List{
		diag.Warnf(diag.NameMissing, "no input has the names of %s, which are left out", diag.Count(dropped, "function")).
			Lost().WithFix("add the binary, or a whole profile that it wrote"),
	}
}

// ownNames returns a table of only the functions and virtual tables of a profile.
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
