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
	names := make([]string, len(s.Files))
	for i, file := range s.Files {
		names[i] = file.Relative
	}
	folder, nameWidth := srcpath.CommonFolder(names), len("Total")
	for i, name := range names {
		names[i] = diag.Printable(name[len(folder):])
		nameWidth = max(nameWidth, utf8.RuneCountInString(names[i]))
	}
	columns, nameWidth := o.fit(&s.Totals, nameWidth)

	var text strings.Builder
	if folder != "" {
		text.WriteString(render.Dim.Paint(o.Color, "In "+diag.Printable(folder)) + "\n")
	}
	header := fitName("File", nameWidth)
	for _, c := range columns {
		header += fmt.Sprintf("%s%*s", gap, c.width(), c.title)
	}
	rule := render.Dim.Paint(o.Color, strings.Repeat("-", len(header))) + "\n"
	text.WriteString(render.Bold.Paint(o.Color, header) + "\n" + rule)
	for i := range s.Files {
		text.WriteString(fitName(names[i], nameWidth) + o.cells(columns, &s.Files[i].Sums))
	}
	text.WriteString(rule + render.Bold.Paint(o.Color, fitName("Total", nameWidth)) + o.cells(columns, &s.Totals) + "\n" + o.patch(s))
	for _, sentence := range s.Used.Sentences() {
		text.WriteString(render.Dim.Paint(o.Color, sentence) + "\n")
	}
	_, err := io.WriteString(out, text.String())
	return err
}

// fit drops the counts, from the last column to the first, and then shortens the names.
func (o Options) fit(totals *cover.Totals, nameWidth int) ([]column, int) {
	var columns []column
	for metric := range cover.Metrics {
		if total := totals[metric]; total.Total > 0 {
			columns = append(columns, column{metric, render.Title(metric), len(render.Fraction(total))})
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

func (o Options) patch(s *render.Summary) string {
	switch {
	case s.Patch == nil:
		return ""
	case s.Patch.Total == 0:
		return "Patch: no changed line has code.\n\n"
	}
	text := fmt.Sprintf("%s %s %s of the changed lines\n", render.Bold.Paint(o.Color, "Patch:"), render.Fraction(*s.Patch),
		render.GradeOf(*s.Patch).Style().Paint(o.Color, render.Percent(*s.Patch)))
	for _, file := range s.Files {
		if len(file.Untested) > 0 {
			text += fmt.Sprintf("  %s: %s not covered\n", diag.Printable(file.Relative), render.Red.Paint(o.Color, render.Ranges(file.Untested)))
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
		tally, counts := totals[c.metric], ""
		if c.countWidth > 0 && tally.Total > 0 {
			counts = render.Fraction(tally) + " "
		}
		percent := render.GradeOf(tally).Style().Paint(o.Color, fmt.Sprintf("%*s", percentWidth, render.Percent(tally)))
		row += fmt.Sprintf("%s%*s%s", gap, c.width()-percentWidth, counts, percent)
	}
	return row + "\n"
}
