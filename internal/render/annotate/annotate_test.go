package annotate

import (
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/render/rendertest"
)

func TestWritePointsAtWhatNeverRan(t *testing.T) {
	file, _ := rendertest.File(t, "a.c")
	var out strings.Builder
	if err := Write(&out, file, false); err != nil {
		t.Fatal(err)
	}
	rendertest.Contains(t, out.String(), "lines 3/4 75.0%", ""+
		"2 3 |   return x ? 1 : 2;\n"+
		"    |              ^ not run\n"+
		"    |   branch `x`: never true, false 3\n"+
		"3 3 | }\n"+
		"4 0 | int g() { return 0 < 1; }\n")
	if Write(rendertest.FullDisk{}, file, false) == nil {
		t.Error("a failed write went unreported")
	}
}
