package cover

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/profcov/profcov/internal/profile"
)

// ifElse is this function, in file 0. Counter 0 counts its calls, and counter 1 how often x is true.
//
//	1  void f(T x) {
//	2    if (x)
//	3      yes();
//	4    else
//	5      no();
//	6  }
func ifElse() Definition {
	const (
		otherwise Slot = 1 + iota
		calls
		then
	)
	on := func(line uint32) Span { return Span{Start: At(line, 5), End: At(line, 10)} }
	regions := []Region{
		{Span: Span{Start: At(1, 13), End: At(6, 2)}, Count: calls},
		{Span: on(2), Kind: Branch, Count: then, False: otherwise},
		{Span: on(3), Count: then},
		{Span: on(5), Count: otherwise},
	}
	return Definition{Files: []uint32{0}, Shape: &Shape{
		Unpacked:     regions,
		Parts:        []Part{{End: uint32(len(regions)), Parent: None, Site: None, Next: None}},
		Steps:        []Step{{Result: otherwise, Left: calls, Right: then, Subtract: true}},
		FirstCounter: calls,
		Counters:     2,
	}}
}

// viewOf returns the file in which ifElse has one instance for each run. Their name hashes count from 1.
func viewOf(t *testing.T, runs ...Run) (file *File, negative []uint64) {
	var instances []Instance
	for i := range runs {
		instances = append(instances, Instance{NameHash: uint64(i + 1), Run: &runs[i]})
	}
	program, negative := NewProgram(t.Context(), []string{"f.cc"}, []Definition{ifElse()}, instances)
	return new(Viewer).View(program, 0), negative
}

func sideCounts(f *File) (counts []uint64) {
	for _, outcome := range f.Outcomes {
		counts = append(counts, outcome.Count)
	}
	return counts
}

func TestInstantiationsAddUp(t *testing.T) {
	file, _ := viewOf(t, Run{Counts: []uint64{2, 2}}, Run{Counts: []uint64{3, 0}})
	want := Totals{
		Lines:       {Covered: 6, Total: 6},
		Functions:   {Covered: 1, Total: 1},
		Regions:     {Covered: 3, Total: 3},
		BranchSides: {Covered: 2, Total: 2},
	}
	if diff := cmp.Diff(want, file.Totals()); diff != "" {
		t.Error(diff)
	}
	if file.Functions[0].Count != 5 || !slices.Equal(sideCounts(file), []uint64{2, 3}) {
		t.Errorf("got %d calls and sides %d", file.Functions[0].Count, sideCounts(file))
	}
}

func TestANegativeCountTakesNothingFromOtherInstances(t *testing.T) {
	file, negative := viewOf(t, Run{Counts: []uint64{3, 0}}, Run{Counts: []uint64{1, 4}})
	if !slices.Equal(sideCounts(file), []uint64{4, 3}) || !slices.Equal(negative, []uint64{2}) {
		t.Errorf("got sides %d, and negative counts in %d", sideCounts(file), negative)
	}
}

func TestWhatDependsOnAnUnknownCounterIsNotCovered(t *testing.T) {
	var run Run
	run.AddDamaged([]uint64{3, profile.Unknown})
	file, _ := viewOf(t, run)
	if file.Functions[0].Count != 3 || !slices.Equal(sideCounts(file), []uint64{0, 0}) {
		t.Errorf("got %d calls and sides %d", file.Functions[0].Count, sideCounts(file))
	}
}

func TestExcludeCountsWhatItRemoves(t *testing.T) {
	file, _ := viewOf(t, Run{Counts: []uint64{1, 1}})
	var whole, branches LineSet
	whole.Add(4, 6)
	branches.Add(2, 3)
	if lines, sides := file.Exclude(whole, branches); lines != 2 || sides != 2 {
		t.Errorf("removed %d lines and %d sides", lines, sides)
	}
	if _, hasCode := file.CountOf(2); !hasCode {
		t.Error("a line went with its branch")
	}
}

func TestMissingVectorsCompleteAPair(t *testing.T) {
	// a && b, which has run only with both true.
	noPair := Pair{None, None}
	d := Decision{
		Conditions: []Condition{{Next: [2]int32{None, 1}, Pair: noPair}, {Next: [2]int32{None, None}, Pair: noPair}},
		Vectors:    []Vector{{Values: []Truth{True, True}, Result: true}},
	}
	if diff := cmp.Diff([]Vector{{Values: []Truth{False, Unevaluated}}}, d.MissingVectors(0)); diff != "" {
		t.Error(diff)
	}
	d.Conditions[1].Impossible[False] = true
	if got := d.MissingVectors(1); got != nil {
		t.Errorf("a constant condition got %v", got)
	}
}
