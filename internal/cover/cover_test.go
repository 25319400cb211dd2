package cover

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/testkit"
)

const testColumns = 4

// nested cuts the text from start to end, counted in characters, into regions that nest and never touch.
func nested(random *rand.Rand, start, end int) []Counted {
	at := func(n int) Position { return At(uint32(n/testColumns+1), uint32(n%testColumns+1)) }
	regions := []Counted{{Span{at(start), at(end)}, random.Uint64N(4), Code}}
	for from := start + 1 + random.IntN(5); from < end-2; from += 1 + random.IntN(5) {
		to := from + 1 + random.IntN(end-from-1)
		regions, from = append(regions, nested(random, from, to)...), to
	}
	return regions
}

func TestLineCountsMatchANaiveOracle(t *testing.T) {
	for seed := range 300 {
		random := testkit.Random(seed)
		regions := nested(random, 0, 80)
		var want []Line
		for number := uint32(1); number <= regions[0].End.Line(); number++ {
			line := Line{Number: number}
			// Outer regions come first, so the last one open at the start of the line is the innermost.
			for _, r := range regions {
				if r.Start.Line() < number && r.End.Line() >= number {
					line.Count = r.Count
				}
			}
			for _, r := range regions {
				if r.Start.Line() == number {
					line.Count = max(line.Count, r.Count)
				}
			}
			want = append(want, line)
		}
		random.Shuffle(len(regions), func(i, j int) { regions[i], regions[j] = regions[j], regions[i] })
		if diff := cmp.Diff(want, AppendLines(nil, new(Flattener).Flatten(regions, profile.Add))); diff != "" {
			t.Fatalf("seed %d:\n%s", seed, diff)
		}
	}
}

func TestBothEncodingsGiveTheVectorsOfADecision(t *testing.T) {
	// a && (b || c)
	d := DecisionShape{Conditions: []ConditionShape{{Next: [2]int32{None, 1}}, {Next: [2]int32{2, None}}, {Next: [2]int32{None, None}}}}
	if err := d.NumberPaths(); err != nil || d.Paths != 4 {
		t.Fatalf("%d paths, %v", d.Paths, err)
	}
	want := []Vector{{[]Truth{False, Unevaluated, Unevaluated}, false}, {[]Truth{True, False, False}, false},
		{[]Truth{True, False, True}, true}, {[]Truth{True, True, Unevaluated}, true}}
	masked := d
	masked.Numbering = profile.ByConditionMask
	byMask := masked.Executed([]byte{1<<0b000 | 1<<0b001 | 1<<0b101 | 1<<0b011})
	d.BitmapIndex = d.Paths
	for _, got := range [][]Vector{byMask, d.Executed([]byte{0xff})} {
		slices.SortFunc(got, CompareVectors)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
	if diff := cmp.Diff([]Pair{{0, 2}, {1, 3}, {1, 2}}, IndependencePairs(want, [][2]int32{{None, 1}, {2, None}, {None, None}})); diff != "" {
		t.Error(diff)
	}
}

// expression gives the conditions from first up to end the graph of a random Boolean expression.
func expression(random *rand.Rand, next [][2]int32, first, end int32, exits [2]int32) {
	if end-first == 1 {
		next[first] = exits
		return
	}
	right, inner := first+1+random.Int32N(end-first-1), exits
	inner[random.IntN(2)] = right
	expression(random, next, first, right, inner)
	expression(random, next, right, end, exits)
}

func TestPairsAreTheFirstOfAllPairs(t *testing.T) {
	for seed := range 500 {
		random := testkit.Random(seed)
		next := make([][2]int32, 2+random.IntN(10))
		expression(random, next, 0, int32(len(next)), [2]int32{None, None})
		var d DecisionShape
		for _, n := range next {
			d.Conditions = append(d.Conditions, ConditionShape{Next: n})
		}
		if err := d.NumberPaths(); err != nil {
			t.Fatal(err)
		}
		d.BitmapIndex = d.Paths
		vectors := slices.DeleteFunc(d.Executed(bytes.Repeat([]byte{0xff}, 1024)), func(Vector) bool { return random.IntN(3) == 0 })
		slices.SortFunc(vectors, CompareVectors)
		want := slices.Repeat([]Pair{{None, None}}, len(next))
		for j, b := range vectors {
			for i, a := range vectors {
				if c := a.SoleDifference(b); !a.Result && b.Result && c != None && !want[c].Found() {
					want[c] = Pair{i, j}
				}
			}
		}
		if diff := cmp.Diff(want, IndependencePairs(vectors, next)); diff != "" {
			t.Fatalf("seed %d:\n%s", seed, diff)
		}
	}
}

func BenchmarkFlatten(b *testing.B) {
	var regions, scratch []Counted
	for i := range 2000 {
		regions = append(regions, nested(testkit.Random(i), 100*i, 100*i+80)...)
	}
	var f Flattener
	var lines []Line
	for b.Loop() {
		scratch = append(scratch[:0], regions...)
		lines = AppendLines(lines[:0], f.Flatten(scratch, profile.Add))
	}
}
