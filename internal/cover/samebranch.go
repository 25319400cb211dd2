package cover

import (
	"cmp"
	"maps"
	"slices"

	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/profile"
)

// BranchSet is the branches that one piece of compiled code has on a line. Without columns, a branch is known
// only by its number in its set. That number means the same in another set only if the two have the same
// line, origin and pattern: a macro that expands to one branch more shifts all that follow.
type BranchSet struct {
	Line   uint32
	Origin Origin
	// Twin tells apart the sets of a flat that are alike in all else, such as those of two functions on a line.
	// For FromElsewhere, a set is one block of the tracefile, and Twin is its number.
	Twin uint32
	// Outcomes is in the order of branches.
	Outcomes []FlatOutcome
}

// FlatOutcome is a side of the branch that has that number in its set.
type FlatOutcome struct {
	Branch    uint32
	Side      Side
	Count     uint64
	Exception ExceptionRole
}

// Pattern is equal for the sets of one line and origin whose sides are the same things.
func (s *BranchSet) Pattern() uint64 {
	switch {
	case s.Origin == FromElsewhere || len(s.Outcomes) == 0:
		// LCOV's own rule is that equal numbers are the same side.
		return 0
	case s.Origin.IsLLVM():
		// The sides do not matter, since one instantiation may fold away what another keeps.
		return uint64(s.Outcomes[len(s.Outcomes)-1].Branch)
	}
	var pattern uint64
	for _, o := range s.Outcomes {
		pattern = hashtab.Mix(pattern, uint64(o.Branch)<<32|uint64(o.Side))
	}
	return pattern
}

// setKey is equal for the sets that add up.
type setKey struct {
	line    uint32
	origin  Origin
	pattern uint64
	twin    uint32
}

func (k setKey) compare(other setKey) int {
	return cmp.Or(cmp.Compare(k.line, other.line), cmp.Compare(k.origin, other.origin),
		cmp.Compare(k.pattern, other.pattern), cmp.Compare(k.twin, other.twin))
}

// sumOutcomes returns the mapped outcomes with those of the flats, in source order.
func sumOutcomes(mapped []Outcome, all []Flat) []Outcome {
	sets := map[setKey][]FlatOutcome{}
	total := len(mapped)
	for i := range all {
		for _, set := range all[i].Branches {
			key := setKey{line: set.Line, origin: set.Origin, pattern: set.Pattern(), twin: set.Twin}
			sets[key] = append(sets[key], set.Outcomes...)
			total += len(set.Outcomes)
		}
	}
	sums := append(make([]Outcome, 0, total), mapped...)
	sums = appendToMapped(sums, mapped, sets, FromMapping)
	sums = appendToMapped(sums, mapped, sets, FromLLVMCov)
	joinLoneBranches(sets)

	var branch uint32
	if len(mapped) > 0 {
		branch = mapped[len(mapped)-1].Branch
	}
	for number, key := range slices.SortedFunc(maps.Keys(sets), setKey.compare) {
		outcome := Outcome{Place: wholeLine(key.line), Origin: key.origin, Set: uint32(number + 1)}
		if key.origin == FromElsewhere {
			outcome.Set = key.twin
		}
		sides := sets[key]
		slices.SortFunc(sides, func(a, b FlatOutcome) int { return cmp.Compare(a.Branch, b.Branch) })
		for i, side := range sides {
			if i == 0 || side.Branch != sides[i-1].Branch {
				branch++
			}
			outcome.Branch = branch
			outcome.Exception = side.Exception
			outcome.Side = side.Side
			outcome.Count = side.Count
			sums = append(sums, outcome)
		}
	}
	return sumSides(sums)
}

// joinLoneBranches adds llvm-cov's sets to profcov's where a line has only one branch, and so no order to differ in.
func joinLoneBranches(sets map[setKey][]FlatOutcome) {
	for key, sides := range sets {
		own := setKey{line: key.line, origin: FromMapping}
		if key == (setKey{line: key.line, origin: FromLLVMCov}) && sets[own] != nil {
			sets[own] = append(sets[own], sides...)
			delete(sets, key)
		}
	}
}

// appendToMapped takes out of sets those of an origin that are known to be the mapped branches
// of a line, and appends their outcomes with the places of those branches.
func appendToMapped(dst, mapped []Outcome, sets map[setKey][]FlatOutcome, origin Origin) []Outcome {
	byLine := map[uint32][][]Outcome{}
	for branch := range Branches(mapped) {
		line := branch[0].ListedLine()
		if origin == FromLLVMCov {
			line = branch[0].Start.Line()
		}
		byLine[line] = append(byLine[line], branch)
	}
	inMacro := func(branch []Outcome) bool { return branch[0].InMacro }
	for line, branches := range byLine {
		if origin == FromLLVMCov && len(branches) > 1 && slices.ContainsFunc(branches, inMacro) {
			continue
		}
		key := setKey{line: line, origin: origin, pattern: uint64(len(branches) - 1)}
		for _, side := range sets[key] {
			outcome := branches[side.Branch][0]
			isFolded := len(branches[side.Branch]) == 1 && outcome.Side != side.Side
			if isFolded && side.Count == 0 {
				continue // llvm-cov lists a side that was folded away as never taken.
			}
			outcome.Side = side.Side
			outcome.Count = side.Count
			dst = append(dst, outcome)
		}
		delete(sets, key)
	}
	return dst
}

// sumSides sorts outcomes and adds up those of one branch and side.
func sumSides(outcomes []Outcome) []Outcome {
	slices.SortFunc(outcomes, func(a, b Outcome) int {
		return cmp.Or(cmp.Compare(a.Start.Line(), b.Start.Line()),
			cmp.Compare(a.Branch, b.Branch), cmp.Compare(a.Side, b.Side))
	})
	sums := outcomes[:0]
	for _, o := range outcomes {
		if last := len(sums) - 1; last >= 0 && sums[last].Branch == o.Branch && sums[last].Side == o.Side {
			sums[last].Count = profile.Add(sums[last].Count, o.Count)
			// A side that is the source's own in any input must count.
			sums[last].Exception = min(sums[last].Exception, o.Exception)
		} else {
			sums = append(sums, o)
		}
	}
	return sums
}
