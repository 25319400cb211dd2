package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/profcov/profcov/internal/testkit"
)

// randomTracefile returns LCOV for up to three files. A line's number decides whether it has a function and how many
// branches, so that any two such files agree on the code and differ only in what they list and count.
func randomTracefile(random *rand.Rand) string {
	var text strings.Builder
	for range 1 + random.IntN(3) {
		fmt.Fprintf(&text, "SF:/src/%d.c\n", random.IntN(3))
		for line := 1; line < 30; line += 1 + random.IntN(4) {
			count := random.IntN(3)
			fmt.Fprintf(&text, "DA:%d,%d\n", line, count)
			if line%5 == 0 {
				fmt.Fprintf(&text, "FN:%d,f%[1]d\nFNDA:%d,f%[1]d\n", line, count)
			}
			for branch := range line % 3 {
				for side := range 2 {
					fmt.Fprintf(&text, "BRDA:%d,%d,%d,%d\n", line, branch, side, count*random.IntN(2))
				}
			}
		}
		text.WriteString("end_of_record\n")
	}
	return text.String()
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
			writeFile(t, name, []byte(randomTracefile(random)))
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
