package report

// This file adds the code that --expect asks for, and that no binary has.

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/source"
	"github.com/profcov/profcov/internal/srcpath"
)

// estimate is the code of one file that only its text tells of.
type estimate struct {
	functions []cover.Function
	lines     []uint32
	// isWholeFile is set if no binary has any of the file.
	isWholeFile bool
}

// WithExpected returns the coverage with the functions that the files of some globs have, and no binary.
// It adds their names to the program's table, which the caller must then resolve.
func (c Coverage) WithExpected(ctx context.Context, globs []string, finder *source.Finder) (Coverage, diag.List) {
	paths, unmatched := findExpected(ctx, globs, finder)
	// A file may be reported by another path than the search took.
	indexes := map[string]int{}
	for index := range c.Program.Len() {
		indexes[realPath(c.Program.Path(index))] = index
	}
	absent := make([][]source.Absent, len(paths))
	isBuilt := make([]bool, len(paths))
	isUnclear := make([]bool, len(paths))
	viewers := make([]cover.Viewer, par.Workers(ctx))
	texts := make([]source.File, len(viewers))
	par.Each(ctx, len(paths), func(worker, i int) {
		built := new(cover.File)
		if index, found := indexes[realPath(paths[i])]; found {
			built = viewers[worker].View(c.Program, index)
			paths[i] = built.Path
			isBuilt[i] = true
		}
		text := &texts[worker]
		isKnown := false
		if text.Read(paths[i]) == nil {
			absent[i], isKnown = text.Absent(built)
		}
		isUnclear[i] = !isKnown
	})

	c.estimates = map[string]estimate{}
	var added, unclear []string
	for i, path := range paths {
		switch {
		case isUnclear[i]:
			unclear = append(unclear, path)
		case len(absent[i]) > 0:
			e := c.estimateOf(absent[i])
			e.isWholeFile = !isBuilt[i]
			c.estimates[path] = e
			if e.isWholeFile {
				added = append(added, path)
			}
		}
	}
	c.Program = c.Program.WithEmptyFiles(added)
	return c, slices.Concat(
		diag.Warnf(diag.PatternUnused, "--expect matches no source file").WithItems(unmatched).
			WithFix("correct the glob, or loosen --include and --exclude").IfAny(),
		diag.Warnf(diag.Unsupported,
			"cannot find the functions of some expected files, so what was not built is missing").
			WithItems(unclear).
			WithNote("a file must be readable C, C++, Objective-C or Rust whose braces pair up").IfAny(),
	)
}

// estimateOf turns the functions of a text into those of coverage, and adds their names to the program's table.
func (c Coverage) estimateOf(absent []source.Absent) (e estimate) {
	for _, function := range absent {
		name := cover.Instantiation{NameHash: c.Program.Names.AddNames([]string{function.Name})[0]}
		unrun := cover.Function{Span: function.Span, Instantiations: []cover.Instantiation{name}}
		e.functions = append(e.functions, unrun)
		e.lines = append(e.lines, function.Lines...)
	}
	e.lines = slices.Compact(e.lines)
	return e
}

// realPath follows links, where it can.
func realPath(path string) string {
	target, _ := filepath.EvalSymlinks(path)
	return cmp.Or(target, path)
}

// findExpected returns, in order, the sources that match a glob and pass the filters, and the globs that match none.
func findExpected(ctx context.Context, globs []string, finder *source.Finder) (paths, unmatched []string) {
	wanted := expectedFilter(globs, finder)
	used := map[string]bool{}
	byTarget := map[string]string{}
	for _, start := range searchFolders(&wanted) {
		// The final slash follows a link. A folder that cannot be read has no file to expect.
		_ = filepath.WalkDir(start+"/", func(name string, entry fs.DirEntry, err error) error {
			path := srcpath.Resolve("", name)
			switch {
			case err != nil:
			case entry.IsDir() && path != start && (strings.HasPrefix(entry.Name(), ".") || isBuildFolder(path)):
				return fs.SkipDir
			case entry.IsDir(), finder.Filter.Judge(path, map[string]bool{}) != srcpath.Kept:
			case isExpected(path, &wanted, used):
				target := realPath(path)
				byTarget[target] = cmp.Or(byTarget[target], path)
			}
			return ctx.Err()
		})
	}
	unmatched = slices.DeleteFunc(slices.Clone(globs), func(glob string) bool { return used[glob] })
	return slices.Sorted(maps.Values(byTarget)), unmatched
}

// expectedFilter keeps the files that the globs of --expect match.
func expectedFilter(globs []string, finder *source.Finder) srcpath.Filter {
	root := cmp.Or(finder.Root, srcpath.Resolve("", realPath(".")))
	return srcpath.Filter{Include: globs, AllFiles: true, Root: root, Roots: finder.Filter.Roots}
}

// isExpected reports a source that such a filter keeps, and marks the globs that it matches.
func isExpected(path string, wanted *srcpath.Filter, used map[string]bool) bool {
	return kindOf(path) != otherFile && wanted.Judge(path, used) == srcpath.Kept
}

// searchFolders returns the root of each glob or, if it leads out of that, the folder before its first wildcard.
func searchFolders(wanted *srcpath.Filter) (folders []string) {
	for _, glob := range wanted.Include {
		root := srcpath.Resolve("", cmp.Or(wanted.Roots[glob], wanted.Root))
		folder := root
		if srcpath.IsAbs(glob) || strings.HasPrefix(glob, "../") {
			folder = srcpath.Resolve(root, glob)
			for strings.ContainsAny(folder, "*?[{") || srcpath.IsFile(folder) {
				folder = filepath.ToSlash(filepath.Dir(folder))
			}
		}
		folders = append(folders, folder)
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// isBuildFolder reports the top of a build that lies apart from its sources.
func isBuildFolder(folder string) bool {
	has := func(name string) bool { return exists(folder + "/" + name) }
	return slices.ContainsFunc(buildMarkers, has) && !has("CMakeLists.txt") && !has("configure")
}

// addTo puts the code into a file's coverage, as never run.
func (e estimate) addTo(f *render.File) {
	f.Functions = append(f.Functions, e.functions...)
	slices.SortStableFunc(f.Functions, func(a, b cover.Function) int { return cmp.Compare(a.Start, b.Start) })
	for _, line := range e.lines {
		f.Lines = append(f.Lines, cover.Line{Number: line})
		f.Estimated.Add(line, line+1)
	}
	slices.SortFunc(f.Lines, func(a, b cover.Line) int { return cmp.Compare(a.Number, b.Number) })
}

// addEstimate completes an expected file. What it adds is measured, so the comparison no longer lacks it.
func (v *fileViewer) addEstimate(f *render.File, comparison *source.Comparison) {
	e, isExpected := v.report.estimates[f.Path]
	if !isExpected || f.Misfit {
		return
	}
	e.addTo(f)
	isEstimated := func(d source.Definition) bool { return f.Estimated.Has(d.LastLine) }
	comparison.Unbuilt = slices.DeleteFunc(comparison.Unbuilt, isEstimated)
	comparison.Unused = slices.DeleteFunc(comparison.Unused, isEstimated)
}

// countEstimated unmarks the estimated lines that are left out, and counts the rest.
func (v *fileViewer) countEstimated(f *render.File) {
	for line := range f.Estimated {
		f.Estimated[line] = f.Estimated[line] && !f.Excluded.Has(uint32(line))
		if f.Estimated[line] {
			v.found.estimated++
		}
	}
}
