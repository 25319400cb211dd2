package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/srcpath"
)

// choosePaths gives the files their final paths, and blanks those of the files that are left out.
func (l *loader) choosePaths(ctx context.Context, chosen *selection, report *Report) {
	filter, used := &report.request.Filter, &report.Summary.Used
	recorded := l.pathsWithCode(chosen)
	found := l.locate(ctx, recorded, filter)
	matched, final := map[string]bool{}, map[string]string{}
	for _, path := range l.withoutLeftovers(chosen, recorded, found, filter) {
		local := cmp.Or(found[path], path)
		switch filter.Judge(local, matched) {
		case srcpath.Toolchain:
			used.ToolchainFiles++
		case srcpath.Filtered:
			used.FilteredFiles++
		default:
			if final[path] = local; local != path {
				used.FoundFiles++
			}
		}
	}
	report.Paths = make([]string, len(chosen.paths))
	for file, path := range chosen.paths {
		report.Paths[file], chosen.paths[file] = cmp.Or(found[path], path), final[path]
	}
	flat, negative := map[string][]cover.Flat{}, map[string][]uint64{}
	for path := range l.flat {
		if final[path] != "" {
			flat[final[path]], negative[final[path]] = l.flat[path], l.flatNegative[path]
		}
	}
	l.flat, l.flatNegative = flat, negative
	if unused := slices.DeleteFunc(slices.Concat(filter.Include, filter.Exclude), func(p string) bool { return matched[p] }); len(unused) > 0 {
		l.report(diag.New(diag.Note, diag.PatternUnused, "patterns that match no source file").WithItems(unused))
	}
	if unused := l.paths.Unused(); len(unused) > 0 {
		l.report(diag.New(diag.Note, diag.PatternUnused, "--map-path names folders that hold no recorded path").WithItems(unused))
	}
}

// withoutLeftovers drops the sources that are gone and that only unprofiled binaries have, such as the old tests in
// cargo's target folder. Where no source at all is at hand, being gone says nothing.
func (l *loader) withoutLeftovers(chosen *selection, recorded []string, found map[string]string, filter *srcpath.Filter) []string {
	fromSpares := map[string]bool{}
	for _, file := range slices.Concat(chosen.spares...) {
		fromSpares[chosen.paths[file]] = true
	}
	exists := func(path string) bool { return found[path] != "" || srcpath.IsFile(path) }
	if len(fromSpares) == 0 || !slices.ContainsFunc(recorded, func(path string) bool { return !fromSpares[path] && filter.IsOwn(path) && exists(path) }) {
		return recorded
	}
	var gone []string
	recorded = slices.DeleteFunc(recorded, func(path string) bool {
		isGone := fromSpares[path] && l.flat[path] == nil && filter.IsOwn(path) && !exists(path)
		if isGone {
			gone = append(gone, path)
		}
		return isGone
	})
	if len(gone) > 0 {
		l.report(diag.New(diag.Note, diag.SourceMissing, "left out source files that are gone, and that only binaries without a profile have").WithItems(gone))
	}
	return recorded
}

func (l *loader) pathsWithCode(chosen *selection) []string {
	hasCode, seen := make([]bool, len(chosen.paths)), make([]bool, len(chosen.definitions))
	for _, instance := range chosen.instances {
		if !seen[instance.Definition] {
			seen[instance.Definition] = true
			for _, file := range chosen.definitions[instance.Definition].Files {
				hasCode[file] = true
			}
		}
	}
	for _, index := range chosen.malformed {
		hasCode[l.matcher.definition(index).Files[0]] = true
	}
	paths := slices.Collect(maps.Keys(l.flat))
	for file, path := range chosen.paths {
		if path != "" && hasCode[file] {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
