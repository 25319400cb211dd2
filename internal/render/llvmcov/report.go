// Package llvmcov writes llvm-cov's formats, byte for byte as LLVM 22 does.
package llvmcov

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/cover/llvmview"
	"github.com/profcov/profcov/internal/srcpath"
)

// Selection is what to write about.
type Selection struct {
	*llvmview.Program
	Files []uint32
	// Demangled has the names that an external demangler gave.
	Demangled map[string]string
	Color     bool
}

func (s *Selection) displayName(f *llvmview.Function) string {
	name := s.Name(f)
	if demangled, has := s.Demangled[name]; has {
		return demangled
	}
	return name
}

type color string

const (
	plain   color = ""
	red     color = "31"
	green   color = "32"
	yellow  color = "33"
	magenta color = "35"
	cyan    color = "36"
	onRed   color = "41"
	onCyan  color = "46"
)

func (s *Selection) paint(c color, text string) string {
	if !s.Color || c == plain {
		return text
	}
	return "\x1b[0;" + string(c) + "m" + text + "\x1b[0m"
}

func colorOf(t cover.Tally) color {
	switch {
	case t.Covered == t.Total:
		return green
	case llvmview.Percent(t) >= 80:
		return yellow
	}
	return red
}

// Columns chooses the optional columns of a table.
type Columns struct{ Regions, Instantiations, Branches, MCDC bool }

// columnGroup is the three columns of one metric.
type columnGroup struct {
	shown  bool
	titles [3]string
	widths [3]int
	cells  func(*llvmview.Summary) (t cover.Tally, missed, percent color)
}

type table struct {
	*Selection
	strings.Builder
	groups    []columnGroup
	nameWidth int
	// unmeasured replaces the percentage of nothing, if it is set.
	unmeasured string
}

const minNameWidth = 25

func (t *table) name(name string) {
	t.WriteString(name + strings.Repeat(" ", max(0, t.nameWidth-len(name))))
}

func (t *table) heading(first string) {
	t.name(first)
	for _, g := range t.groups {
		for i := 0; g.shown && i < len(g.titles); i++ {
			fmt.Fprintf(t, "%*s", g.widths[i], g.titles[i])
		}
	}
	t.WriteByte('\n')
	t.rule()
}

func (t *table) rule() {
	width := t.nameWidth
	for _, g := range t.groups {
		if g.shown {
			width += g.widths[0] + g.widths[1] + g.widths[2]
		}
	}
	t.WriteString(strings.Repeat("-", width) + "\n")
}

func (t *table) row(name string, s *llvmview.Summary) {
	t.name(name)
	for _, g := range t.groups {
		if !g.shown {
			continue
		}
		tally, missed, percent := g.cells(s)
		fmt.Fprintf(t, "%*d%s", g.widths[0], tally.Total, t.paint(missed, fmt.Sprintf("%*d", g.widths[1], tally.Total-tally.Covered)))
		if tally.Total == 0 && t.unmeasured != "" {
			fmt.Fprintf(t, "%*s", g.widths[2], t.unmeasured)
		} else {
			t.WriteString(t.paint(percent, fmt.Sprintf("%*.2f%%", g.widths[2]-1, llvmview.Percent(tally))))
		}
	}
	t.WriteByte('\n')
}

// cellsOf colours the misses and the percentage of a metric by other metrics, as llvm-cov does.
func cellsOf(metric, missedBy, percentBy cover.Metric) func(*llvmview.Summary) (cover.Tally, color, color) {
	return func(s *llvmview.Summary) (cover.Tally, color, color) {
		return s.Totals[metric], colorOf(s.Totals[missedBy]), colorOf(s.Totals[percentBy])
	}
}

// WriteReport writes a row for each file.
func WriteReport(ctx context.Context, out io.Writer, s *Selection, columns Columns, wanted llvmview.Filter) error {
	t := table{Selection: s, nameWidth: minNameWidth, unmeasured: "-", groups: []columnGroup{
		{columns.Regions, [3]string{"Regions", "Missed Regions", "Cover"}, [3]int{12, 18, 10}, cellsOf(cover.Regions, cover.Regions, cover.Regions)},
		{true, [3]string{"Functions", "Missed Functions", "Executed"}, [3]int{12, 18, 10}, func(s *llvmview.Summary) (cover.Tally, color, color) {
			return s.Totals[cover.Functions], plain, colorOf(s.Totals[cover.Functions])
		}},
		{columns.Instantiations, [3]string{"Instantiations", "Missed Insts.", "Executed"}, [3]int{16, 16, 10}, func(s *llvmview.Summary) (cover.Tally, color, color) {
			return s.Instantiations, plain, colorOf(s.Instantiations)
		}},
		{true, [3]string{"Lines", "Missed Lines", "Cover"}, [3]int{12, 18, 10}, cellsOf(cover.Lines, cover.Lines, cover.Lines)},
		{columns.Branches, [3]string{"Branches", "Missed Branches", "Cover"}, [3]int{12, 18, 10}, cellsOf(cover.BranchSides, cover.Lines, cover.Lines)},
		{columns.MCDC, [3]string{"MC/DC Conditions", "Missed Conditions", "Cover"}, [3]int{20, 21, 10}, cellsOf(cover.MCDC, cover.Lines, cover.Lines)},
	}}
	rows, total := s.Summarize(ctx, s.Files, wanted)
	names := s.shortNames()
	for _, name := range names {
		t.nameWidth = max(t.nameWidth, len(name))
	}
	t.heading("Filename")
	var functionless []int
	for i := range rows {
		if rows[i].Totals[cover.Functions].Total > 0 {
			t.row(names[i], &rows[i])
		} else if wanted == nil {
			functionless = append(functionless, i)
		}
	}
	if len(functionless) > 0 {
		t.WriteString("\nFiles which contain no functions:\n")
	}
	for _, i := range functionless {
		t.row(names[i], &rows[i])
	}
	t.rule()
	t.row("TOTAL", &total)
	_, err := io.WriteString(out, t.String())
	return err
}

func (s *Selection) shortNames() []string {
	names := make([]string, len(s.Files))
	for i, file := range s.Files {
		names[i] = s.Paths[file]
	}
	if common := len(srcpath.CommonFolder(names)); len(names) > 1 {
		for i := range names {
			names[i] = srcpath.WithoutDots(names[i][common:])
		}
	} else if len(names) == 1 {
		names[0] = srcpath.WithoutDots(names[0])
	}
	return names
}

// WriteFunctionReport writes a table for each file, with a row for each instantiation.
func WriteFunctionReport(out io.Writer, s *Selection, columns Columns) error {
	t := table{Selection: s, nameWidth: minNameWidth, groups: []columnGroup{
		{true, [3]string{"Regions", "Miss", "Cover"}, [3]int{10, 8, 8}, cellsOf(cover.Regions, cover.Regions, cover.Regions)},
		{true, [3]string{"Lines", "Miss", "Cover"}, [3]int{10, 8, 8}, cellsOf(cover.Lines, cover.Lines, cover.Lines)},
		{columns.Branches, [3]string{"Branches", "Miss", "Cover"}, [3]int{10, 8, 8}, cellsOf(cover.BranchSides, cover.Lines, cover.BranchSides)},
		{columns.MCDC, [3]string{"MC/DC Conditions", "Miss", "Cover"}, [3]int{20, 8, 8}, cellsOf(cover.MCDC, cover.Lines, cover.MCDC)},
	}}
	viewer := &s.Viewers(1)[0]
	for i, file := range s.Files {
		if i > 0 {
			t.WriteByte('\n')
		}
		functions := s.FunctionsIn(file)
		for _, f := range functions {
			t.nameWidth = max(t.nameWidth, len(s.displayName(f)))
		}
		fmt.Fprintf(&t, "File '%s':\n", s.Paths[file])
		t.heading("Name")
		var total llvmview.Summary
		for _, f := range functions {
			row := llvmview.Summary{Totals: viewer.OfFunction(f)}
			t.row(s.displayName(f), &row)
			total.Add(&row)
		}
		if len(functions) > 0 {
			t.rule()
			t.row("TOTAL", &total)
		}
	}
	_, err := io.WriteString(out, t.String())
	return err
}
