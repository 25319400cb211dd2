package llvmprof

import (
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/render/rendertest"
	"github.com/profcov/profcov/internal/symtab"
)

// fileWith returns a profile of one function, f.
func fileWith(t *testing.T, counts ...uint64) *File {
	names := symtab.NewTable()
	part := new(profile.Profile)
	part.Append(names.AddNames([]string{"f"})[0], 7, counts, profile.Extra{})
	names.Resolve(t.Context())
	return &File{Path: "f.profdata", Parts: []*profile.Profile{part}, Names: names}
}

func TestShow(t *testing.T) {
	for want, show := range map[string]*Show{
		"    Function count: 3\n    Block counts: [1, 2]\n": {AllFunctions: true, Counts: true},
		"  f: (Max = 3 Sum = 6)\n":                          {Cutoff: 4, OnlyBelowCutoff: true},
		"Functions shown: 0\nTotal functions: 1\n":          {Function: "g"},
	} {
		var out strings.Builder
		if err := WriteShow(&out, fileWith(t, 3, 1, 2), show); err != nil {
			t.Fatal(err)
		}
		rendertest.Contains(t, out.String(), want)
	}
}

func TestOverlapComparesProportions(t *testing.T) {
	for want, counts := range map[string][]uint64{
		"Edge profile overlap: 100.000%":                  {30, 10},
		"Edge profile overlap: 50.000%":                   {1, 3},
		"# of functions mismatch: 1":                      {3, 1, 1},
		"Sum of edge counts for profile f.profdata is 0.": {0, 0},
	} {
		var out strings.Builder
		if err := WriteOverlap(&out, &out, fileWith(t, 3, 1), fileWith(t, counts...), new(Overlap)); err != nil {
			t.Fatal(err)
		}
		rendertest.Contains(t, out.String(), want)
	}
}
