package llvmcov

import (
	"math"
	"slices"
	"testing"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/cover/llvmview"
)

// conditional is a function that ran three times, in which the text "a" never did.
var (
	conditionalText = []string{"// f", "{", "x ? a : b;", "}", "// end"}
	conditional     = []cover.Segment{
		{At: cover.At(2, 1), Count: 3, HasCount: true, IsEntry: true},
		{At: cover.At(3, 4), HasCount: true, IsGap: true},
		{At: cover.At(3, 5), HasCount: true, IsEntry: true},
		{At: cover.At(3, 6), Count: 3, HasCount: true},
		{At: cover.At(4, 2)},
	}
)

func TestLinesOfAFunction(t *testing.T) {
	const want = `    2|      3|{
    3|      3|x ? a : b;
                  ^0
    4|      3|}
`
	p := showPrinter{Selection: &Selection{Program: new(llvmview.Program)}}
	p.Show = &Show{LineCounts: true, RegionMarkers: true}
	for l := range linesOf(conditionalText, conditional, ownLines) {
		p.line(l, 0, 0)
	}
	if string(p.dst) != want {
		t.Errorf("got\n%swant\n%s", p.dst, want)
	}
}

func TestLinesOfAFileHaveCodeOnlyWithinItsSegments(t *testing.T) {
	var got []bool
	for l := range linesOf(conditionalText, conditional, wholeFile) {
		got = append(got, l.hasCode)
	}
	if want := []bool{false, true, true, true, false}; !slices.Equal(got, want) {
		t.Errorf("%v, want %v", got, want)
	}
}

func TestStretches(t *testing.T) {
	for name, c := range map[string]struct {
		text  string
		above *cover.Segment
		want  []stretch
	}{
		"a gap after code that ran is plain": {
			text:  "x ? a : b;",
			above: &conditional[0],
			want:  []stretch{{from: 0}, {from: 3}, {from: 4, tint: onRed}, {from: 5, tint: onCyan}},
		},
		"a gap carries on red": {
			text:  "x ? a : b;",
			above: &conditional[2],
			want:  []stretch{{tint: onRed}, {from: 3, tint: onRed}, {from: 4, tint: onRed}, {from: 5, tint: onCyan}},
		},
		"columns stop at the end of a changed line": {
			text: "x",
			want: []stretch{{from: 0}, {from: 1}, {from: 1, tint: onRed}, {from: 1}},
		},
	} {
		const macroColumn = 6
		l := line{text: c.text, above: c.above, cuts: conditional[1:4]}
		if got := l.stretches(macroColumn); !slices.Equal(got, c.want) {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
}

func TestShortCountRoundsDown(t *testing.T) {
	for count, want := range map[uint64]string{999: "999", 1239: "1.23k", 999999: "999k", math.MaxUint64: "18.4E"} {
		if got := shortCount(count); got != want {
			t.Errorf("%d: %s, want %s", count, got, want)
		}
	}
}
