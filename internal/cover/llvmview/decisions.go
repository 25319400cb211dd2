package llvmview

import (
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/cover"
)

// Decision is the MC/DC result of one instantiation of a Boolean expression.
type Decision struct {
	*cover.Region
	// Conditions starts with the one that is evaluated first. The others are in the order of the mapping.
	Conditions []Condition
	Vectors    []cover.Vector

	lastRegion int32
}

// Condition is a leaf of a decision.
type Condition struct {
	*cover.Region
	Pair cover.Pair
}

// Folded reports a condition that the compiler knew the value of.
func (c Condition) Folded() bool { return c.Count == 0 || c.False == 0 }

// Tally counts the conditions that can be covered.
func (d *Decision) Tally() (t cover.Tally) {
	for _, c := range d.Conditions {
		if !c.Folded() {
			t.Count(c.Pair.Found())
		}
	}
	return t
}

// Decisions lists the decisions of a function, in the order in which the mapping completes them.
func (p *Program) Decisions(f *Function) (all []Decision) {
	for i := range f.Shape.Decisions {
		shape := &f.Shape.Decisions[i]
		d := Decision{Region: &f.Shape.Regions[shape.Region], Vectors: shape.Executed(f.Bitmap)}
		slices.SortStableFunc(d.Vectors, func(a, b cover.Vector) int {
			if a.Result != b.Result {
				return cover.CompareVectors(a, b)
			}
			return cmp.Compare(shape.PathOf(a), shape.PathOf(b))
		})
		order := make([]int32, len(shape.Conditions))
		for id := range order {
			order[id], d.lastRegion = int32(id), max(d.lastRegion, shape.Conditions[id].Region)
		}
		slices.SortFunc(order[1:], func(a, b int32) int { return cmp.Compare(shape.Conditions[a].Region, shape.Conditions[b].Region) })
		next := make([][2]int32, len(order))
		for id := range next {
			next[id] = shape.Conditions[id].Next
		}
		pairs := cover.IndependencePairs(d.Vectors, next)
		for _, id := range order {
			d.Conditions = append(d.Conditions, Condition{&f.Shape.Regions[shape.Conditions[id].Region], pairs[id]})
		}
		for j := range d.Vectors {
			d.Vectors[j].Values = cover.Permuted(d.Vectors[j].Values, order)
		}
		all = append(all, d)
	}
	slices.SortFunc(all, func(a, b Decision) int { return cmp.Compare(a.lastRegion, b.lastRegion) })
	return all
}
