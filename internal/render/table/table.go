// Package table writes the summary that people read in a terminal.
package table

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/render"
)

// Options suit the table to a terminal.
type Options struct {
	// Width is that of the terminal, or 0 for no limit.
	Width int
	Color bool
	config.Table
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
	folder, rows := o.rows(s.Files)
	title := "File"
	if o.By == "folder" {
		title = "Folder"
	}
	longestName := max(len("Total"), len(title))
	for _, r := range rows {
		longestName = max(longestName, utf8.RuneCountInString(diag.Printable(r.name)))
	}
	for _, component := range s.Components {
		longestName = max(longestName, utf8.RuneCountInString(diag.Printable(component.Name)))
	}
	columns, nameWidth := o.fit(&s.Totals, longestName)
	header := fitName(title, nameWidth)
	for _, c := range columns {
		header += fmt.Sprintf("%s%*s", gap, c.width(), c.title)
	}
	if o.Missing {
		header += gap + "Missing"
	}
	rule := render.Dim.Paint(o.Color, strings.Repeat("-", len(header))) + "\n"

	var text strings.Builder
	if folder != "" {
		text.WriteString(render.Dim.Paint(o.Color, "In "+diag.Printable(folder)) + "\n")
	}
	text.WriteString(render.Bold.Paint(o.Color, header) + "\n")
	text.WriteString(rule)
	for _, r := range rows {
		text.WriteString(fitName(diag.Printable(r.name), nameWidth) + o.cells(columns, &r.sums))
		if o.Missing && len(r.missing) > 0 {
			text.WriteString(gap + render.Ranges(r.missing))
		}
		text.WriteString("\n")
	}
	text.WriteString(rule)
	for _, component := range s.Components {
		text.WriteString(fitName(diag.Printable(component.Name), nameWidth) + o.cells(columns, &component.Sums) + "\n")
	}
	if len(s.Components) > 0 {
		text.WriteString(rule)
	}
	text.WriteString(render.Bold.Paint(o.Color, fitName("Total", nameWidth)) + o.cells(columns, &s.Totals))
	text.WriteString("\n\n")
	text.WriteString(o.baseline(s))
	text.WriteString(o.patch(s))
	for _, sentence := range s.Used.Sentences() {
		text.WriteString(render.Dim.Paint(o.Color, sentence) + "\n")
	}
	_, err := io.WriteString(out, text.String())
	return err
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
	length := utf8.RuneCountInString(name)
	if length > width {
		return "…" + string([]rune(name)[length-width+1:])
	}
	return name + spaces(width-length)
}

// spaces is empty for a count below one.
func spaces(count int) string { return strings.Repeat(" ", max(count, 0)) }

func (o Options) cells(columns []column, totals *cover.Totals) string {
	row := make([]byte, 0, 128)
	for _, c := range columns {
		tally := totals[c.metric]
		counts := ""
		if c.countWidth > 0 && tally.Total > 0 {
			counts = render.Fraction(tally) + " "
		}
		row = append(row, gap+spaces(c.width()-percentWidth-len(counts))+counts...)
		percent := render.Percent(tally)
		row = append(row, render.GradeOf(tally).Style().Paint(o.Color, spaces(percentWidth-len(percent))+percent)...)
	}
	return string(row)
}
