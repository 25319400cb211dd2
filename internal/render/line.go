package render

import (
	"iter"
	"math"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/source"
)

// Line is a line of text with all that is known of it.
type Line struct {
	cover.Line
	HasCode   bool
	Text      []byte
	Outcomes  []cover.Outcome
	Decisions []cover.Decision
	// Uncovered has the start and end offsets of each stretch that never ran.
	Uncovered [][2]int
}

// Pieces splits the text where it changes between covered and not.
func (l *Line) Pieces() iter.Seq2[[]byte, bool] {
	return func(yield func([]byte, bool) bool) {
		at := 0
		for _, stretch := range l.Uncovered {
			if !yield(l.Text[at:stretch[0]], false) || !yield(l.Text[stretch[0]:stretch[1]], true) {
				return
			}
			at = stretch[1]
		}
		yield(l.Text[at:], false)
	}
}

// TakeUpTo removes and returns the leading items that start on or before a line.
func TakeUpTo[T any](items *[]T, number uint32, lineOf func(*T) uint32) (taken []T) {
	n := 0
	for n < len(*items) && lineOf(&(*items)[n]) <= number {
		n++
	}
	taken, *items = (*items)[:n], (*items)[n:]
	return taken
}

func lineOfOutcome(o *cover.Outcome) uint32 { return o.Start.Line() }

// ByLine pairs some lines of the source with their coverage. A Line lasts until the next.
func ByLine(file *cover.File, text *source.File, first, last uint32) iter.Seq[*Line] {
	return func(yield func(*Line) bool) {
		counts, outcomes, decisions, uncovered := file.Lines, file.Outcomes, file.Decisions, file.Uncovered
		var line Line
		for number := max(first, 1); number <= min(last, uint32(text.Len())); number++ {
			line.Line, line.HasCode, line.Text, line.Uncovered = cover.Line{Number: number}, false, text.Line(number), line.Uncovered[:0]
			for _, counted := range TakeUpTo(&counts, number, func(l *cover.Line) uint32 { return l.Number }) {
				line.Count, line.HasCode = counted.Count, true
			}
			line.Outcomes = TakeUpTo(&outcomes, number, lineOfOutcome)
			line.Decisions = TakeUpTo(&decisions, number, func(d *cover.Decision) uint32 { return d.Start.Line() })
			TakeUpTo(&uncovered, number-1, func(s *cover.Span) uint32 { return s.End.Line() })
			for at, j := 0, 0; line.HasCode && j < len(uncovered) && uncovered[j].Start.Line() <= number; j++ {
				if from, to := max(at, text.Offset(number, uncovered[j].Start)), text.Offset(number, uncovered[j].End); from < to {
					line.Uncovered, at = append(line.Uncovered, [2]int{from, to}), to
				}
			}
			if !yield(&line) {
				return
			}
		}
	}
}

// CodeLines gives each line with code its branches, for formats that have them nowhere else.
// A branch on a line without code goes to the next that has some, so that the totals hold.
func CodeLines(file *cover.File) iter.Seq2[cover.Line, cover.Tally] {
	return func(yield func(cover.Line, cover.Tally) bool) {
		outcomes := file.Outcomes
		for i, line := range file.Lines {
			limit := line.Number
			if i == len(file.Lines)-1 {
				limit = math.MaxUint32
			}
			if !yield(line, cover.TallyOf(TakeUpTo(&outcomes, limit, lineOfOutcome))) {
				return
			}
		}
	}
}
