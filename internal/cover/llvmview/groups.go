package llvmview

import (
	"cmp"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/cover"
)

// Groups lists the functions that are defined in a file, with those that start at one place together.
func (p *Program) Groups(file uint32) [][]*Function { return new(grouper).group(file, p.users[file]) }

// grouper reuses its storage, so a result lasts until the next call.
type grouper struct {
	order  []started
	sorter bulk.Sorter[started]
	sorted []*Function
	groups [][]*Function
}

type started struct {
	start cover.Position
	index int
}

func (g *grouper) group(file uint32, functions []*Function) [][]*Function {
	g.order, g.sorted, g.groups = bulk.Grow(g.order[:0], len(functions)), bulk.Grow(g.sorted[:0], len(functions)), g.groups[:0]
	for i, f := range functions {
		if f.Files[f.Shape.Main] == file {
			g.order = append(g.order, started{f.Shape.Entry().Start, i})
		}
	}
	g.sorter.Sort(g.order, func(s *started) uint32 { return s.start.Line() }, func(a, b started) int {
		return cmp.Or(cmp.Compare(a.start, b.start), a.index-b.index)
	})
	first := 0
	for i, s := range g.order {
		if g.sorted = append(g.sorted, functions[s.index]); i+1 == len(g.order) || g.order[i+1].start != s.start {
			g.groups, first = append(g.groups, g.sorted[first:]), i+1
		}
	}
	return g.groups
}
