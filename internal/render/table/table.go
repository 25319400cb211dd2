// Package table writes the summary that people read in a terminal.
package table

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/srcpath"
)

// Options suit the table to a terminal.
type Options struct {
	// Width is that of the terminal, or 0 for no limit.
	Width int
	Color bool
}

const (
	gap          = "  "
	percentWidth = len("100.0%")
	// comfortableName is the room for names below which the columns of counts give way.
	comfortableName = 28
	shortestName    = 8
)

// column shows one metric, as "12/15  80.0%".
type column struct {
	metric cover.Metric
	title  string
	// countWidth is that of "covered/total", or 0 to show only the percentage.
	countWidth int
}

func (c column) width() int {
	if c.countWidth == 0 {
		return max(percentWidth, len(c.title))
	}
	return max(c.countWidth+1+percentWidth, len(c.title))
}

// Write prints a row for each file, the totals, and what they were made from.
func Write(out io.Writer, s *render.Summary, o Options) error {
	folder, names := shortNames(s.Files)
	longestName := len("Total")
	for _, name := range names {
		longestName = max(longestName, utf8.RuneCountInString(name))
	}
	columns, nameWidth := o.fit(&s.Totals, longestName)
	header := fitName("File", nameWidth)
	for _, c := range columns {
		header += fmt.Sprintf("%s%*s", gap, c.width(), c.title)
	}
	rule := render.Dim.Paint(o.Color, strings.Repeat("-", len(header))) + "\n"

	var text strings.Builder
	if folder != "" {
		text.WriteString(render.Dim.Paint(o.Color, "In "+diag.Printable(folder)) + "\n")
	}
	text.WriteString(render.Bold.Paint(o.Color, header) + "\n")
	text.WriteString(rule)
	for i := range s.Files {
		text.WriteString(fitName(names[i], nameWidth) + o.cells(columns, &s.Files[i].Sums))
	}
	text.WriteString(rule)
	text.WriteString(render.Bold.Paint(o.Color, fitName("Total", nameWidth)) + o.cells(columns, &s.Totals))
	text.WriteString("\n")
	text.WriteString(o.patch(s))
	for _, sentence := range s.Used.Sentences() {
		text.WriteString(render.Dim.Paint(o.Color, sentence) + "\n")
	}
	_, err := io.WriteString(out, text.String())
	return err
}

// shortNames returns the folder that all files share, and the path of each within it.
func shortNames(files []render.FileTotals) (folder string, names []string) {
	names = make([]string, len(files))
	for i, file := range files {
		names[i] = file.Relative
	}
	folder = srcpath.CommonFolder(names)
	for i, name := range names {
		names[i] = diag.Printable(name[len(folder):])
	}
	return folder, names
}

// fit returns a column for each metric that was measured, and the width of names. In a narrow
// terminal it drops the counts, from the last column to the first, and then shortens the names.
func (o Options) fit(totals *cover.Totals, nameWidth int) ([]column, int) {
	var columns []column
	for metric := range cover.Metrics {
		if total := totals[metric]; total.Total > 0 {
			columns = append(columns, column{
				metric:     metric,
				title:      render.Title(metric),
				countWidth: len(render.Fraction(total)),
			})
		}
	}
	if o.Width == 0 {
		return columns, nameWidth
	}
	room := func() int {
		room := o.Width
		for _, c := range columns {
			room -= len(gap) + c.width()
		}
		return room
	}
	for i := range slices.Backward(columns) {
		if room() < min(nameWidth, comfortableName) {
			columns[i].countWidth = 0
		}
	}
	return columns, min(nameWidth, max(room(), shortestName))
}

// patch is the paragraph on the changed lines, or "" without a diff.
func (o Options) patch(s *render.Summary) string {
	switch {
	case s.Patch == nil:
		return ""
	case s.Patch.Total == 0:
		return "Patch: no changed line has code.\n\n"
	}
	percent := render.GradeOf(*s.Patch).Style().Paint(o.Color, render.Percent(*s.Patch))
	text := fmt.Sprintf("%s %s %s of the changed lines\n",
		render.Bold.Paint(o.Color, "Patch:"), render.Fraction(*s.Patch), percent)
	for _, file := range s.Files {
		if len(file.Untested) > 0 {
			lines := render.Red.Paint(o.Color, render.Ranges(file.Untested))
			text += fmt.Sprintf("  %s: %s not covered\n", diag.Printable(file.Relative), lines)
		}
	}
	return text + "\n"
}

// fitName keeps the end of a path, which says the most.
func fitName(name string, width int) string {
	if runes := []rune(name); len(runes) > width {
		return "…" + string(runes[len(runes)-width+1:])
	}
	return fmt.Sprintf("%-*s", width, name)
}

func (o Options) cells(columns []column, totals *cover.Totals) string {
	var row string
	for _, c := range columns {
		tally := totals[c.metric]
		counts := ""
		if c.countWidth > 0 && tally.Total > 0 {
			counts = render.Fraction(tally) + " "
		}
		percent := render.GradeOf(tally).Style().Paint(o.Color, fmt.Sprintf("%*s", percentWidth, render.Percent(tally)))
		row += fmt.Sprintf("%s%*s%s", gap, c.width()-percentWidth, counts, percent)
	}
	return row + "\n"
}
