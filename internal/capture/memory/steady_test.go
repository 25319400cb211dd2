package memory

import (
	"slices"
	"testing"

	"github.com/profcov/profcov/internal/cover"
)

func TestSettleTakesBackThreadsThatAreBetweenCounters(t *testing.T) {
	// if (a) { if (b) {} else {} } else {}, with counters for the entry and the two thens.
	const outerElse, innerElse, entry, outerThen, innerThen = 1, 2, 3, 4, 5
	shape := &cover.Shape{
		FirstCounter: entry,
		Counters:     3,
		Steps: []cover.Step{
			{Result: outerElse, Left: entry, Right: outerThen, Subtract: true},
			{Result: innerElse, Left: outerThen, Right: innerThen, Subtract: true},
		},
		Unpacked: []cover.Region{{Count: entry}, {Count: outerThen, False: outerElse}, {Count: innerThen, False: innerElse}},
	}
	for _, test := range []struct {
		name     string
		readings [][]uint64
		want     []uint64
	}{
		{"no else ran", [][]uint64{{5, 5, 5}, {23, 22, 20}, {31, 31, 30}, {42, 40, 40}}, []uint64{20, 20, 20}},
		{"one else ran once", [][]uint64{{5, 5, 5}, {23, 22, 20}, {31, 31, 30}, {42, 41, 40}}, []uint64{21, 21, 20}},
		{"the only call moved on", [][]uint64{{1, 0, 0}, {1, 1, 0}, {1, 1, 1}}, []uint64{1, 1, 1}},
	} {
		var readings []reading
		for _, counts := range test.readings {
			readings = append(readings, reading{counts: counts, steady: true})
		}
		if got := settle(readings, shape); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
	}
}

func TestParseMappings(t *testing.T) {
	got := parseMappings("1000-3000 r-xp 00002000 fe:00 17    /srv/my app (deleted)\n" +
		"3000-4000 rw-p 00000000 00:00 0 \n" +
		"5000-6000 rw-p 00000000 00:00 0     [anon:a/b]\n")
	want := Mapping{Path: "/srv/my app (deleted)", offset: 0x2000, inode: "fe:00 17", access: "r-xp"}
	want.Start = 0x1000
	want.End = 0x3000
	if !slices.Equal(got, []Mapping{want}) {
		t.Errorf("got %+v, want only %+v", got, want)
	}
}
