package lcovout

import (
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/render"
)

// genhtml 2 refuses a file in which a function or a branch seems to contradict the count of its line. True counts
// often do: the line "} else if (c) {" has run though c was never tested, and so has that of a lambda that was never
// called. This file finds lines that genhtml accepts for those. It changes no count.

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

// functionRanges returns the lines to declare for each function of a file. To genhtml, all that start on one line
// are aliases, of which any may be the one that was called. So a function whose own lines contradict it
// shares those of the nearest function that can take it.
func functionRanges(file *cover.File) []render.LineRange {
	ranges := make([]render.LineRange, 0, len(file.Functions))
	accepted := map[uint32]render.LineRange{}
	var starts, calledStarts []uint32
	for rest := file.Functions; len(rest) > 0; {
		own := render.LineRange{First: rest[0].Start.Line(), Last: rest[0].Start.Line()}
		called := false
		n := 0
		for ; n < len(rest) && rest[n].Start.Line() == own.First; n++ {
			own.Last = max(own.Last, rest[n].End.Line())
			called = called || rest[n].Count > 0
		}
		if lines, agrees := agreeingRange(file, own, called); agrees {
			own = lines
			accepted[own.First] = own
			starts = append(starts, own.First)
			if called {
				calledStarts = append(calledStarts, own.First)
			}
		}
		ranges = append(ranges, slices.Repeat([]render.LineRange{own}, n)...)
		rest = rest[n:]
	}
	for i, own := range ranges {
		hosts := starts
		if file.Functions[i].Count > 0 {
			hosts = calledStarts
		}
		if _, isAccepted := accepted[own.First]; !isAccepted && len(hosts) > 0 {
			ranges[i] = accepted[nearest(hosts, own.First)]
		}
	}
	return ranges
}

// agreeingRange returns as many of a function's lines as genhtml accepts, if there are any. The first must
// have code, and one of them must have run if and only if the function was called.
func agreeingRange(file *cover.File, own render.LineRange, called bool) (lines render.LineRange, agrees bool) {
	if _, hasCode := file.CountOf(own.First); !hasCode {
		return own, false
	}
	firstRun, hasRun := firstRunFrom(file.Lines, own)
	if hasRun && !called && firstRun > own.First {
		return render.LineRange{First: own.First, Last: firstRun - 1}, true
	}
	return own, hasRun == called
}

// withinSource returns a file without the line after its last, on which clang ends the region of a file
// that is included inside a function. genhtml 2 refuses a line that the source does not have.
func withinSource(file *render.File) *render.File {
	last := len(file.Lines) - 1
	if file.Source == nil || last < 0 || int(file.Lines[last].Number) != file.Source.Len()+1 {
		return file
	}
	coverage := *file.File
	coverage.Lines = coverage.Lines[:last]
	return &render.File{File: &coverage, Shares: file.Shares}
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
