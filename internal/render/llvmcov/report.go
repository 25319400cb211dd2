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

// columnGroup is the three columns of one metric: its total, its misses and its percentage.
type columnGroup struct {
	shown  bool
	titles [3]string
	widths [3]int
	cells  func(*llvmview.Summary) cells
}

// cells is what one row has in a columnGroup.
type cells struct {
	cover.Tally
	missedColor, percentColor color
}

// table is the text of a report under construction.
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
	for _, group := range t.groups {
		if !group.shown {
			continue
		}
		for i, title := range group.titles {
			fmt.Fprintf(t, "%*s", group.widths[i], title)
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
	for _, group := range t.groups {
		if !group.shown {
			continue
		}
		c := group.cells(s)
		fmt.Fprintf(t, "%*d", group.widths[0], c.Total)
		t.WriteString(t.paint(c.missedColor, fmt.Sprintf("%*d", group.widths[1], c.Total-c.Covered)))
		if c.Total == 0 && t.unmeasured != "" {
			fmt.Fprintf(t, "%*s", group.widths[2], t.unmeasured)
			continue
		}
		percent := fmt.Sprintf("%*.2f%%", group.widths[2]-1, llvmview.Percent(c.Tally))
		t.WriteString(t.paint(c.percentColor, percent))
	}
	t.WriteByte('\n')
}

// cellsOf colours the misses and the percentage of a metric by other metrics, as llvm-cov does.
func cellsOf(metric, missedBy, percentBy cover.Metric) func(*llvmview.Summary) cells {
	return func(s *llvmview.Summary) cells {
		return cells{
			Tally:        s.Totals[metric],
			missedColor:  colorOf(s.Totals[missedBy]),
			percentColor: colorOf(s.Totals[percentBy]),
		}
	}
}

func functionCells(s *llvmview.Summary) cells {
	return cells{Tally: s.Totals[cover.Functions], percentColor: colorOf(s.Totals[cover.Functions])}
}

func instantiationCells(s *llvmview.Summary) cells {
	return cells{Tally: s.Instantiations, percentColor: colorOf(s.Instantiations)}
}

// ofFiles lays out the table whose rows are files.
func (c Columns) ofFiles() []columnGroup {
	return []columnGroup{{
		shown:  c.Regions,
		titles: [3]string{"Regions", "Missed Regions", "Cover"},
		widths: [3]int{12, 18, 10},
		cells:  cellsOf(cover.Regions, cover.Regions, cover.Regions),
	}, {
		shown:  true,
		titles: [3]string{"Functions", "Missed Functions", "Executed"},
		widths: [3]int{12, 18, 10},
		cells:  functionCells,
	}, {
		shown:  c.Instantiations,
		titles: [3]string{"Instantiations", "Missed Insts.", "Executed"},
		widths: [3]int{16, 16, 10},
		cells:  instantiationCells,
	}, {
		shown:  true,
		titles: [3]string{"Lines", "Missed Lines", "Cover"},
		widths: [3]int{12, 18, 10},
		cells:  cellsOf(cover.Lines, cover.Lines, cover.Lines),
	}, {
		shown:  c.Branches,
		titles: [3]string{"Branches", "Missed Branches", "Cover"},
		widths: [3]int{12, 18, 10},
		cells:  cellsOf(cover.BranchSides, cover.Lines, cover.Lines),
	}, {
		shown:  c.MCDC,
		titles: [3]string{"MC/DC Conditions", "Missed Conditions", "Cover"},
		widths: [3]int{20, 21, 10},
		cells:  cellsOf(cover.MCDC, cover.Lines, cover.Lines),
	}}
}

// ofFunctions lays out the table whose rows are functions.
func (c Columns) ofFunctions() []columnGroup {
	return []columnGroup{{
		shown:  true,
		titles: [3]string{"Regions", "Miss", "Cover"},
		widths: [3]int{10, 8, 8},
		cells:  cellsOf(cover.Regions, cover.Regions, cover.Regions),
	}, {
		shown:  true,
		titles: [3]string{"Lines", "Miss", "Cover"},
		widths: [3]int{10, 8, 8},
		cells:  cellsOf(cover.Lines, cover.Lines, cover.Lines),
	}, {
		shown:  c.Branches,
		titles: [3]string{"Branches", "Miss", "Cover"},
		widths: [3]int{10, 8, 8},
		cells:  cellsOf(cover.BranchSides, cover.Lines, cover.BranchSides),
	}, {
		shown:  c.MCDC,
		titles: [3]string{"MC/DC Conditions", "Miss", "Cover"},
		widths: [3]int{20, 8, 8},
		cells:  cellsOf(cover.MCDC, cover.Lines, cover.MCDC),
	}}
}

// WriteReport writes a row for each file. If wanted is set, only the functions that it chooses
// count, and a file with none of them has no row.
func WriteReport(ctx context.Context, out io.Writer, s *Selection, columns Columns, wanted llvmview.Filter) error {
	t := table{Selection: s, nameWidth: minNameWidth, unmeasured: "-", groups: columns.ofFiles()}
	rows, total := s.Summarize(ctx, s.Files, wanted)
	t.files(s.shortNames(), rows, wanted == nil)
	t.row("TOTAL", &total)
	_, err := io.WriteString(out, t.String())
	return err
}

// files writes a table of files up to its last rule. The rows without functions go last, if they are wanted.
func (t *table) files(names []string, rows []llvmview.Summary, withFunctionless bool) {
	for _, name := range names {
		t.nameWidth = max(t.nameWidth, len(name))
	}
	t.heading("Filename")
	var functionless []int
	for i := range rows {
		if rows[i].Totals[cover.Functions].Total > 0 {
			t.row(names[i], &rows[i])
		} else if withFunctionless {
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
}

// shortNames leaves out the folder that all files share. A single file keeps its whole path.
func (s *Selection) shortNames() []string {
	names := make([]string, len(s.Files))
	for i, file := range s.Files {
		names[i] = s.Paths[file]
	}
	shared := 0
	if len(names) > 1 {
		shared = len(srcpath.CommonFolder(names))
	}
	for i, name := range names {
		names[i] = srcpath.WithoutDots(name[shared:])
	}
	return names
}

// WriteFunctionReport writes a table for each file, with a row for each instantiation.
func WriteFunctionReport(out io.Writer, s *Selection, columns Columns) error {
	t := table{Selection: s, nameWidth: minNameWidth, groups: columns.ofFunctions()}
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
