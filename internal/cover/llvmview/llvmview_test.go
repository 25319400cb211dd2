package llvmview

import (
	"math"
	"slices"
	"testing"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/symtab"
)

// ifElse returns a program with an instantiation, for each list of counts, of a function with one branch.
// Counter 0 counts its calls, and counter 1 how often the branch is true. Its else is on line 5.
func ifElse(t *testing.T, counts ...[]uint64) *Program {
	const (
		otherwise cover.Slot = 1 + iota
		calls
		then
	)
	lines := func(first, last uint32) cover.Span {
		return cover.Span{Start: cover.At(first, 5), End: cover.At(last, 10)}
	}
	regions := []cover.Region{
		{Span: lines(1, 6), Count: calls},
		{Span: lines(2, 2), Kind: cover.Branch, Count: then, False: otherwise},
		{Span: lines(3, 3), Count: then},
		{Span: lines(5, 5), Count: otherwise},
	}
	definition := &cover.Definition{Files: []uint32{0}, Shape: &cover.Shape{
		Unpacked:     regions,
		Parts:        []cover.Part{{End: uint32(len(regions)), Parent: cover.None, Site: cover.None, Next: cover.None}},
		Steps:        []cover.Step{{Result: otherwise, Left: calls, Right: then, Subtract: true}},
		FirstCounter: calls,
		Counters:     2,
	}}
	p := &Program{Paths: []string{"f.cc"}, Names: symtab.NewTable()}
	for _, own := range counts {
		p.Functions = append(p.Functions, Function{Definition: definition, Counts: own})
	}
	p.Prepare(t.Context())
	return p
}

func TestASummaryTakesTheBestInstantiationAndNotTheirUnion(t *testing.T) {
	p := ifElse(t, []uint64{2, 2}, []uint64{3, 0}, nil)
	_, total := p.Summarize(t.Context(), p.Files(), nil)
	got := []cover.Tally{total.Totals[cover.BranchSides], total.Totals[cover.Functions], total.Instantiations}
	want := []cover.Tally{{Covered: 1, Total: 2}, {Covered: 1, Total: 1}, {Covered: 2, Total: 3}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAFilterLeavesInstantiationsOutOfASummary(t *testing.T) {
	p := ifElse(t, []uint64{2, 2}, nil)
	neverRan := func(_ *Viewer, f *Function) bool { return f.Count() == 0 }
	_, total := p.Summarize(t.Context(), p.Files(), neverRan)
	if total.Totals[cover.Regions] != (cover.Tally{Total: 3}) || total.Instantiations.Total != 1 {
		t.Errorf("got %+v", total)
	}
}

func TestAFileAddsUpLinesAndKeepsBranchesApart(t *testing.T) {
	p := ifElse(t, []uint64{2, 2}, []uint64{3, 0})
	viewer := &p.Viewers(1)[0]
	file := viewer.AsFile(0, viewer.Chosen(0, nil))
	if count, _ := file.CountOf(1); count != 5 || len(file.Outcomes) != 4 || len(file.Functions) != 1 {
		t.Errorf("got %+v", file)
	}
}

func TestANegativeCountWrapsAround(t *testing.T) {
	branch := ifElse(t, []uint64{1, 2}).Viewers(1)[0].File(0).Branches[0]
	if got := branch.Counts(); got != [2]uint64{2, math.MaxUint64} {
		t.Errorf("got %d", got)
	}
}

func TestANameLosesOnlyAPrefixThatIsItsWholePath(t *testing.T) {
	p := ifElse(t, nil)
	f := &p.Functions[0]
	for name, want := range map[string]string{"f.cc:local": "local", "g.cc:local": "g.cc:local"} {
		f.NameHash = p.Names.AddNames([]string{name})[0]
		p.Names.Resolve(t.Context())
		if got := p.Name(f); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
