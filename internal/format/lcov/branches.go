package lcov

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/profcov/profcov/internal/cover"
)

// branchList gathers the branches of a record.
type branchList struct {
	sides []side
	// named numbers the sides of a block that are named by an expression, in the order of their appearance.
	named map[blockID]map[string]uint32
	// unnumbered counts the BA records of each line.
	unnumbered map[uint32]uint32
}

type blockID struct{ line, block uint32 }

// side is one way out of a block.
type side struct {
	blockID
	number uint32
	count  uint64
}

func newBranchList() branchList {
	return branchList{named: map[blockID]map[string]uint32{}, unnumbered: map[uint32]uint32{}}
}

// addCounted takes a BRDA. Its third field may be an expression with commas, so the count is found from the end.
func (l *branchList) addCounted(f *fields) {
	line := f.number()
	blockText := f.text()
	if strings.Contains(blockText, "U") {
		return // Marked as unreachable, which lcov leaves out too.
	}
	// GCC 4 calls some blocks 4294967295.
	block, err := strconv.ParseUint(strings.TrimLeft(blockText, "ef"), 10, 32)
	comma := strings.LastIndexByte(f.rest, ',')
	f.require(err == nil && comma >= 0)
	if f.bad {
		return
	}
	s := l.identify(blockID{line: line, block: uint32(block)}, f.rest[:comma])
	s.count = f.count(f.rest[comma+1:])
	l.sides = append(l.sides, s)
}

// addTaken takes a BA, which has no count: 0 is not reached, 1 is not taken, and 2 is taken.
func (l *branchList) addTaken(f *fields) {
	const taken = 2
	line := f.number()
	state := f.number()
	f.require(state <= taken)
	s := side{blockID: blockID{line: line}, number: l.unnumbered[line]}
	if state == taken {
		s.count = 1
	}
	l.sides = append(l.sides, s)
	l.unnumbered[line]++
}

// identify returns the side that a number or an expression stands for.
func (l *branchList) identify(id blockID, text string) side {
	if number, err := strconv.ParseUint(text, 10, 31); err == nil {
		return side{blockID: id, number: uint32(number)}
	}
	var moved side
	if _, err := fmt.Sscanf(text, movedSideFormat, &moved.number, &moved.block, &moved.line); err == nil {
		return moved
	}
	numbers := l.named[id]
	if numbers == nil {
		numbers = map[string]uint32{}
		l.named[id] = numbers
	}
	if _, known := numbers[text]; !known {
		numbers[text] = uint32(len(numbers))
	}
	return side{blockID: id, number: numbers[text]}
}

// hasPairs reports llvm-cov's numbering, in which the second block of a line has the sides 2 and 3.
func (l *branchList) hasPairs() bool {
	return !slices.ContainsFunc(l.sides, func(s side) bool { return s.number/2 != s.block })
}

// finish returns the sets of the record. Their origin is usual, unless their numbers show another.
func (l *branchList) finish(usual cover.Origin) []cover.BranchSet {
	if l.hasPairs() {
		for i := range l.sides {
			l.sides[i].number %= 2
		}
	}
	slices.SortFunc(l.sides, func(a, b side) int {
		return cmp.Or(cmp.Compare(a.line, b.line), cmp.Compare(a.block, b.block), cmp.Compare(a.number, b.number))
	})
	var sets []cover.BranchSet
	outcomes := make([]cover.FlatOutcome, len(l.sides))
	first := 0
	for i, s := range l.sides {
		origin, block := splitBlock(s.block, usual)
		if i == 0 || !s.continuesSet(l.sides[i-1], origin) {
			first = i
			sets = append(sets, cover.BranchSet{Line: s.line, Origin: origin, Twin: block})
		}
		outcomes[i] = cover.FlatOutcome{Branch: s.block - l.sides[first].block, Side: s.meaning(origin), Count: s.count}
		sets[len(sets)-1].Outcomes = outcomes[first : i+1 : i+1]
	}
	numberTwins(sets)
	return sets
}

// continuesSet reports whether a side is in the set of the side before it.
// The blocks of a known origin are, as long as their numbers leave no gap.
func (s side) continuesSet(before side, origin cover.Origin) bool {
	next := blockID{line: before.line, block: before.block + 1}
	return s.blockID == before.blockID || (origin != cover.FromElsewhere && s.blockID == next)
}

func (s side) meaning(origin cover.Origin) cover.Side {
	if origin.IsLLVM() && cover.Side(s.number) < cover.FirstArc {
		return cover.Side(s.number)
	}
	return cover.FirstArc + cover.Side(s.number)
}

// numberTwins counts the sets of a known origin that are alike.
func numberTwins(sets []cover.BranchSet) {
	type likeness struct {
		line    uint32
		origin  cover.Origin
		pattern uint64
	}
	seen := map[likeness]uint32{}
	for i := range sets {
		if set := &sets[i]; set.Origin != cover.FromElsewhere {
			key := likeness{line: set.Line, origin: set.Origin, pattern: set.Pattern()}
			set.Twin = seen[key]
			seen[key]++
		}
	}
}
