package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/profcov/profcov/internal/testkit"
)

func randomTracefile(random *rand.Rand) (text string) {
	for range 1 + random.IntN(3) {
		text += fmt.Sprintf("SF:/src/%d.c\n", random.IntN(3))
		for line := 1; line < 30; line += 1 + random.IntN(4) {
			count := random.IntN(3)
			if text += fmt.Sprintf("DA:%d,%d\n", line, count); line%5 == 0 {
				text += fmt.Sprintf("FN:%d,f%[1]d\nFNDA:%d,f%[1]d\n", line, count)
			}
			for side := range line % 3 * 2 {
				text += fmt.Sprintf("BRDA:%d,%d,%d,%d\n", line, side/2, side%2, count*random.IntN(2))
			}
		}
		text += "end_of_record\n"
	}
	return text
}

func TestTracefilesRoundTripAndAddInAnyOrderAndGrouping(t *testing.T) {
	t.Chdir(t.TempDir())
	combine := func(inputs, output string) string {
		status, stderr := runHere(t, "report "+inputs+" --lcov "+output)
		text, err := os.ReadFile(output)
		if status != 0 || err != nil {
			t.Fatal(stderr, err)
		}
		return string(text)
	}
	for seed := range 30 {
		random := testkit.Random(seed)
		for _, name := range []string{"a", "b", "c"} {
			if err := os.WriteFile(name, []byte(randomTracefile(random)), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		want := combine("a b c", "all")
		combine("c a", "part")
		for _, inputs := range []string{"all", "b part"} {
			if diff := cmp.Diff(want, combine(inputs, "again")); diff != "" {
				t.Fatalf("seed %d, %s:\n%s", seed, inputs, diff)
			}
		}
	}
}
