package table

import (
	"fmt"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/render"
)

// changeRow is the change of a file or of a sum of files.
type changeRow struct {
	name          string
	before, after cover.Totals
	// absence stands in for the changes of a file that one side lacks.
	absence string
}

// baseline is the table of changes and the lines behind them, or "" without a baseline.
func (o Options) baseline(s *render.Summary) string {
	b := s.Baseline
	if b == nil {
		return ""
	}
	var text strings.Builder
	title := "Change from " + diag.Printable(b.Path)
	if b.Commit != "" {
		title += fmt.Sprintf(" (%.12s)", diag.Printable(b.Commit))
	}
	text.WriteString(render.Bold.Paint(o.Color, title) + ", in points\n")
	o.writeChanges(&text, changeRows(s), b.Compared)
	text.WriteString("\n" + b.Lines.Sentence() + "\n")
	list := func(relative string, lines render.Lines, style render.Style, what string) {
		if lines.Count > 0 {
			ranges := style.Paint(o.Color, render.Ranges(lines.Ranges))
			fmt.Fprintf(&text, "  %s: %s %s\n", diag.Printable(relative), ranges, what)
		}
	}
	for _, file := range s.Files {
		list(file.Relative, file.Change.Lost, render.Red, "lost")
	}
	for _, file := range b.Deleted {
		list(file.Relative, file.Lost, render.Red, "lost, and no longer built")
	}
	for _, file := range s.Files {
		list(file.Relative, file.Change.UncoveredNew, render.Yellow, "new and not covered")
	}
	for _, file := range s.Files {
		list(file.Relative, file.Change.Gained, render.Green, "gained")
	}
	return text.String() + "\n"
}

// changeRows has the files that changed, the components and the total.
func changeRows(s *render.Summary) (rows []changeRow) {
	for _, file := range s.Files {
		row := changeRow{name: file.Relative, before: file.Change.Before, after: file.Sums}
		differs := false
		for metric, isCompared := range s.Baseline.Compared {
			differs = differs || isCompared && row.before[metric] != row.after[metric]
		}
		if file.Change.IsNew {
			row.absence = "new"
		}
		if file.Change.RenamedFrom != "" {
			row.name = file.Change.RenamedFrom + " -> " + row.name
		}
		if differs || file.Change.RenamedFrom != "" {
			rows = append(rows, row)
		}
	}
	for _, file := range s.Baseline.Deleted {
		rows = append(rows, changeRow{name: file.Relative, absence: "gone"})
	}
	for _, component := range s.Components {
		rows = append(rows, changeRow{name: component.Name, before: component.Before, after: component.Sums})
	}
	return append(rows, changeRow{name: "Total", before: s.Baseline.Totals, after: s.Totals})
}

func (o Options) writeChanges(text *strings.Builder, rows []changeRow, compared [cover.Metrics]bool) {
	const cellWidth = len("Functions")
	nameWidth, header := 0, ""
	for _, row := range rows {
		nameWidth = max(nameWidth, len([]rune(diag.Printable(row.name))))
	}
	for metric := range cover.Metrics {
		if compared[metric] {
			header += fmt.Sprintf("%s%*s", gap, cellWidth, render.Title(metric))
		}
	}
	if header == "" {
		text.WriteString("No metric can be compared.\n")
		return
	}
	if o.Width > 0 {
		nameWidth = min(nameWidth, max(o.Width-len(header), shortestName))
	}
	text.WriteString(render.Bold.Paint(o.Color, fitName("", nameWidth)+header) + "\n")
	for _, row := range rows {
		text.WriteString(fitName(diag.Printable(row.name), nameWidth))
		for metric := range cover.Metrics {
			if compared[metric] {
				cell, style := row.cell(metric)
				text.WriteString(gap + style.Paint(o.Color, fmt.Sprintf("%*s", cellWidth, cell)))
			}
		}
		text.WriteString("\n")
	}
}

func (r *changeRow) cell(metric cover.Metric) (string, render.Style) {
	switch change := render.Change(r.before[metric], r.after[metric]); {
	case r.absence != "":
		return r.absence, render.Dim
	case change == "":
		return "-", render.Dim
	case change[0] == '-':
		return change, render.Red
	case change[0] == '+':
		return change, render.Green
	}
	return "0", render.Dim
}
