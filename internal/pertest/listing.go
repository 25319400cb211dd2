package pertest

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/render/jsonout"
)

// Listing is some tests with what they cover.
type Listing struct {
	Rows []Row
	// Total is all that could be covered.
	Total Amount
}

// SortKeys are those that Sort takes.
var SortKeys = []string{"name", "time", "lines", "branches", "alone"}

// Sort orders the rows by one of SortKeys, the highest figure first, and then by name.
func (l *Listing) Sort(key string) {
	figure := func(r *Row) int64 {
		switch key {
		case "time":
			return r.Milliseconds
		case "lines":
			return int64(r.Covers.Lines)
		case "branches":
			return int64(r.Covers.Sides)
		case "alone":
			return int64(r.Alone.Lines + r.Alone.Sides)
		}
		return 0
	}
	slices.SortFunc(l.Rows, func(a, b Row) int {
		return cmp.Or(cmp.Compare(figure(&b), figure(&a)), cmp.Compare(a.Name, b.Name))
	})
}

// WriteTable puts the names last, since they may be long.
func (l *Listing) WriteTable(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(table, "Result\tSeconds\tLines\tAlone\tBranches\tAlone\t  Test\n")
	for _, r := range l.Rows {
		result, seconds := r.Result, fmt.Sprintf("%d.%03d", r.Milliseconds/1000, r.Milliseconds%1000)
		if r.Result == "unknown" {
			result, seconds = "-", "-"
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d\t%d\t  %s\n",
			result, seconds, r.Covers.Lines, r.Alone.Lines, r.Covers.Sides, r.Alone.Sides, diag.Printable(r.Name))
	}
	fmt.Fprintf(table, "\n%s, on %s and %s. Alone is what no other test covers.\n",
		diag.Count(len(l.Rows), "test"), diag.Count(l.Total.Lines, "line"), diag.Count(l.Total.Sides, "branch side"))
	return table.Flush()
}

// WriteNames writes one on each line.
func (l *Listing) WriteNames(out io.Writer) error {
	for _, r := range l.Rows {
		if _, err := fmt.Fprintln(out, diag.Printable(r.Name)); err != nil {
			return err
		}
	}
	return nil
}

// document is what docs/json.md describes.
type document struct {
	Format      string `json:"format"`
	Version     int    `json:"version"`
	Total       Amount `json:"total"`
	Tests       []Row  `json:"tests"`
	Diagnostics any    `json:"diagnostics"`
}

// WriteJSON writes one document on one line.
func (l *Listing) WriteJSON(out io.Writer, problems diag.List) error {
	encoded := jsonout.Append(nil, document{
		Format:      "profcov-tests",
		Version:     1,
		Total:       l.Total,
		Tests:       append([]Row{}, l.Rows...),
		Diagnostics: jsonout.Diagnostics(problems),
	})
	_, err := fmt.Fprintf(out, "%s\n", encoded)
	return err
}
