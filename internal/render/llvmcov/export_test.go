package llvmcov

import (
	"testing"

	"github.com/profcov/profcov/internal/cover"
)

func TestUnifiedBranchesAreCutTo32Bits(t *testing.T) {
	first := []cover.Position{cover.At(7, 3)}
	second := []cover.Position{cover.At(7, 9)}
	got := appendBranchRecords(nil, unifyBranches([]placedBranch{
		{path: first, counts: [2]uint64{1, 0}},
		{path: first, counts: [2]uint64{1 << 32, 2}},
		{path: second},
	}))
	if want := "BRDA:7,0,0,1\nBRDA:7,0,1,2\nBRDA:7,1,2,-\nBRDA:7,1,3,-\n"; string(got) != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestQuotedTextIsValidJSON(t *testing.T) {
	got := appendQuoted(nil, "C:\\<é>\"\n\x01\xff")
	if want := `"C:\\<é>\"\n\u0001` + "\uFFFD\""; string(got) != want {
		t.Errorf("%s, want %s", got, want)
	}
}
