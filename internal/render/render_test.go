package render_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/render/rendertest"
)

func TestPercentRoundsDown(t *testing.T) {
	for want, tally := range map[string]cover.Tally{
		"-":      {},
		"66.6%":  {Covered: 2, Total: 3},
		"99.9%":  {Covered: 99999, Total: 100000},
		"100.0%": {Covered: 7, Total: 7},
	} {
		if got := render.Percent(tally); got != want {
			t.Errorf("%v: %s, want %s", tally, got, want)
		}
	}
}

func TestByLineCutsOutWhatNeverRan(t *testing.T) {
	file, _ := rendertest.File(t, "a.c")
	var got []string
	for line := range render.ByLine(file.File, file.Source, 2, 99) {
		for piece, uncovered := range line.Pieces() {
			if uncovered {
				got = append(got, string(piece))
			}
		}
	}
	if want := []string{"1", "{ return 0 < 1; }"}; !slices.Equal(got, want) {
		t.Errorf("%q, want %q", got, want)
	}
}

func TestCodeLinesLosesNoBranch(t *testing.T) {
	onLine := func(line uint32) cover.Outcome {
		return cover.Outcome{Place: cover.Place{Span: cover.Span{Start: cover.At(line, 1)}}}
	}
	file := &cover.File{
		Lines:    []cover.Line{{Number: 2}, {Number: 5}},
		Outcomes: []cover.Outcome{onLine(1), onLine(3), onLine(9)},
	}
	got := map[uint32]int{}
	for line, sides := range render.CodeLines(file) {
		got[line.Number] = sides.Total
	}
	if want := map[uint32]int{2: 1, 5: 2}; !maps.Equal(got, want) {
		t.Errorf("%v, want %v", got, want)
	}
}

func TestFunctionNamesDiffer(t *testing.T) {
	file, names := rendertest.File(t, "a.c")
	file.Functions[1].Instantiations = file.Functions[0].Instantiations
	var namer render.Namer
	// The names of one file are not taken in the next.
	for range 2 {
		got := namer.Names(file.Functions, names)
		if want := []string{"f(int)", "f(int) [4:9]"}; !slices.Equal(got, want) {
			t.Errorf("%q, want %q", got, want)
		}
	}
}

func TestRulesThatLeftOutNothingShareASentence(t *testing.T) {
	used := render.Used{Exclusions: []render.Exclusion{
		{Rule: "--ignore tests"},
		{Rule: "--ignore unreachable", Lines: 2},
		{Rule: "--ignore asserts"},
	}}
	want := []string{
		"Left out 2 lines by --ignore unreachable.",
		"Left out nothing by --ignore tests or --ignore asserts.",
	}
	if got := used.Sentences(); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
