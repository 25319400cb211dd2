package table

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/srcpath"
)

// The orders that are not a metric's.
const (
	byName   = "name"
	byMissed = "missed"
)

// SortKeys lists the values of Options.Sort.
func SortKeys() []string {
	keys := []string{byName, byMissed}
	for metric := range cover.Metrics {
		keys = append(keys, metric.String())
	}
	return keys
}

// Check returns an error for options that cannot be right.
func Check(o config.Table) error {
	switch {
	case !slices.Contains(SortKeys(), cmp.Or(o.Sort, byName)):
		return fmt.Errorf("--sort takes %s, not %q", strings.Join(SortKeys(), ", "), o.Sort)
	case o.By != "" && o.By != "file" && o.By != "folder":
		return fmt.Errorf("--by takes file or folder, not %q", o.By)
	case o.By == "folder" && o.Missing:
		return fmt.Errorf("--missing lists the lines of files, and does not go with --by folder")
	}
	return nil
}

// row is a file or a folder.
type row struct {
	name    string
	sums    cover.Totals
	missing []render.LineRange
}

// rows returns the folder that all files share, and the rows with their paths within it.
func (o Options) rows(files []render.FileTotals) (folder string, rows []row) {
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = file.Relative
	}
	folder = srcpath.CommonFolder(paths)
	rows = make([]row, 0, len(files))
	for _, file := range files {
		// Exclusions can leave a file with nothing.
		if file.Sums != (cover.Totals{}) {
			rows = append(rows, row{name: file.Relative[len(folder):], sums: file.Sums, missing: file.Missing})
		}
	}
	if o.By == "folder" {
		rows = sumFolders(rows)
	}
	slices.SortStableFunc(rows, o.compare)
	return folder, rows
}

// sumFolders has a row for the files directly in each folder, so that the rows add up to the total.
func sumFolders(files []row) []row {
	var folders []row
	indexOf := map[string]int{}
	for _, file := range files {
		name := path.Dir(file.name) + "/"
		if _, isKnown := indexOf[name]; !isKnown {
			indexOf[name] = len(folders)
			folders = append(folders, row{name: name})
		}
		folders[indexOf[name]].sums.Add(&file.sums)
	}
	slices.SortFunc(folders, func(a, b row) int { return cmp.Compare(a.name, b.name) })
	return folders
}

// compare puts the worst first. Rows come in the order of their names.
func (o Options) compare(a, b row) int {
	if o.Sort == byMissed {
		missed := func(t cover.Tally) int { return t.Total - t.Covered }
		return cmp.Compare(missed(b.sums[cover.Lines]), missed(a.sums[cover.Lines]))
	}
	for metric := range cover.Metrics {
		if metric.String() == o.Sort {
			return cmp.Compare(share(a.sums[metric]), share(b.sums[metric]))
		}
	}
	return 0
}

// share puts a row with nothing to cover after those that are fully covered.
func share(t cover.Tally) float64 {
	if t.Total == 0 {
		return 2
	}
	return float64(t.Covered) / float64(t.Total)
}
