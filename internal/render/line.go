package render

import (
	"iter"
	"math"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/source"
)

// Line is a line of text with all that is known of it. Its slices refer to the file's
// coverage and text, and must not be changed.
type Line struct {
	cover.Line
	HasCode bool
	// Text has no line ending.
	Text []byte
	// Outcomes and Decisions are those that start on the line.
	Outcomes  []cover.Outcome
	Decisions []cover.Decision
	// Uncovered has the parts of Text that never ran, in order. None is empty and none overlap.
	Uncovered []Stretch
}

// Stretch is the part Text[From:To] of a line.
type Stretch struct{ From, To int }

// Pieces splits the text, and says of each piece whether it never ran. A piece may be empty.
func (l *Line) Pieces() iter.Seq2[[]byte, bool] {
	return func(yield func([]byte, bool) bool) {
		at := 0
		for _, stretch := range l.Uncovered {
			if !yield(l.Text[at:stretch.From], false) || !yield(l.Text[stretch.From:stretch.To], true) {
				return
			}
			at = stretch.To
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
	taken = (*items)[:n]
	*items = (*items)[n:]
	return taken
}

func lineOfCount(l *cover.Line) uint32        { return l.Number }
func lineOfOutcome(o *cover.Outcome) uint32   { return o.Start.Line() }
func lineOfDecision(d *cover.Decision) uint32 { return d.Start.Line() }
func lastLineOfSpan(s *cover.Span) uint32     { return s.End.Line() }

// ByLine pairs the lines from first to last with their coverage. It stops early at the end of
// the text. A Line lasts until the next.
func ByLine(file *cover.File, text *source.File, first, last uint32) iter.Seq[*Line] {
	return func(yield func(*Line) bool) {
		// The lists of this copy lose their heads as the lines go by.
		rest := *file
		if first > 1 {
			TakeUpTo(&rest.Lines, first-1, lineOfCount)
			TakeUpTo(&rest.Outcomes, first-1, lineOfOutcome)
			TakeUpTo(&rest.Decisions, first-1, lineOfDecision)
		}
		var line Line
		for number := max(first, 1); number <= min(last, uint32(text.Len())); number++ {
			line.Line = cover.Line{Number: number}
			line.Text = text.Line(number)
			line.HasCode = false
			for _, counted := range TakeUpTo(&rest.Lines, number, lineOfCount) {
				line.Count = counted.Count
				line.HasCode = true
			}
			line.Outcomes = TakeUpTo(&rest.Outcomes, number, lineOfOutcome)
			line.Decisions = TakeUpTo(&rest.Decisions, number, lineOfDecision)

			// A span can take many lines, so it stays until it has ended.
			TakeUpTo(&rest.Uncovered, number-1, lastLineOfSpan)
			line.Uncovered = line.Uncovered[:0]
			if line.HasCode {
				line.addUncovered(rest.Uncovered, text)
			}
			if !yield(&line) {
				return
			}
		}
	}
}

// addUncovered adds the parts of some spans, which are in order, that lie on the line.
func (l *Line) addUncovered(spans []cover.Span, text *source.File) {
	done := 0
	for _, span := range spans {
		if span.Start.Line() > l.Number {
			return
		}
		from := max(done, text.Offset(l.Number, span.Start))
		to := text.Offset(l.Number, span.End)
		if from < to {
			l.Uncovered = append(l.Uncovered, Stretch{From: from, To: to})
			done = to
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
