package sample

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/profcov/profcov/internal/testkit"
)

// buildRandom adds a body with repeats and in no order, and adds its counts times weight to want, by their paths.
func buildRandom(b *Builder, random *rand.Rand, path string, weight uint64, want map[string]uint64) {
	for range random.IntN(30 / (b.Depth() * b.Depth())) {
		at := Location{Offset: random.Uint32N(8), Discriminator: random.Uint32N(2)}
		name, count := Name(fmt.Sprint("f", random.IntN(3))), random.Uint64N(100)
		if random.IntN(4) == 0 {
			b.Open(name, at)
			buildRandom(b, random, fmt.Sprint(path, "/", at, name), weight, want)
			b.CloseTo(b.Depth() - 1)
			continue
		}
		b.AddLine(at, count, []Target{{name, count}})
		want[fmt.Sprint(path, "/", at)] += weight * count
		want[fmt.Sprint(path, "/", at, "->", name)] += weight * count
	}
}

// listCounts is the reverse of buildRandom. A key that comes twice keeps only its last count.
func listCounts(t *testing.T, f *Function, path string, got map[string]uint64) {
	if !slices.IsSortedFunc(f.Lines, func(a, b Line) int { return compareLines(&a, &b) }) {
		t.Errorf("the lines of %s are out of order: %v", path, f.Lines)
	}
	for _, line := range f.Lines {
		got[fmt.Sprint(path, "/", line.Location)] = line.Count
		for _, call := range line.Calls {
			got[fmt.Sprint(path, "/", line.Location, "->", call.Name)] = call.Count
		}
	}
	for _, callee := range f.Inlined {
		listCounts(t, f.InlinedAt(callee.At, callee.Name), fmt.Sprint(path, "/", callee.At, callee.Name), got)
	}
}

func TestMergeIsTheWeightedSumAndLeavesItsInputsAlone(t *testing.T) {
	for seed := range 30 {
		random := testkit.Random(seed)
		want := map[string]uint64{}
		var inputs []Input
		for weight := range uint64(3) {
			var b Builder
			for range 6 {
				name := fmt.Sprint("main", random.IntN(5))
				b.Open(Name(name), Location{})
				buildRandom(&b, random, name, weight+1, want)
				b.CloseTo(0)
			}
			inputs = append(inputs, Input{&Profile{Functions: b.Functions()}, weight + 1})
		}
		for round := range 2 {
			sum, problems := Merge(t.Context(), inputs)
			got := map[string]uint64{}
			for _, f := range sum.Functions {
				listCounts(t, f, f.Title(), got)
			}
			if !maps.Equal(got, want) || len(problems) > 0 {
				t.Fatalf("seed %d, round %d: got %v with %v, want %v", seed, round, got, problems, want)
			}
		}
	}
}

func TestMergeStopsAtTheLargestCountAndKeepsTheFirstChecksum(t *testing.T) {
	input := func(total, checksum, weight uint64) Input {
		return Input{&Profile{Functions: []*Function{{Name: "main", Total: total, Checksum: checksum}}}, weight}
	}
	for _, test := range []struct {
		second  Input
		total   uint64
		trouble Trouble
	}{
		{input(1<<63, 7, 2), math.MaxUint64, Overflow},
		{input(100, 8, 1), 5, ChecksumMismatch},
	} {
		sum, problems := Merge(t.Context(), []Input{input(5, 7, 1), test.second})
		want := []Problem{{1, test.second.Functions[0], test.trouble}}
		if f := sum.Functions[0]; f.Total != test.total || f.Checksum != 7 || !slices.Equal(problems, want) {
			t.Errorf("got %+v with %v, want a total of %d with %v", f, problems, test.total, want)
		}
	}
}
