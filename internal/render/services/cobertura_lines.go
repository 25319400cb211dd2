package services

import (
	"fmt"
	"math"
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/render"
)

// coberturaLine is a line with code, and the branches that are listed on it.
type coberturaLine struct {
	cover.Line
	branches cover.Tally
}

// isContradicted reports a line whose branches suggest the opposite of its count.
func (l *coberturaLine) isContradicted() bool {
	return l.branches.Total > 0 && (l.branches.Covered > 0) != (l.Count > 0)
}

// coberturaLines lists a file's lines in order. Jenkins and Codecov take a line with branches as covered just if
// one of them is, whatever its hits. So branches that contradict their line go to the nearest that agrees with them,
// which changes no total. The line "} else if (c) {" can run, for one, though c is never tested.
func coberturaLines(file *cover.File) []coberturaLine {
	lines := make([]coberturaLine, 0, len(file.Lines))
	for line, branches := range render.CodeLines(file) {
		lines = append(lines, coberturaLine{Line: line, branches: branches})
	}
	// Taken branches move first, since they can make room for the others.
	moveBranches(lines, true, func(l *coberturaLine) bool { return l.Count > 0 })
	moveBranches(lines, false, func(l *coberturaLine) bool { return l.Count == 0 || l.branches.Covered > 0 })
	return lines
}

// moveBranches moves the contradicting branches that were taken, or those that were not, to a line that accepts them.
// If there is no such line, they stay.
func moveBranches(lines []coberturaLine, taken bool, accepts func(*coberturaLine) bool) {
	var homes []int
	for i := range lines {
		if accepts(&lines[i]) {
			homes = append(homes, i)
		}
	}
	for i := range lines {
		line := &lines[i]
		if len(homes) == 0 || !line.isContradicted() || (line.branches.Covered > 0) != taken {
			continue
		}
		at, _ := slices.BinarySearch(homes, i)
		if at == len(homes) || at > 0 && i-homes[at-1] < homes[at]-i {
			at--
		}
		lines[homes[at]].branches.Add(line.branches)
		line.branches = cover.Tally{}
	}
}

// appendTo renders the line. Jenkins reads more hits than fit in 31 bits as none.
func (l *coberturaLine) appendTo(dst []byte) []byte {
	hits := min(l.Count, math.MaxInt32)
	dst = fmt.Appendf(dst, `<line number="%d" hits="%d" branch="%t"`, l.Number, hits, l.branches.Total > 0)
	if l.branches.Total > 0 {
		percent := l.branches.Covered * 100 / l.branches.Total
		dst = fmt.Appendf(dst, ` condition-coverage="%d%% (%s)"`, percent, render.Fraction(l.branches))
	}
	return append(dst, "/>"...)
}
