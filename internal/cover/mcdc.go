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

// add pools the vectors of one decision with those of others that have the same place and the same graph.
func (s *decisionSet) add(d *Definition, decision *DecisionShape, bitmap []byte) {
	shape := d.Shape
	key := decisionKey(shape, decision)
	at, isNew := s.index.Intern(key, len(s.all))
	if isNew {
		s.all = append(s.all, pooledDecision{Decision: emptyDecision(d, decision), key: key})
	}
	if decision.Fault != nil {
		return
	}
	pooled := &s.all[at]
	for id, condition := range decision.Conditions {
		// A value is impossible, or a condition constant, only if that is so in every instantiation.
		region := &shape.Regions()[condition.Region]
		neverTrue := region.Count == 0
		neverFalse := region.False == 0
		c := &pooled.Conditions[id]
		c.Constant = c.Constant && (neverTrue || neverFalse)
		c.Impossible[True] = c.Impossible[True] && neverTrue
		c.Impossible[False] = c.Impossible[False] && neverFalse
	}
	pooled.Vectors = append(pooled.Vectors, decision.Executed(bitmap)...)
}

// decisionKey is a hash of a decision's span, the macros that lead to it, and its graph.
func decisionKey(shape *Shape, decision *DecisionShape) uint64 {
	region := &shape.Regions()[decision.Region]
	key := region.Span.Key(shape.Parts[region.Part].Chain)
	if decision.Fault != nil {
		return hashtab.Mix(key, uint64(len(decision.Conditions)))
	}
	for _, c := range decision.Conditions {
		key = hashtab.Mix(key, uint64(c.Next[False])<<32^uint64(uint32(c.Next[True])))
	}
	return key
}

// emptyDecision returns a decision before any instantiation has shown that its conditions can have a value.
func emptyDecision(d *Definition, decision *DecisionShape) Decision {
	shape := d.Shape
	empty := Decision{Place: shape.PlaceOf(&shape.Regions()[decision.Region])}
	if decision.Fault != nil {
		unknown := Condition{Place: empty.Place, Pair: Pair{None, None}, Next: [2]int32{None, None}}
		empty.Conditions = slices.Repeat([]Condition{unknown}, len(decision.Conditions))
		empty.Unusable = true
		return empty
	}
	empty.compiled = compiledDecision{Definition: d, decision: decision}
	for _, c := range decision.Conditions {
		empty.Conditions = append(empty.Conditions, Condition{
			Place:      shape.PlaceOf(&shape.Regions()[c.Region]),
			Constant:   true,
			Impossible: [2]bool{true, true},
			Next:       c.Next,
			region:     c.Region,
		})
	}
	return empty
}

// DecisionsOf returns the decisions of one instance, in source order. The caller owns them.
func DecisionsOf(d *Definition, bitmap []byte) []Decision {
	var set decisionSet
	for i := range d.Shape.Decisions {
		set.add(d, &d.Shape.Decisions[i], bitmap)
	}
	return set.finish()
}

// finish returns the decisions in source order, each with its distinct vectors and its pairs.
// The set cannot be used again.
func (s *decisionSet) finish() []Decision {
	slices.SortFunc(s.all, func(a, b pooledDecision) int {
		return cmp.Or(a.Span.Compare(b.Span), cmp.Compare(a.key, b.key))
	})
	var decisions []Decision
	for _, d := range s.all {
		if !d.Unusable {
			d.putInEvaluationOrder()
			slices.SortFunc(d.Vectors, CompareVectors)
			d.Vectors = slices.CompactFunc(d.Vectors, func(a, b Vector) bool { return CompareVectors(a, b) == 0 })
			d.setPairs(IndependencePairs(d.Vectors, d.graph()))
		}
		decisions = append(decisions, d.Decision)
	}
	return decisions
}

func (d *Decision) setPairs(pairs []Pair) {
	for i, pair := range pairs {
		d.Conditions[i].Pair = pair
	}
}

// result returns the result of a decision that the condition settles with a value.
func (c *Condition) result(value Truth) bool { return (value == True) != c.Negated }

// ApplyNegations corrects the results and the pairs, once the conditions that are Negated have been marked.
// A mapping gives a decision the value of the last condition evaluated, which is wrong for a && !(b || c).
func (d *Decision) ApplyNegations() {
	for i, vector := range d.Vectors {
		for c, value := range vector.Values {
			if value != Unevaluated {
				d.Vectors[i].Result = d.Conditions[c].result(value)
			}
		}
	}
	slices.SortFunc(d.Vectors, CompareVectors)

	// The pairs are those of the same expression with each "!" moved into its conditions.
	graph := d.graph()
	vectors := slices.Clone(d.Vectors)
	for i := range vectors {
		vectors[i].Values = slices.Clone(vectors[i].Values)
	}
	for c := range d.Conditions {
		if !d.Conditions[c].Negated {
			continue
		}
		slices.Reverse(graph[c][:])
		for _, vector := range vectors {
			if vector.Values[c] != Unevaluated {
				vector.Values[c] = vector.Values[c].opposite()
			}
		}
	}
	d.setPairs(IndependencePairs(vectors, graph))
}

// graph returns the Next of each condition.
func (d *Decision) graph() [][2]int32 {
	graph := make([][2]int32, len(d.Conditions))
	for i := range graph {
		graph[i] = d.Conditions[i].Next
	}
	return graph
}

// CompareVectors puts false results first, and then orders by values.
func CompareVectors(a, b Vector) int {
	if a.Result != b.Result {
		return falseFirst(a.Result, b.Result)
	}
	return slices.Compare(a.Values, b.Values)
}

// putInEvaluationOrder renumbers the conditions from left to right. Their IDs are not in that order,
// and inside a macro their positions cannot tell it.
func (d *Decision) putInEvaluationOrder() {
	order := evaluationOrder(d.graph())
	rank := make([]int32, len(order))
	for i, id := range order {
		rank[id] = int32(i)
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

// Permuted returns a new slice with the items that order lists.
func Permuted[T any](items []T, order []int32) []T {
	result := make([]T, len(order))
	for i, from := range order {
		result[i] = items[from]
	}
	return result
}
