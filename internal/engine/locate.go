package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/srcpath"
)

// locate finds the sources that are not where they were recorded. Those of the toolchain are no reason to search the project.
func (l *loader) locate(ctx context.Context, recorded []string, filter *srcpath.Filter) map[string]string {
	missing := slices.DeleteFunc(slices.Clone(recorded), func(path string) bool { return !filter.IsOwn(path) || srcpath.IsFile(path) })
	if len(missing) == 0 || l.paths.Root == "" {
		return nil
	}
	found, ambiguous := srcpath.Locate(ctx, l.paths.Root, recorded, missing)
	l.explainFound(found)
	l.explainDraws(ambiguous, recorded)
	return found
}

// explainFound warns if only a file's own name speaks for it.
func (l *loader) explainFound(found map[string]string) {
	d := diag.New(diag.Note, diag.SourceFound, "found %s by the ends of the recorded paths", diag.Count(len(found), "source file"))
	var moves []string
	for path, local := range found {
		move := srcpath.Move(path, local)
		if relative, _ := srcpath.Below(l.paths.Root, local); srcpath.SharedEnding(path, local) == 1 && strings.Contains(relative, "/") && strings.Contains(path, "/") {
			d.Severity, d.Fix = diag.Warning, "some agree only in the file's name; give --map-path FROM=TO to confirm them"
		}
		moves = append(moves, move.From+" is "+move.To)
	}
	if len(moves) > 0 {
		l.report(d.WithItems(moves))
	}
}

// explainDraws warns if one of the candidates is in the report already, since the totals may then have it twice.
func (l *loader) explainDraws(ambiguous map[string][]string, recorded []string) {
	d := diag.New(diag.Note, diag.SourceAmbiguous, "some recorded paths do not exist, and their ends do not single out a file; each is reported by itself").
		WithFix("give --map-path FROM=TO, which also merges files that then share a name")
	var draws []string
	for path, files := range ambiguous {
		if _, isReported := slices.BinarySearch(recorded, files[0]); isReported {
			d.Severity = diag.Warning
		}
		draws = append(draws, path+" may be "+strings.Join(files[:min(len(files), 3)], " or "))
	}
	if len(draws) > 0 {
		l.report(d.WithItems(draws))
	}
}
