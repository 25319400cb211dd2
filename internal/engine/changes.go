package engine

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/capture/git"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/patch"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/srcpath"
)

// changes is a diff, tied to the files of a report.
type changes struct {
	files []patch.File
	// byPath has the added lines of each reported file.
	byPath map[string][]patch.Line
	// untracked are the files that git's diff cannot show.
	untracked []string
	// missesSources is set if the diff changes sources that the report should have, and lacks.
	missesSources bool
}

// ReadDiff finds the faults of the diff before there is anything to report on. LoadReport then uses what it has read.
func (r *ReportRequest) ReadDiff(ctx context.Context) (err error) {
	if r.Diff != "" && r.changes == nil {
		r.changes, err = readChanges(ctx, r, r.repositoryRoot())
	}
	return err
}

func (r *ReportRequest) repositoryRoot() string {
	return srcpath.Resolve("", git.Root(cmp.Or(r.SourceRoot, r.Filter.Root)))
}

// readChanges tries a revision first, since a build may well leave a file called main.
func readChanges(ctx context.Context, request *ReportRequest, repository string) (*changes, error) {
	const fetchFix = "fetch the branch with its history (GitHub: fetch-depth: 0; GitLab: GIT_DEPTH: 0), or give a diff file"
	var data []byte
	c := &changes{byPath: map[string][]patch.Line{}}
	commit, noCommit := git.Commit(ctx, repository, request.Diff)
	var err error
	if noCommit == nil && request.Diff != "-" {
		if c.untracked, err = git.Untracked(ctx, repository); err == nil {
			data, err = git.Changes(ctx, repository, commit)
		}
		if err != nil {
			return nil, diag.Errorf(diag.DiffUnusable, "%v", err).In(request.Diff).WithFix(fetchFix)
		}
	} else if data, err = fileio.ReadFile(request.Diff, request.Stdin); err != nil {
		if base, _, isRange := strings.Cut(request.Diff, ".."); isRange && base != "" {
			return nil, diag.Errorf(diag.DiffUnusable, "this is a range").In(request.Diff).WithFix("give only %s; the diff runs from the merge base to the working tree", base)
		}
		return nil, diag.Errorf(diag.DiffUnusable, "this is neither a revision nor a file").In(request.Diff).
			WithNote("git: %v", noCommit).WithNote("%v", err).WithFix(fetchFix)
	}
	if c.files, err = patch.Parse(data); err != nil {
		return nil, diag.Errorf(diag.DiffUnusable, "%v", err).In(request.Diff).WithFix("give a branch that git has, or the plain output of git diff or diff -u")
	}
	return c, nil
}

var (
	sourceExtensions = []string{".c", ".cc", ".cpp", ".cxx", ".c++", ".cppm", ".cu", ".m", ".mm", ".rs", ".swift"}
	headerExtensions = []string{".h", ".hh", ".hpp", ".hxx", ".inc", ".inl", ".ipp", ".tcc"}
)

// match finds the reported file for each changed one, and names the sources that have none.
func (c *changes) match(r *Report) (problems diag.List) {
	byRelative, endings := map[string]string{}, srcpath.Endings{}
	for i := range r.Program.Len() {
		file := r.Program.Path(i)
		byRelative[r.repository.Relative(file)] = file
		endings.Add(file)
	}
	var sources, headers, strangers []string
	anyKnown := false
	for _, file := range c.files {
		relative, exists := r.placeChanged(file.Path)
		reported := byRelative[relative]
		if candidates := endings[relative]; reported == "" && !exists && len(candidates) == 1 {
			reported = candidates[0]
		}
		anyKnown = anyKnown || exists
		switch extension := strings.ToLower(path.Ext(relative)); {
		case reported != "":
			c.byPath[reported] = append(c.byPath[reported], file.Added...)
		case r.request.Filter.Judge(srcpath.Resolve(r.repository.Root, relative), map[string]bool{}) != srcpath.Kept:
			anyKnown = true
		case slices.Contains(sourceExtensions, extension):
			sources = append(sources, relative)
		case slices.Contains(headerExtensions, extension):
			headers = append(headers, relative)
		default:
			strangers = append(strangers, relative)
		}
	}
	if unseen := slices.DeleteFunc(c.untracked, func(name string) bool { return byRelative[name] == "" }); len(unseen) > 0 {
		problems = append(problems, diag.Warnf(diag.DiffUnmatched, "source files that git does not track, and that the patch figure leaves out").
			WithItems(unseen).WithFix("git add them or, if they are generated, ignore them"))
	}
	c.missesSources = len(sources) > 0 || len(c.byPath) == 0 && !anyKnown && len(c.files) > 0
	switch {
	case c.missesSources && len(c.byPath) == 0:
		return append(problems, diag.Warnf(diag.DiffUnmatched, "no file of the diff is in any binary").WithItems(slices.Concat(sources, headers, strangers)).
			WithNote("the report has paths such as %s", r.Program.Path(0)).WithFix("add their binaries, or make the paths agree with --map-path"))
	case len(sources) > 0:
		problems = append(problems, diag.Warnf(diag.DiffUnmatched, "changed source files that no binary contains, and that the patch figure leaves out").
			WithItems(sources).WithFix("add their binaries, or leave the files out with --exclude"))
	case len(c.byPath)+len(headers)+len(problems) == 0:
		problems = append(problems, diag.New(diag.Note, diag.DiffUnmatched, "the diff adds no line to any source file of the report"))
	}
	if len(headers) > 0 {
		problems = append(problems, diag.New(diag.Note, diag.DiffUnmatched, "changed headers that have no code in any binary").WithItems(headers))
	}
	return problems
}

// placeChanged returns a diff's path within the repository. It may start at the current folder, and may have a prefix such as b/.
func (r *Report) placeChanged(name string) (relative string, exists bool) {
	prefix, rest, hasPrefix := strings.Cut(name, "/")
	for _, candidate := range []string{name, rest} {
		for _, folder := range []string{r.repository.Root, r.request.SourceRoot, r.request.Filter.Root} {
			if local := srcpath.Resolve(folder, candidate); folder != "" && srcpath.IsFile(local) {
				return r.repository.Relative(local), true
			}
		}
	}
	if hasPrefix && len(prefix) == 1 {
		return rest, false
	}
	return name, false
}

// apply marks and counts the changed lines of a file. It reports whether the source has them.
func (c *changes) apply(f *render.File) (agrees bool) {
	agrees = true
	var last uint32
	if len(f.Lines) > 0 {
		last = f.Lines[len(f.Lines)-1].Number
	}
	for _, line := range c.byPath[f.Path] {
		inSource := f.Source != nil && line.Number > 0 && int(line.Number) <= f.Source.Len()
		if inSource || line.Number <= min(last, cover.MaxLine) {
			f.Changed.Add(line.Number, line.Number+1)
		}
		if f.Source != nil && (!inSource || visible(string(f.Source.Line(line.Number))) != visible(line.Text)) {
			agrees = false
		}
	}
	extends := false
	for i := 0; len(f.Changed) > 0 && i < len(f.Lines); i++ {
		line := f.Lines[i]
		untested := f.Changed.Has(line.Number) && line.Count == 0
		if f.Changed.Has(line.Number) {
			f.Patch.Count(!untested)
		}
		if untested && extends {
			f.Untested[len(f.Untested)-1].Last = line.Number
		} else if untested {
			f.Untested = append(f.Untested, render.LineRange{First: line.Number, Last: line.Number})
		}
		extends = untested
	}
	return agrees
}

// visible keeps what a diff cannot have changed on its way: the visible ASCII.
func visible(text string) string {
	return strings.Map(func(r rune) rune {
		if r <= ' ' || r > '~' {
			return -1
		}
		return r
	}, text)
}
