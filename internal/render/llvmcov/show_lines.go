package llvmcov

// This file says what show has to tell about a source line; show_layout.go prints it.
//
// Segments cut a file's text into stretches: each runs from its segment to the next. A line
// thus has one stretch that comes in from above, and one more for each segment on it.
// Its annotations all follow from those stretches:
//
//   - Its count is that of cover.LineCount. The count stands out if it speaks for several
//     regions that start on the line.
//   - A stretch is red if its count is 0. A gap between statements is not code, so it is red
//     only where it carries on a red stretch of the same line.
//   - A stretch that is not red is cyan if it starts the use of the macro shown below.
//   - A stretch gets a marker with its own count if it starts a region, ends on the line, and
//     has another count than the line. Skipped text reads as 0, but gets a marker only beside
//     that of some code.
//
// For example, after three calls in which x was never true:
//
//	    4|      3|  return x ? a : b;
//	                           ^0

import (
	"iter"

	"github.com/profcov/profcov/internal/cover"
)

// line is a source line with the segments that cut it into stretches.
type line struct {
	number uint32
	text   string
	// above starts the stretch that comes in from an earlier line. It is nil outside all segments.
	above *cover.Segment
	// cuts are the segments on the line itself.
	cuts []cover.Segment
	// count is 0 for a line without code.
	count   uint64
	hasCode bool
}

// extent says which lines of its file a view has.
type extent int

const (
	wholeFile extent = iota
	// ownLines are those from the view's first segment to its last.
	ownLines
)

// linesOf pairs the lines of a file with their segments. A line lasts until the next.
func linesOf(source []string, segments []cover.Segment, which extent) iter.Seq[*line] {
	return func(yield func(*line) bool) {
		first := uint32(1)
		if which == ownLines && len(segments) > 0 {
			first = max(first, segments[0].At.Line())
		}
		var l line
		// passed counts the segments of earlier lines.
		passed := 0
		for number := first; int(number) <= len(source); number++ {
			ahead := segments[passed:]
			if which == ownLines && len(ahead) == 0 {
				return
			}
			l = line{number: number, text: source[number-1], cuts: ahead[:cover.LeadingOnLine(ahead, number)]}
			if passed > 0 && len(ahead) > 0 {
				l.above = &segments[passed-1]
			}
			if count, hasCode := cover.LineCount(l.above, l.cuts); hasCode {
				l.count = count
				l.hasCode = true
			}
			if !yield(&l) {
				return
			}
			passed += len(l.cuts)
		}
	}
}

// hasSeveralRegions reports a line whose count should stand out.
func (l *line) hasSeveralRegions() bool {
	regions := 0
	for i := range l.cuts {
		if l.cuts[i].StartsRegion() {
			regions++
		}
	}
	return regions > 1
}

// stretch is the text of a line from an offset up to the next stretch. It may be empty.
type stretch struct {
	from int
	tint color
}

// stretches colours the line. The use of a macro starts at macroColumn, unless that is 0.
func (l *line) stretches(macroColumn uint32) []stretch {
	all := make([]stretch, 1+len(l.cuts))
	if l.above != nil && neverRan(l.above) && !l.above.IsGap {
		all[0].tint = onRed
	}
	for i := range l.cuts {
		cut := &l.cuts[i]
		before, this := all[i], &all[i+1]
		// The text may have changed since it was compiled, so a column can lie outside it.
		this.from = max(before.from, min(int(cut.At.Column())-1, len(l.text)))
		if neverRan(cut) && (!cut.IsGap || before.tint == onRed) {
			this.tint = onRed
		} else if uint32(this.from+1) == macroColumn {
			this.tint = onCyan
		}
	}
	return all
}

func neverRan(s *cover.Segment) bool { return s.HasCount && s.Count == 0 }

// marked returns the segments that get a marker below the line.
func (l *line) marked() []cover.Segment {
	var marked []cover.Segment
	anyCode := false
	for i, cut := range l.cuts {
		endsOnLine := i+1 < len(l.cuts)
		if cut.IsEntry && endsOnLine && cut.Count != l.count {
			marked = append(marked, cut)
			anyCode = anyCode || cut.HasCount
		}
	}
	if !anyCode {
		return nil
	}
	return marked
}
