package lcovout

import (
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/render/rendertest"
)

func TestRecord(t *testing.T) {
	const want = `TN:profcov_llvm
SF:/project/a.c
FN:1,f(int)
FN:4,g()
FNDA:3,f(int)
FNDA:0,g()
FNF:2
FNH:1
BRDA:2,0,0,0
BRDA:2,0,1,3
BRF:2
BRH:1
DA:1,3
DA:2,3
DA:3,3
DA:4,0
LF:4
LH:3
end_of_record
`
	file, names := rendertest.File(t, "a.c")
	var out strings.Builder
	if err := rendertest.Render(&Renderer{Out: &out, Names: names}, file); err != nil || out.String() != want {
		t.Errorf("%v:\n%s", err, &out)
	}
	if rendertest.Render(&Renderer{Out: rendertest.FullDisk{}, Names: names}, file) == nil {
		t.Error("a failed write went unreported")
	}
}

func TestUnreachedBranchHasNoCounts(t *testing.T) {
	file, _ := rendertest.File(t, "a.c")
	file.Outcomes[1].Count = 0
	rendertest.Contains(t, string(appendBranches(nil, listBranches(nil, file.File, cover.FromMapping))), "BRDA:2,0,0,-\nBRDA:2,0,1,-\n")
}

func TestCaseIsListedOnItsSwitch(t *testing.T) {
	file, names := rendertest.File(t, "a.c")
	file.Outcomes[0].SwitchLine = 1
	rendertest.Contains(t, string((&Renderer{Names: names}).AppendFile(nil, file)), "BRDA:1,0,0,0\nBRDA:1,0,1,3\n")
}

func TestVersion2ContradictsNoLine(t *testing.T) {
	file, names := rendertest.File(t, "a.c")
	// The branch was not reached on a line that ran, and g was not called, though its line ran too.
	file.Outcomes[1].Count = 0
	// Line 5 is past the end of the source.
	file.Lines = append(file.Lines[:2], cover.Line{Number: 3}, cover.Line{Number: 4, Count: 1}, cover.Line{Number: 5})
	record := string((&Renderer{Names: names, ForVersion2: true}).AppendFile(nil, file))
	rendertest.Contains(t, record, "FN:1,3,f(int)\nFN:1,3,g() [4:9]\n")
	rendertest.Contains(t, record, "BRDA:3,100000000,side 1 of block 0 on line 2,-\n")
	rendertest.Contains(t, record, "DA:4,1\nLF:4\n")
}

func TestTestNamesStayDistinct(t *testing.T) {
	got := strings.Join(TestNames([]string{"a.b", "a::b", "a_b", "a_b_2", "é", "profcov_gcov"}), " ")
	if want := "a_b_3 a_b_4 a_b a_b_2 _ profcov_gcov_2"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
