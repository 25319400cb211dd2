package llvmview

import (
	"cmp"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/cover"
)

// Groups lists the functions that are defined in a file, in source order. Those that start at one place
// are the instantiations of one function, and form a group. The caller may keep the result.
func (p *Program) Groups(file uint32) [][]*Function {
	var g grouper
	return g.group(file, p.users[file])
}

// grouper reuses its storage, so a result lasts until the next call.
type grouper struct {
	starts []functionStart
	sorter bulk.Sorter[functionStart]
	// sorted holds the functions of all groups, one after another.
	sorted []*Function
	groups [][]*Function
}

// functionStart is where a function starts, with its index in the list that is being grouped.
type functionStart struct {
	at    cover.Position
	index int
}

// group is Groups for some of a file's functions. Within a group they keep their order.
func (g *grouper) group(file uint32, functions []*Function) [][]*Function {
	g.starts = bulk.Grow(g.starts[:0], len(functions))
	for i, f := range functions {
		if f.Files[f.Shape.Main] == file {
			g.starts = append(g.starts, functionStart{at: f.Shape.Entry().Start, index: i})
		}
	}
	line := func(s *functionStart) uint32 { return s.at.Line() }
	g.sorter.Sort(g.starts, line, func(a, b functionStart) int {
		return cmp.Or(cmp.Compare(a.at, b.at), a.index-b.index)
	})

	g.sorted = bulk.Grow(g.sorted[:0], len(functions))
	g.groups = g.groups[:0]
	first := 0
	for i, start := range g.starts {
		g.sorted = append(g.sorted, functions[start.index])
		endsGroup := i+1 == len(g.starts) || g.starts[i+1].at != start.at
		if endsGroup {
			g.groups = append(g.groups, g.sorted[first:])
			first = i + 1
		}
	}
	return g.groups
}
