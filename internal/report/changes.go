package report

import (
	"path"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/patch"
	"github.com/profcov/profcov/internal/srcpath"
)

// changes is a diff, tied to the files of a report.
type changes struct {
	// byPath has the added lines of each reported file.
	byPath map[string][]patch.Line
	// missesSources is set if the diff changes sources that the report should have, and lacks.
	missesSources bool
}

// unmatched are the changed files that the report does not have, though no filter leaves them out.
type unmatched struct{ sources, headers, others []string }

var (
	sourceExtensions = []string{".c", ".cc", ".cpp", ".cxx", ".c++", ".cppm", ".cu", ".m", ".mm", ".rs", ".swift"}
	headerExtensions = []string{".h", ".hh", ".hpp", ".hxx", ".inc", ".inl", ".ipp", ".tcc"}
)

func (u *unmatched) add(relative string) {
	switch extension := strings.ToLower(path.Ext(relative)); {
	case slices.Contains(sourceExtensions, extension):
		u.sources = append(u.sources, relative)
	case slices.Contains(headerExtensions, extension):
		u.headers = append(u.headers, relative)
	default:
		u.others = append(u.others, relative)
	}
}

// matchDiff finds the reported file for each changed one, and names the sources that have none.
func (r *Report) matchDiff(diff *Diff) (*changes, diag.List) {
	byRelative := map[string]string{}
	endings := srcpath.Endings{}
	for _, reported := range r.paths() {
		byRelative[r.repository.Relative(reported)] = reported
		endings.Add(reported)
	}

	c := &changes{byPath: map[string][]patch.Line{}}
	var lacking unmatched
	// A diff of which no file is known here is most likely of another project or folder.
	anyKnown := false
	for _, file := range diff.files {
		relative, exists := r.placeChanged(file.Path)
		reported := byRelative[relative]
		if reported == "" && !exists && len(endings[relative]) == 1 {
			reported = endings[relative][0]
		}
		switch {
		case reported != "":
			c.byPath[reported] = append(c.byPath[reported], file.Added...)
			anyKnown = true
		case r.isLeftOut(relative):
			anyKnown = true
		default:
			lacking.add(relative)
			anyKnown = anyKnown || exists
		}
	}
	c.missesSources = len(lacking.sources) > 0 || len(diff.files) > 0 && !anyKnown

	untracked := slices.DeleteFunc(slices.Clone(diff.untracked), func(name string) bool { return byRelative[name] == "" })
	return c, r.explainUnmatched(c, &lacking, untracked)
}

func (r *Report) isLeftOut(relative string) bool {
	return r.finder.Filter.Judge(srcpath.Resolve(r.repository.Root, relative), map[string]bool{}) != srcpath.Kept
}

func (r *Report) explainUnmatched(c *changes, lacking *unmatched, untracked []string) diag.List {
	problems := diag.Warnf(diag.DiffUnmatched, "source files that git does not track, and that the patch figure leaves out").
		WithItems(untracked).WithFix("git add them or, if they are generated, ignore them").IfAny()
	switch {
	case c.missesSources && len(c.byPath) == 0:
		return append(problems, diag.Warnf(diag.DiffUnmatched, "no file of the diff is in any binary").
			WithItems(slices.Concat(lacking.sources, lacking.headers, lacking.others)).
			WithNote("the report has paths such as %s", r.Program.Path(0)).
			WithFix("add their binaries, or make the paths agree with --map-path"))
	case len(lacking.sources) > 0:
		problems = append(problems, diag.Warnf(diag.DiffUnmatched,
			"changed source files that no binary contains, and that the patch figure leaves out").
			WithItems(lacking.sources).WithFix("add their binaries, or leave the files out with --exclude"))
	case len(c.byPath)+len(lacking.headers)+len(untracked) == 0:
		problems = append(problems,
			diag.New(diag.Note, diag.DiffUnmatched, "the diff adds no line to any source file of the report"))
	}
	headers := diag.New(diag.Note, diag.DiffUnmatched, "changed headers that have no code in any binary").
		WithItems(lacking.headers)
	return append(problems, headers.IfAny()...)
}

// placeChanged returns a diff's path within the repository.
// The path may start at the current folder, and may have a prefix such as b/.
func (r *Report) placeChanged(name string) (relative string, exists bool) {
	prefix, rest, hasPrefix := strings.Cut(name, "/")
	for _, candidate := range []string{name, rest} {
		for _, folder := range []string{r.repository.Root, r.finder.Root, r.finder.Filter.Root} {
			local := srcpath.Resolve(folder, candidate)
			if folder != "" && srcpath.IsFile(local) {
				return r.repository.Relative(local), true
			}
		}
	}
	if hasPrefix && len(prefix) == 1 {
		return rest, false
	}
	return name, false
}
