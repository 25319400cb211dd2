package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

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
	for _, path := range recorded {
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

// locate finds the sources that are not where they were recorded. Those of the toolchain are no reason to search the project.
func (l *loader) locate(ctx context.Context, recorded []string, filter *srcpath.Filter) map[string]string {
	own, unused := srcpath.Filter{Exclude: filter.Exclude, Root: filter.Root}, map[string]bool{}
	missing := slices.DeleteFunc(slices.Clone(recorded), func(path string) bool { return own.Judge(path, unused) != srcpath.Kept || srcpath.IsFile(path) })
	if len(missing) == 0 || l.paths.Root == "" {
		return nil
	}
	found, ambiguous := srcpath.Locate(ctx, l.paths.Root, recorded, missing)
	var moves, draws []string
	for path, local := range found {
		move := srcpath.Move(path, local)
		moves = append(moves, move.From+" is "+move.To)
	}
	for path, files := range ambiguous {
		draws = append(draws, path+" may be "+strings.Join(files[:min(len(files), 3)], " or "))
	}
	if len(moves) > 0 {
		l.report(diag.New(diag.Note, diag.SourceFound, "found %s by the ends of the recorded paths", diag.Count(len(found), "source file")).WithItems(moves))
	}
	if len(draws) > 0 {
		l.report(diag.New(diag.Note, diag.SourceAmbiguous, "some recorded paths do not exist, and their ends do not single out a file; each is reported by itself").
			WithItems(draws).WithFix("give --map-path FROM=TO, which also merges files that then share a name"))
	}
	return found
}
