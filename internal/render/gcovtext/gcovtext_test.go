package gcovtext

import (
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/format/gcov"
	"github.com/profcov/profcov/internal/render/rendertest"
)

// branching has a line that ran three times and always went one way, and a line that never ran.
func branching() *gcov.Source {
	f := &gcov.Function{
		Name:   "f",
		Line:   1,
		Exit:   3,
		Arcs:   []gcov.Arc{{From: 0, To: 1, Count: 3}, {From: 1, To: 2}, {From: 1, To: 3, Count: 3}, {From: 2, To: 3}},
		Blocks: make([]gcov.Block, 4),
	}
	// This completes the graph.
	(&gcov.Unit{Files: []string{"a.c"}, Functions: []*gcov.Function{f}}).Sources()
	return &gcov.Source{
		Name:      "a.c",
		Functions: []*gcov.Function{f},
		Lines:     []gcov.Line{{Number: 1, Count: 3, Ends: []gcov.End{{Function: f, Block: 1}}}, {Number: 2}},
	}
}

func TestSummaryAndIntermediate(t *testing.T) {
	w := Writer{Unit: new(gcov.Unit), Branches: true}
	var out strings.Builder
	w.FileSummary(&out, branching(), "a.c")
	w.Intermediate(&out, branching())
	rendertest.Contains(t, out.String(),
		"Lines executed:50.00% of 2\nBranches executed:100.00% of 2\nTaken at least once:50.00% of 2\nNo calls\n",
		"file:a.c\nfunction:1,3,f\nlcount:1,3\nbranch:1,nottaken\nbranch:1,taken\nlcount:2,0\n")
}

func TestGCCsSummaryHasNoBranchesOfAGroup(t *testing.T) {
	source := branching()
	source.Lines[0].Ends[0].InGroup = true
	w := Writer{Unit: new(gcov.Unit), Branches: true}
	var out strings.Builder
	w.FileSummary(&out, source, "a.c")
	rendertest.Contains(t, out.String(), "Lines executed:50.00% of 2\nNo branches\nNo calls\n")
}

func TestCountsPastTheTextAreLeftOut(t *testing.T) {
	for _, fromClang := range []bool{false, true} {
		w := Writer{Unit: &gcov.Unit{FromClang: fromClang}, Branches: true}
		var out strings.Builder
		w.Annotate(&out, branching(), [3]string{"a.c", "a.gcno", "a.gcda"}, []string{"if (x)"})
		rendertest.Contains(t, out.String(), "function f called 3 returned 100% blocks executed 50%\n"+
			"        3:    1:if (x)\nbranch  0 taken 0%\nbranch  1 taken 100%\n")
		if strings.Contains(out.String(), ":    2:") {
			t.Errorf("from clang: %t\n%s", fromClang, &out)
		}
	}
}

func TestShareNeverRoundsToNoneOrAll(t *testing.T) {
	for count, want := range map[int64]string{1: "taken 1%", 999: "taken 99%"} {
		if got := new(Writer).share("taken", count, 1000, ""); got != want {
			t.Errorf("%d of 1000: %s", count, got)
		}
	}
}
