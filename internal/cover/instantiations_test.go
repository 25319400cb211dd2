package cover

import (
	"slices"
	"testing"
)

func TestALineThatOneInstantiationRanIsNotZero(t *testing.T) {
	lines := func(first, last uint32) Span { return Span{Start: At(first, 3), End: At(last, 20)} }
	function := func(regions ...Region) Definition {
		parts := []Part{{End: uint32(len(regions)), Parent: None, Site: None, Next: None}}
		return Definition{Files: []uint32{0}, Shape: &Shape{Unpacked: regions, Parts: parts, FirstCounter: 1, Counters: 1}}
	}
	// The first returns early. The second goes on, past a lambda that is never called.
	whole := Region{Span: lines(1, 8), Count: 1}
	definitions := []Definition{
		function(whole, Region{Span: lines(2, 7)}),
		function(whole),
		function(Region{Span: lines(4, 5), Count: 1}),
	}
	program, _ := NewProgram(t.Context(), []string{"f.cc"}, definitions, []Instance{
		{Definition: 0, Run: &Run{Counts: []uint64{2}}},
		{Definition: 1, Run: &Run{Counts: []uint64{3}}},
		{Definition: 2},
	})
	file := new(Viewer).View(program, 0)
	var counts []uint64
	for _, line := range file.Lines {
		counts = append(counts, line.Count)
	}
	if want := []uint64{5, 5, 3, 3, 0, 3, 3, 5}; !slices.Equal(counts, want) {
		t.Errorf("got %d, want %d", counts, want)
	}
	if !slices.Equal(file.Uncovered, []Span{lines(4, 5)}) {
		t.Errorf("got uncovered text %x", file.Uncovered)
	}
}
