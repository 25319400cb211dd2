package engine

import (
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/srcpath"
)

// Find returns the source file that a user means: the one whose path shares the longest ending with what they typed.
func (r *Report) Find(typed, root string) (int, error) {
	absolute := srcpath.Resolve(root, typed)
	// A path that starts at the current folder says more than its bare name, if only the build was made there.
	for _, wanted := range []string{absolute, srcpath.Resolve("", typed)} {
		for i := range r.Program.Len() {
			if r.Program.Path(i) == wanted {
				return i, nil
			}
		}
	}
	for ending := srcpath.Resolve("", typed); ending != ""; _, ending, _ = strings.Cut(ending, "/") {
		var paths []string
		found := 0
		for i := range r.Program.Len() {
			if path := r.Program.Path(i); strings.HasSuffix("/"+path, "/"+ending) {
				found, paths = i, append(paths, path)
			}
		}
		switch {
		case len(paths) == 1:
			return found, nil
		case len(paths) > 1:
			return 0, diag.Errorf(diag.NoSource, "%s end in %s", diag.Count(len(paths), "source file"), ending).WithItems(paths).WithFix("give more of the path")
		}
	}
	return 0, diag.Errorf(diag.NoSource, "no binary has code from a file of that name").In(typed).WithFix("profcov report --all-files lists the source files")
}
