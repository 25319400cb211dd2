package profcov

import (
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/symtab"
)

// File is the coverage of one source file.
type File struct {
	// Path has forward slashes on every system.
	Path   string
	Totals Totals
	// Lines are those that have code. Both lists are in source order.
	Lines     []Line
	Functions []Function
}

// Line is a line with code, and how often it ran. Lines are numbered from 1.
type Line struct {
	Number int
	Count  uint64
}

// Function is a function in the source. The calls of its instantiations add up.
type Function struct {
	// Name is demangled. For a template it is that of the plainest instantiation.
	Name string
	// Symbol is that name as the profile has it.
	Symbol string
	// Line is where it starts.
	Line  int
	Count uint64
}

// Totals has a tally for each metric. Branches counts their sides, and MCDC the conditions of decisions.
type Totals struct{ Lines, Functions, Regions, Branches, MCDC Tally }

// Tally counts the things of one metric. With a Total of 0, it was not measured.
type Tally struct{ Covered, Total int }

func totalsOf(t *cover.Totals) Totals {
	return Totals{
		Lines:     Tally(t[cover.Lines]),
		Functions: Tally(t[cover.Functions]),
		Regions:   Tally(t[cover.Regions]),
		Branches:  Tally(t[cover.BranchSides]),
		MCDC:      Tally(t[cover.MCDC]),
	}
}

// fileOf copies a view, whose storage is reused for the next file.
func fileOf(view *render.File, names *symtab.Table) *File {
	file := &File{
		Path:      view.Path,
		Totals:    totalsOf(&view.Sums),
		Lines:     make([]Line, len(view.Lines)),
		Functions: make([]Function, len(view.Functions)),
	}
	for i, line := range view.Lines {
		file.Lines[i] = Line{Number: int(line.Number), Count: line.Count}
	}
	for i, function := range view.Functions {
		symbol := function.Symbol(names)
		file.Functions[i] = Function{
			Name:   symtab.Demangle(symbol),
			Symbol: symbol,
			Line:   int(function.Start.Line()),
			Count:  function.Count,
		}
	}
	return file
}
