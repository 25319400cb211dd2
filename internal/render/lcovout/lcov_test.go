package lcovout

import (
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/render/rendertest"
)

func TestRecord(t *testing.T) {
	const want = `SF:/project/a.c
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
	rendertest.Contains(t, string(appendBranches(nil, file.Outcomes)), "BRDA:2,0,0,-\nBRDA:2,0,1,-\n")
}
