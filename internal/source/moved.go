package source

import (
	"context"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/srcpath"
)

// findMoved looks below the root for those of the sorted recorded paths that do
// not exist. A missing file of the toolchain is no reason to search the project.
func (f *Finder) findMoved(ctx context.Context, recorded []string) (map[string]string, diag.List) {
	if f.Root == "" || f.takesPathsAsRecorded {
		return nil, nil
	}
	missing := f.findMissing(ctx, recorded)
	if len(missing) == 0 {
		return nil, nil
	}
	moved, ambiguous := srcpath.Locate(ctx, f.Root, recorded, missing)
	return moved, slices.Concat(f.explainMoved(moved), explainAmbiguous(ambiguous, recorded))
}

// findMissing returns those of some paths that are the project's own and do not exist, in their order.
func (f *Finder) findMissing(ctx context.Context, paths []string) (missing []string) {
	isMissing := make([]bool, len(paths))
	par.Chunks(ctx, len(paths), func(_, start, end int) {
		for i := start; i < end; i++ {
			isMissing[i] = f.Filter.IsOwn(paths[i]) && !srcpath.IsFile(paths[i])
		}
	})
	for i, path := range paths {
		if isMissing[i] {
			missing = append(missing, path)
		}
	}
	return missing
}

// explainMoved is a note, or a warning if nothing but its own name speaks for some file.
func (f *Finder) explainMoved(moved map[string]string) diag.List {
	d := diag.New(diag.Note, diag.SourceFound, "found %s by the ends of the recorded paths",
		diag.Count(len(moved), "source file"))
	var moves []string
	for recorded, local := range moved {
		relative, _ := srcpath.Below(f.Root, local)
		bothHaveFolders := strings.Contains(relative, "/") && strings.Contains(recorded, "/")
		if bothHaveFolders && srcpath.SharedEnding(recorded, local) == 1 {
			d.Severity = diag.Warning
			d.Fix = "some agree only in the file's name; give --map-path FROM=TO to confirm them"
		}
		move := srcpath.Move(recorded, local)
		moves = append(moves, move.From+" is "+move.To)
	}
	return d.WithItems(moves).IfAny()
}

// explainAmbiguous is a note, or a warning if a candidate is in the report already, since the totals may then have it twice.
func explainAmbiguous(ambiguous map[string][]string, recorded []string) diag.List {
	const mostShown = 3
	d := diag.New(diag.Note, diag.SourceAmbiguous,
		"some recorded paths do not exist, and their ends do not single out a file; each is reported by itself").
		WithFix("give --map-path FROM=TO, which also merges files that then share a name")
	var items []string
	for path, candidates := range ambiguous {
		if _, isReported := slices.BinarySearch(recorded, candidates[0]); isReported {
			d.Severity = diag.Warning
		}
		items = append(items, path+" may be "+strings.Join(candidates[:min(len(candidates), mostShown)], " or "))
	}
	return d.WithItems(items).IfAny()
}
