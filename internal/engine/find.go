package engine

import (
	"os"
	"path"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/srcpath"
)

// find returns the source file that a user means: the one whose path shares the longest ending with what they typed.
func (r *Report) find(typed string) (int, error) {
	paths, endings := make([]string, r.Program.Len()), srcpath.Endings{}
	for i := range paths {
		if paths[i] = r.Program.Path(i); path.Base(paths[i]) == path.Base(srcpath.Resolve("", typed)) {
			endings.Add(paths[i])
		}
	}
	// A path that starts at the current folder says more than its bare name.
	if at, found := slices.BinarySearch(paths, srcpath.Resolve(r.request.Filter.Root, typed)); found {
		return at, nil
	}
	switch closest := endings.Closest(srcpath.Resolve("", typed)); len(closest) {
	case 0:
		return 0, diag.Errorf(diag.NoSource, "no binary has code from a file of that name").In(typed).WithFix("profcov report --all-files lists the source files")
	case 1:
		if isOtherFile(typed, closest[0]) {
			return 0, diag.Errorf(diag.NoSource, "no binary has code from this file").In(typed).WithNote("%s is another file", closest[0]).
				WithFix("if one is a copy of the other, give --map-path")
		}
		return slices.Index(paths, closest[0]), nil
	default:
		return 0, diag.Errorf(diag.NoSource, "%s end like %s", diag.Count(len(closest), "source file"), typed).WithItems(closest).WithFix("give more of the path")
	}
}

func isOtherFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && !os.SameFile(first, second)
}
