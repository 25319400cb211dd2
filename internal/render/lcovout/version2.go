package lcovout

import (
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/render"
)

// genhtml 2 refuses a file in which a function or a branch seems to contradict the count of its line. True counts
// often do: the line "} else if (c) {" has run though c was never tested, and so has that of a lambda that was never
// called. This file finds lines that genhtml accepts for those. It changes no count, and so no total.

// moveContradicted sets movedTo for the branches of each line that ran though none of them was reached,
// and for those that were reached though their line did not run.
func moveContradicted(branches []listedBranch, lines []cover.Line) {
	ran := map[uint32]bool{}
	var ranLines []uint32
	for _, line := range lines {
		ran[line.Number] = line.Count > 0
		if line.Count > 0 {
			ranLines = append(ranLines, line.Number)
		}
	}
	hasReached := map[uint32]bool{}
	for i := range branches {
		if b := &branches[i]; b.reached() {
			if !ran[b.line] {
				b.movedTo = nearest(ranLines, b.line)
			}
			hasReached[cmp.Or(b.movedTo, b.line)] = true
		}
	}
	var takeUnreached []uint32
	for _, line := range lines {
		if line.Count == 0 || hasReached[line.Number] {
			takeUnreached = append(takeUnreached, line.Number)
		}
	}
	for i := range branches {
		if b := &branches[i]; !b.reached() {
			if line := nearest(takeUnreached, b.line); line != b.line {
				b.movedTo = line
			}
		}
	}
}

// nearest returns the number in a sorted list that is closest to line, or 0 if the list is empty.
func nearest(sorted []uint32, line uint32) uint32 {
	at, _ := slices.BinarySearch(sorted, line)
	switch {
	case len(sorted) == 0:
		return 0
	case at == len(sorted) || (at > 0 && line-sorted[at-1] < sorted[at]-line):
		return sorted[at-1]
	}
	return sorted[at]
}

// functionRanges returns the lines to declare for each function of a file.
// To genhtml, all that start on one line are one function, so they get one range.
func functionRanges(file *cover.File) []render.LineRange {
	taken := map[uint32]bool{}
	for i := range file.Functions {
		taken[file.Functions[i].Start.Line()] = true
	}
	ranges := make([]render.LineRange, 0, len(file.Functions))
	for rest := file.Functions; len(rest) > 0; {
		own := render.LineRange{First: rest[0].Start.Line(), Last: rest[0].Start.Line()}
		called := false
		n := 0
		for ; n < len(rest) && rest[n].Start.Line() == own.First; n++ {
			own.Last = max(own.Last, rest[n].End.Line())
			called = called || rest[n].Count > 0
		}
		lines := agreeingRange(file, own, called, taken)
		taken[lines.First] = true
		ranges = append(ranges, slices.Repeat([]render.LineRange{lines}, n)...)
		rest = rest[n:]
	}
	return ranges
}

// agreeingRange returns lines of which one ran if and only if a function was called: as many of its own as
// it can have, or else one nearby that is not taken by another function.
func agreeingRange(file *cover.File, own render.LineRange, called bool, taken map[uint32]bool) render.LineRange {
	if len(file.Lines) == 0 {
		return own
	}
	lastWithCode := file.Lines[len(file.Lines)-1].Number
	firstRun, hasRun := firstRunFrom(file.Lines, own)
	switch {
	case own.First > lastWithCode:
	case hasRun == called:
		return own
	case hasRun && firstRun > own.First:
		return render.LineRange{First: own.First, Last: firstRun - 1}
	}
	const farthest = 10_000
	for distance := uint32(1); distance <= farthest; distance++ {
		for _, line := range [2]uint32{own.First + distance, own.First - distance} {
			count, _ := file.CountOf(line)
			if line > 0 && line <= lastWithCode && !taken[line] && (count > 0) == called {
				return render.LineRange{First: line, Last: line}
			}
		}
	}
	return own
}

// firstRunFrom returns the first line of a range that ran, if there is one.
func firstRunFrom(lines []cover.Line, within render.LineRange) (uint32, bool) {
	compare := func(l cover.Line, number uint32) int { return cmp.Compare(l.Number, number) }
	at, _ := slices.BinarySearchFunc(lines, within.First, compare)
	for ; at < len(lines) && lines[at].Number <= within.Last; at++ {
		if lines[at].Count > 0 {
			return lines[at].Number, true
		}
	}
	return 0, false
}
