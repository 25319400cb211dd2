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
	regions := []Counted{{Span: Span{Start: at(start), End: at(end)}, Count: random.Uint64N(4)}}
	for from := start + 1 + random.IntN(5); from < end-2; from += 1 + random.IntN(5) {
		to := from + 1 + random.IntN(end-from-1)
		regions = append(regions, nested(random, from, to)...)
		from = to
	}
	return regions
}

// decisionOf returns a decision with the given graph, whose bits start the bitmap.
func decisionOf(t *testing.T, graph [][2]int32) DecisionShape {
	var d DecisionShape
	for _, next := range graph {
		d.Conditions = append(d.Conditions, ConditionShape{Next: next})
	}
	if err := d.NumberPaths(); err != nil {
		t.Fatal(err)
	}
	d.BitmapIndex = d.Paths
	return d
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
	graph := [][2]int32{{None, 1}, {2, None}, {None, None}}
	want := []Vector{
		{Values: []Truth{False, Unevaluated, Unevaluated}, Result: false},
		{Values: []Truth{True, False, False}, Result: false},
		{Values: []Truth{True, False, True}, Result: true},
		{Values: []Truth{True, True, Unevaluated}, Result: true},
	}
	byPath := decisionOf(t, graph)
	byMask := byPath
	byMask.Numbering = profile.ByConditionMask
	byMask.BitmapIndex = 0
	const masks = 1<<0b000 | 1<<0b001 | 1<<0b101 | 1<<0b011
	for _, got := range [][]Vector{byMask.Executed([]byte{masks}), byPath.Executed([]byte{0xff})} {
		slices.SortFunc(got, CompareVectors)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
	if diff := cmp.Diff([]Pair{{0, 2}, {1, 3}, {1, 2}}, IndependencePairs(want, graph)); diff != "" {
		t.Error(diff)
	}
}

// expression gives the conditions from first up to end the graph of a random Boolean expression.
func expression(random *rand.Rand, graph [][2]int32, first, end int32, exits [2]int32) {
	if end-first == 1 {
		graph[first] = exits
		return
	}
	right := first + 1 + random.Int32N(end-first-1)
	leftExits := exits
	leftExits[random.IntN(2)] = right
	expression(random, graph, first, right, leftExits)
	expression(random, graph, right, end, exits)
}

func TestPairsAreTheFirstOfAllPairs(t *testing.T) {
	allBits := bytes.Repeat([]byte{0xff}, 1024)
	for seed := range 500 {
		random := testkit.Random(seed)
		graph := make([][2]int32, 2+random.IntN(10))
		expression(random, graph, 0, int32(len(graph)), [2]int32{None, None})
		d := decisionOf(t, graph)
		vectors := slices.DeleteFunc(d.Executed(allBits), func(Vector) bool { return random.IntN(3) == 0 })
		slices.SortFunc(vectors, CompareVectors)
		want := slices.Repeat([]Pair{{None, None}}, len(graph))
		for j, b := range vectors {
			for i, a := range vectors {
				if c := a.SoleDifference(b); !a.Result && b.Result && c != None && !want[c].Found() {
					want[c] = Pair{i, j}
				}
			}
		}
		if diff := cmp.Diff(want, IndependencePairs(vectors, graph)); diff != "" {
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
