package cover

import (
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/hashtab"
)

// decisionSet pools the test vectors of all instantiations of each decision.
type decisionSet struct {
	index hashtab.Index
	all   []pooledDecision
}

// pooledDecision has its conditions and values by ID until it is finished.
type pooledDecision struct {
	Decision
	key uint64
}

func (s *decisionSet) add(g *Definition, shape *DecisionShape, executed []Vector) {
	region := &g.Shape.Regions[shape.Region]
	key := region.Span.Key(g.Shape.Parts[region.Part].Chain)
	for _, c := range shape.Conditions {
		key = hashtab.Mix(key, uint64(c.Next[False])<<32^uint64(uint32(c.Next[True])))
	}
	at, isNew := s.index.Intern(key, len(s.all))
	if isNew {
		d := Decision{Place: g.Shape.PlaceOf(region)}
		for _, c := range shape.Conditions {
			d.Conditions = append(d.Conditions, Condition{Place: g.Shape.PlaceOf(&g.Shape.Regions[c.Region]), Constant: true, Impossible: [2]bool{true, true}, Next: c.Next})
		}
		s.all = append(s.all, pooledDecision{d, key})
	}
	d := &s.all[at]
	for id, c := range shape.Conditions {
		r, own := &g.Shape.Regions[c.Region], &d.Conditions[id]
		own.Constant = own.Constant && (r.Count == 0 || r.False == 0)
		own.Impossible = [2]bool{False: own.Impossible[False] && r.False == 0, True: own.Impossible[True] && r.Count == 0}
	}
	d.Vectors = append(d.Vectors, executed...)
}

// DecisionsOf returns the decisions of one instance.
func DecisionsOf(d *Definition, bitmap []byte) []Decision {
	var s decisionSet
	for i := range d.Shape.Decisions {
		s.add(d, &d.Shape.Decisions[i], d.Shape.Decisions[i].Executed(bitmap))
	}
	return s.finish()
}

func (s *decisionSet) finish() []Decision {
	slices.SortFunc(s.all, func(a, b pooledDecision) int { return cmp.Or(a.Span.Compare(b.Span), cmp.Compare(a.key, b.key)) })
	var decisions []Decision
	for _, d := range s.all {
		d.putInEvaluationOrder()
		slices.SortFunc(d.Vectors, CompareVectors)
		d.Vectors = slices.CompactFunc(d.Vectors, func(a, b Vector) bool { return CompareVectors(a, b) == 0 })
		next := make([][2]int32, len(d.Conditions))
		for i := range next {
			next[i] = d.Conditions[i].Next
		}
		for i, pair := range IndependencePairs(d.Vectors, next) {
			d.Conditions[i].Pair = pair
		}
		decisions = append(decisions, d.Decision)
	}
	return decisions
}

// CompareVectors puts false results first, and then orders by values.
func CompareVectors(a, b Vector) int {
	switch {
	case a.Result == b.Result:
		return slices.Compare(a.Values, b.Values)
	case b.Result:
		return -1
	}
	return 1
}

// putInEvaluationOrder renumbers the conditions from left to right, which
// their IDs are not, and their positions cannot tell inside a macro.
func (d *Decision) putInEvaluationOrder() {
	waiting := make([]int, len(d.Conditions))
	for _, c := range d.Conditions {
		for _, next := range c.Next {
			if next != None {
				waiting[next]++
			}
		}
	}
	order, rank := []int32{0}, make([]int32, len(d.Conditions))
	for i := 0; i < len(order); i++ {
		rank[order[i]] = int32(i)
		for _, next := range d.Conditions[order[i]].Next {
			if next != None {
				if waiting[next]--; waiting[next] == 0 {
					order = append(order, next)
				}
			}
		}
	}
	d.Conditions = Permuted(d.Conditions, order)
	for i := range d.Conditions {
		for value, next := range d.Conditions[i].Next {
			if next != None {
				d.Conditions[i].Next[value] = rank[next]
			}
		}
	}
	for i := range d.Vectors {
		d.Vectors[i].Values = Permuted(d.Vectors[i].Values, order)
	}
}

// Permuted returns the items that order lists.
func Permuted[T any](items []T, order []int32) []T {
	result := make([]T, len(order))
	for i, from := range order {
		result[i] = items[from]
	}
	return result
}
