package cover

import (
	"cmp"
	"maps"
	"slices"
)

// FlatDecision names a decision that has no columns. Those with equal names add up.
type FlatDecision struct {
	Line   uint32
	Origin Origin
	// Terms counts its conditions that are not constant. Twin counts the earlier ones of that size on its line.
	Terms, Twin uint32
}

func (d FlatDecision) compare(other FlatDecision) int {
	return cmp.Or(cmp.Compare(d.Line, other.Line), cmp.Compare(d.Origin, other.Origin),
		cmp.Compare(d.Terms, other.Terms), cmp.Compare(d.Twin, other.Twin))
}

// FlatCondition is what is known of the condition that has the number Term in its decision.
type FlatCondition struct {
	FlatDecision
	Term uint32
	// Decided is as in Condition.
	Decided [2]bool
}

// decidedTerms has the Decided of each term of a decision.
type decidedTerms map[uint32][2]bool

// sumDecisions returns the mapped decisions with those of the flats, in the order of lines. It may change mapped.
func sumDecisions(mapped []Decision, all []Flat) []Decision {
	flat := map[FlatDecision]decidedTerms{}
	for i := range all {
		for _, c := range all[i].Conditions {
			terms := flat[c.FlatDecision]
			if terms == nil {
				terms = decidedTerms{}
				flat[c.FlatDecision] = terms
			}
			before := terms[c.Term]
			terms[c.Term] = [2]bool{False: before[False] || c.Decided[False], True: before[True] || c.Decided[True]}
		}
	}
	twins := map[FlatDecision]uint32{}
	for i := range mapped {
		d := &mapped[i]
		first := FlatDecision{Line: d.Start.Line(), Origin: FromMapping, Terms: uint32(d.Tally().Total)}
		name := first
		name.Twin = twins[first]
		twins[first]++
		flat[name].addTo(d)
		delete(flat, name)
	}
	for _, name := range slices.SortedFunc(maps.Keys(flat), FlatDecision.compare) {
		mapped = append(mapped, flat[name].asDecision(name))
	}
	slices.SortStableFunc(mapped, func(a, b Decision) int { return cmp.Compare(a.Start.Line(), b.Start.Line()) })
	return mapped
}

// addTo marks the conditions of a mapped decision.
func (terms decidedTerms) addTo(d *Decision) {
	var term uint32
	for i := range d.Conditions {
		if c := &d.Conditions[i]; !c.Constant {
			c.Decided = terms[term]
			term++
		}
	}
}

func (terms decidedTerms) asDecision(name FlatDecision) Decision {
	d := Decision{Place: wholeLine(name.Line), Origin: name.Origin, Masking: true}
	for _, term := range slices.Sorted(maps.Keys(terms)) {
		d.Conditions = append(d.Conditions, Condition{Place: d.Place, Pair: Pair{None, None}, Decided: terms[term]})
	}
	return d
}
