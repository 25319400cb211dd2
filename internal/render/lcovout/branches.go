package lcovout

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/format/lcov"
)

// listedBranch is a branch with the numbers that it has in a record.
type listedBranch struct {
	sides       []cover.Outcome
	line, block uint32
	// movedTo is the line that it is written on in place of its own, or 0.
	movedTo uint32
}

func (b *listedBranch) reached() bool {
	return slices.ContainsFunc(b.sides, func(o cover.Outcome) bool { return o.Count > 0 })
}

// commonOrigin returns the origin of all a file's branches and decisions, and whether it has any.
// It is FromElsewhere if they have several.
func commonOrigin(file *cover.File) (common cover.Origin, found bool) {
	include := func(origin cover.Origin) {
		if found && origin != common {
			origin = cover.FromElsewhere
		}
		common = origin
		found = true
	}
	for i := range file.Outcomes {
		include(file.Outcomes[i].Origin)
	}
	for i := range file.Decisions {
		include(file.Decisions[i].Origin)
	}
	return common, found
}

// listBranches fills an empty list with the branches by line. Those of a set get consecutive blocks, and a gap divides
// one set from the next. The first block is 0 for the origin that the record's test names.
func listBranches(branches []listedBranch, file *cover.File, named cover.Origin) []listedBranch {
	hasCases := false
	for sides := range cover.Branches(file.Outcomes) {
		line := sides[0].Start.Line()
		if sides[0].SwitchLine != 0 {
			// A marker may have left out the line of the switch.
			if _, hasCode := file.CountOf(sides[0].SwitchLine); hasCode {
				line = sides[0].SwitchLine
				hasCases = true
			}
		}
		branches = append(branches, listedBranch{sides: sides, line: line})
	}
	if hasCases {
		slices.SortStableFunc(branches, func(a, b listedBranch) int {
			if a.line != b.line {
				return cmp.Compare(a.line, b.line)
			}
			return cmp.Compare(a.sides[0].Branch, b.sides[0].Branch)
		})
	}
	var before *listedBranch
	for i := range branches {
		branches[i].block = branches[i].blockAfter(before, named)
		before = &branches[i]
	}
	return branches
}

// blockAfter returns the number of a branch's block, given the branch before it or nil.
func (b *listedBranch) blockAfter(before *listedBranch, named cover.Origin) uint32 {
	own := &b.sides[0]
	isFirst := before == nil || before.line != b.line || before.sides[0].Origin != own.Origin
	switch {
	case own.Origin == cover.FromElsewhere:
		return own.Set
	case isFirst && own.Origin == named:
		return 0
	case isFirst:
		return lcov.FirstBlock(own.Origin)
	case before.sides[0].Set == own.Set:
		return before.block + 1
	}
	return ((before.block+1)/lcov.BlocksPerSet + 1) * lcov.BlocksPerSet
}

func appendBranches(dst []byte, branches []listedBranch) []byte {
	// Each moved branch needs a block that no other on its new line has.
	const firstMovedBlock = 100_000_000
	for i := range branches {
		b := &branches[i]
		reached := b.reached()
		for _, outcome := range b.sides {
			side := outcome.Side.Number()
			if b.movedTo == 0 {
				dst = AppendNumbers(dst, "BRDA:", ',', uint64(b.line), uint64(b.block), uint64(side))
			} else {
				dst = fmt.Appendf(dst, "BRDA:%d,%d,%s,", b.movedTo, firstMovedBlock+i, lcov.MovedSide(side, b.block, b.line))
			}
			dst = AppendTaken(dst, outcome.Count, reached)
		}
	}
	return dst
}
