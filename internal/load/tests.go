package load

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/covmap"
	"github.com/profcov/profcov/internal/format/snapshot"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/par"
)

// Test is the coverage of one test. Nothing changes it, so any number of goroutines can ask it.
type Test struct {
	snapshot.TestInfo
	// traces has one for each shard in which it ran.
	traces []trace
}

// trace is a snapshot.Trace with what its numbers and paths stand for. One that was never stored has neither table.
type trace struct {
	snapshot.Trace
	file *input.File
	// functions has indexes into the catalog's functions, and paths has resolved paths.
	functions []uint32
	paths     map[string]string
}

// NewTest takes runs that name their functions by their indexes in the
// catalog, and flats by resolved path. It sorts the runs, and keeps none of them.
func NewTest(info snapshot.TestInfo, runs []snapshot.Run, flats map[string][]cover.Flat) Test {
	return Test{TestInfo: info, traces: []trace{{Trace: EncodeTrace(runs, flats)}}}
}

// EncodeTrace adds up the runs of each function, in place, and the flats of each path.
func EncodeTrace(runs []snapshot.Run, flats map[string][]cover.Flat) snapshot.Trace {
	slices.SortFunc(runs, func(a, b snapshot.Run) int { return cmp.Compare(a.Function, b.Function) })
	sums := runs[:0]
	for _, run := range runs {
		if last := len(sums) - 1; last >= 0 && sums[last].Function == run.Function {
			sums[last].Add(&run.Run)
		} else {
			sums = append(sums, run)
		}
	}
	var files []snapshot.FileFlats
	for _, path := range slices.Sorted(maps.Keys(flats)) {
		var sum cover.FlatSum
		for _, flat := range flats[path] {
			sum.Add(flat)
		}
		files = append(files, snapshot.FileFlats{Path: path, Flats: sum.Flats})
	}
	return snapshot.NewTrace(sums, files)
}

func (t *trace) catalogIndex(function uint32) uint32 {
	if t.file == nil {
		return function
	}
	return t.functions[function]
}

// Runs returns the counters of those of the catalog's functions that are wanted, and that
// the test ran. A function may come more than once. The caller owns them, and can give them to match.Plan.Apply.
func (t *Test) Runs(isWanted func(function uint32) bool) (runs []snapshot.Run) {
	for _, trace := range t.traces {
		for _, run := range trace.Runs(func(function uint32) bool { return isWanted(trace.catalogIndex(function)) }) {
			run.Function = trace.catalogIndex(run.Function)
			runs = append(runs, run)
		}
	}
	return runs
}

// Flats returns the test's coverage from gcov, by resolved path. It may lack the lines, functions and
// sets of branches that never ran. The caller owns it.
func (t *Test) Flats() map[string][]cover.Flat {
	byPath := map[string][]cover.Flat{}
	for _, trace := range t.traces {
		for _, file := range trace.Flats() {
			path := cmp.Or(trace.paths[file.Path], file.Path)
			byPath[path] = append(byPath[path], file.Flats...)
		}
	}
	return byPath
}

// IsEmpty reports a test that left no count in some shard.
func (t *Test) IsEmpty() bool {
	return slices.ContainsFunc(t.traces, func(own trace) bool { return own.IsEmpty() })
}

// JoinTests returns tests in the order of their names, with one for each name. A test that ran in several
// shards has the counts of all, the longest duration and the worst result.
func JoinTests(tests []Test) (joined []Test) {
	byName := func(a, b Test) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Runner, b.Runner), cmp.Compare(a.Selector, b.Selector))
	}
	for _, test := range slices.SortedFunc(slices.Values(tests), byName) {
		if len(joined) == 0 || joined[len(joined)-1].Name != test.Name {
			joined = append(joined, test)
			continue
		}
		sum := &joined[len(joined)-1]
		sum.traces = slices.Concat(sum.traces, test.traces)
		sum.Duration = max(sum.Duration, test.Duration)
		sum.Result = max(sum.Result, test.Result)
		sum.Needs = slices.Compact(slices.Sorted(slices.Values(slices.Concat(sum.Needs, test.Needs))))
		sum.Incomplete = sum.Incomplete || test.Incomplete
	}
	return joined
}

// addTests takes what the functions of a snapshot and the paths of its flats have become.
func (r *snapshotReader) addTests(
	file *input.File, contents *snapshot.Reader, functions []uint32, paths map[string]string,
) error {
	tests, err := contents.Tests()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, test := range tests {
		own := trace{Trace: test.Trace, file: file, functions: functions, paths: paths}
		r.saved.Tests = append(r.saved.Tests, Test{TestInfo: test.TestInfo, traces: []trace{own}})
	}
	return err
}

// checkTests refuses traces that do not fit the mappings, once those are decoded, and joins the others.
func (s *Saved) checkTests(ctx context.Context, catalog *covmap.Catalog) {
	if len(s.Tests) == 0 {
		return
	}
	// This table is small enough to stay in the processor's cache, which the shapes are not.
	needed := make([]int32, len(catalog.Functions))
	for function := range needed {
		needed[function] = cover.None
		if shape := definitionOf(catalog, uint32(function)).Shape; shape != nil {
			needed[function] = int32(shape.Counters)
		}
	}
	failures := make([]error, len(s.Tests))
	par.Each(ctx, len(s.Tests), func(_, i int) {
		trace := &s.Tests[i].traces[0]
		fits := func(function uint32, counters int) bool {
			least := int(needed[trace.functions[function]])
			return least != cover.None && counters >= least
		}
		if err := trace.Check(len(trace.functions), fits); err != nil {
			failures[i] = diag.From(err, diag.SnapshotDamaged).In(trace.file.Path)
		}
	})
	if err := cmp.Or(failures...); err != nil {
		s.Problems = s.Problems.With(err)
		s.Tests = nil
	}
	s.Tests = JoinTests(s.Tests)
}
