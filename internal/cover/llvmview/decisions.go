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
	// Vectors are those that ran, false results first, with values in the order of Conditions.
	Vectors []cover.Vector

	// lastRegion is the highest index of its conditions' regions.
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
// Like llvm-cov, it passes over those that do not hold all their conditions. The caller may keep the result.
func (p *Program) Decisions(f *Function) (all []Decision) {
	for i := range f.Shape.Decisions {
		if shape := &f.Shape.Decisions[i]; shape.Fault == nil && !shape.Scattered {
			all = append(all, newDecision(f, shape))
		}
	}
	slices.SortFunc(all, func(a, b Decision) int { return cmp.Compare(a.lastRegion, b.lastRegion) })
	return all
}

func newDecision(f *Function, shape *cover.DecisionShape) Decision {
	vectors := shape.Executed(f.Bitmap)
	slices.SortStableFunc(vectors, func(a, b cover.Vector) int {
		if a.Result != b.Result {
			return cover.CompareVectors(a, b)
		}
		return cmp.Compare(shape.PathOf(a), shape.PathOf(b))
	})
	pairs := cover.IndependencePairs(vectors, shape.Graph())

	d := Decision{Region: &f.Shape.Regions()[shape.Region], Vectors: vectors}
	order := shownOrder(shape)
	for _, id := range order {
		region := shape.Conditions[id].Region
		d.Conditions = append(d.Conditions, Condition{Region: &f.Shape.Regions()[region], Pair: pairs[id]})
		d.lastRegion = max(d.lastRegion, region)
	}
	for i := range d.Vectors {
		d.Vectors[i].Values = cover.Permuted(d.Vectors[i].Values, order)
	}
	return d
}

// shownOrder lists the IDs of a decision's conditions in the order of Decision.Conditions.
func shownOrder(shape *cover.DecisionShape) []int32 {
	order := make([]int32, len(shape.Conditions))
	for id := range order {
		order[id] = int32(id)
	}
	slices.SortFunc(order[1:], func(a, b int32) int {
		return cmp.Compare(shape.Conditions[a].Region, shape.Conditions[b].Region)
	})
	return order
}
