package bazel

import (
	"cmp"
	"regexp"

	"github.com/profcov/profcov/internal/srcpath"
)

// Workspace spells sources as Bazel's reports do: from the workspace's root, wherever they were compiled or run.
// It goes by the paths alone, since the sources need not be where a test runs.
type Workspace struct {
	// Folder is the current folder, which Bazel lays out like the workspace.
	Folder string
	// Name is that of the workspace's folder among the runfiles, if it is known.
	Name string
	// Actual has the true path of each header that Bazel lets compilers see under another, as for include_prefix.
	Actual map[string]string
}

var (
	inRunfiles = regexp.MustCompile(`^.*\.runfiles/([^/]+)/(.+)$`)
	inExecRoot = regexp.MustCompile(`^(?:/proc/self/cwd|(?:[A-Z]:)?/.*/execroot/[^/]+)/(.+)$`)
)

// Spell returns the path of a name that was recorded in a directory. One outside the workspace stays absolute.
func (w *Workspace) Spell(directory, name string) string {
	// Bazel runs every compiler in the root, so the directory only tells which sandbox or machine that was.
	path := w.fromRoot(directory, srcpath.Resolve("", name))
	return cmp.Or(w.Actual[path], path)
}

func (w *Workspace) fromRoot(directory, path string) string {
	if match := inRunfiles.FindStringSubmatch(path); match != nil && w.Name != "" {
		repository, rest := match[1], match[2]
		if repository == w.Name {
			return rest
		}
		return "external/" + repository + "/" + rest
	}
	if match := inExecRoot.FindStringSubmatch(path); match != nil {
		return match[1]
	}
	for _, root := range []string{w.Folder, directory} {
		if relative, isBelow := srcpath.Below(srcpath.Resolve("", root), path); isBelow && len(root) > 1 {
			return relative
		}
	}
	return path
}
