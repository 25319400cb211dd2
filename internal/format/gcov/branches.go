package gcov

import (
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/profile"
)

// branchSummer makes the sets of branches of one line after another, and reuses its storage.
type branchSummer struct {
	arcs []*Arc
	// outcomes has those of one instantiation, and sets the sums of the line so far.
	outcomes []cover.FlatOutcome
	sets     []ownedSet
	// index finds one of sets.
	index map[setKey]int
	slab  bulk.Slab[cover.FlatOutcome]
}

// setKey is equal for the instantiations of one function that were compiled alike.
type setKey struct {
	pattern uint64
	// owner is the start of the function.
	owner cover.Position
}

// ownedSet is the sum of the branches that such instantiations have on a line.
type ownedSet struct {
	setKey
	outcomes []cover.FlatOutcome
}

// appendSets adds the sets of a line. Functions whose branches are alike get one Twin after another.
func (b *branchSummer) appendSets(sets []cover.BranchSet, line *Line) []cover.BranchSet {
	b.sets = b.sets[:0]
	for rest := line.Ends; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Function == rest[0].Function {
			n++
		}
		b.addInstantiation(rest[:n])
		rest = rest[n:]
	}
	slices.SortFunc(b.sets, func(x, y ownedSet) int {
		return cmp.Or(cmp.Compare(x.pattern, y.pattern), cmp.Compare(x.owner, y.owner))
	})
	for i, own := range b.sets {
		set := cover.BranchSet{Line: line.Number, Origin: cover.FromGcov, Outcomes: own.outcomes}
		if i > 0 && own.pattern == b.sets[i-1].pattern {
			set.Twin = sets[len(sets)-1].Twin + 1
		}
		sets = append(sets, set)
		delete(b.index, own.setKey)
	}
	return sets
}

// addInstantiation takes the ends that one function has on the line.
func (b *branchSummer) addInstantiation(ends []End) {
	b.findOutcomes(ends)
	if len(b.outcomes) == 0 {
		return
	}
	own := cover.BranchSet{Origin: cover.FromGcov, Outcomes: b.outcomes}
	key := setKey{pattern: own.Pattern(), owner: ends[0].Function.start()}
	at, isKnown := b.index[key]
	// The length keeps a collision of patterns from reading past a list.
	if !isKnown || len(b.sets[at].outcomes) != len(b.outcomes) {
		b.index[key] = len(b.sets)
		b.sets = append(b.sets, ownedSet{setKey: key, outcomes: b.slab.Clone(b.outcomes)})
		return
	}
	for side, outcome := range b.outcomes {
		sum := &b.sets[at].outcomes[side]
		sum.Count = profile.Add(sum.Count, outcome.Count)
		// A side that is the source's own in any instantiation must count.
		sum.Exception = min(sum.Exception, outcome.Exception)
	}
}

// findOutcomes sets b.outcomes.
func (b *branchSummer) findOutcomes(ends []End) {
	b.outcomes = b.outcomes[:0]
	var branch uint32
	for _, end := range ends {
		if !end.forks {
			continue
		}
		b.arcs = end.Function.AppendBranches(b.arcs[:0], end.Block)
		anyThrows := slices.ContainsFunc(b.arcs, func(arc *Arc) bool { return arc.throws })
		for side, arc := range b.arcs {
			b.outcomes = append(b.outcomes, cover.FlatOutcome{
				Branch:    branch,
				Side:      cover.FirstArc + cover.Side(side),
				Count:     clamp(arc.Count),
				Exception: end.roleOf(arc, anyThrows),
			})
		}
		branch++
	}
}
