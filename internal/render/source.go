package render

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/fileio"
)

const byteOrderMark = "\xef\xbb\xbf"

// Source is the text of a source file, in the bytes that columns count.
type Source struct {
	lines []string
	// hidden is the size of a byte-order mark that the columns of the first line include.
	hidden int
}

// NewSource splits a file into lines.
func NewSource(data []byte, path string) *Source {
	text, marked := strings.CutPrefix(string(data), byteOrderMark)
	s := &Source{lines: fileio.Lines(text)}
	// rustc removes the mark before it counts columns, and clang does not.
	if marked && !strings.HasSuffix(path, ".rs") {
		s.hidden = len(byteOrderMark)
	}
	return s
}

// Len is the number of lines.
func (s *Source) Len() int { return len(s.lines) }

// Fits reports whether the text is long enough to be the one that was compiled.
func (s *Source) Fits(file *cover.File) bool {
	return len(file.Lines) == 0 || int(file.Lines[len(file.Lines)-1].Number) <= len(s.lines)
}

// offset returns where in a line a position is, or the nearer end if it is on another line.
func (s *Source) offset(line uint32, p cover.Position) int {
	text, column := s.lines[line-1], int64(p.Column())-1
	switch {
	case p.Line() < line:
		return 0
	case p.Line() > line:
		return len(text)
	case line == 1:
		column -= int64(s.hidden)
	}
	return int(max(0, min(column, int64(len(text)))))
}

// Excerpt returns the start of a span's text, on one line.
func (s *Source) Excerpt(span cover.Span) string {
	const longest = 60
	line := span.Start.Line()
	if line == 0 || int(line) > len(s.lines) {
		return ""
	}
	text := s.lines[line-1][s.offset(line, span.Start):max(s.offset(line, span.Start), s.offset(line, span.End))]
	if utf8.RuneCountInString(text) > longest || span.End.Line() > line {
		runes := []rune(text)
		return string(runes[:min(len(runes), longest)]) + "…"
	}
	return text
}

// Line is a line of text with all that is known of it.
type Line struct {
	cover.Line
	HasCode   bool
	Text      string
	Outcomes  []cover.Outcome
	Decisions []cover.Decision
	// Uncovered has the start and end offsets of each stretch that never ran.
	Uncovered [][2]int
}

// Pieces splits the text where it changes between covered and not.
func (l *Line) Pieces() iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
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

// takeUpTo removes and returns the leading items that start on or before a line.
func takeUpTo[T any](items *[]T, number uint32, lineOf func(*T) uint32) (taken []T) {
	n := 0
	for n < len(*items) && lineOf(&(*items)[n]) <= number {
		n++
	}
	taken, *items = (*items)[:n], (*items)[n:]
	return taken
}

// ByLine pairs each line of the source with its coverage. A Line lasts until the next.
func ByLine(file *cover.File, source *Source) iter.Seq[*Line] {
	return func(yield func(*Line) bool) {
		counts, outcomes, decisions, uncovered := file.Lines, file.Outcomes, file.Decisions, file.Uncovered
		var line Line
		for i, text := range source.lines {
			number := uint32(i + 1)
			line = Line{Line: cover.Line{Number: number}, Text: text, Uncovered: line.Uncovered[:0]}
			for _, counted := range takeUpTo(&counts, number, func(l *cover.Line) uint32 { return l.Number }) {
				line.Count, line.HasCode = counted.Count, true
			}
			line.Outcomes = takeUpTo(&outcomes, number, func(o *cover.Outcome) uint32 { return o.Start.Line() })
			line.Decisions = takeUpTo(&decisions, number, func(d *cover.Decision) uint32 { return d.Start.Line() })
			takeUpTo(&uncovered, number-1, func(s *cover.Span) uint32 { return s.End.Line() })
			for at, j := 0, 0; j < len(uncovered) && uncovered[j].Start.Line() <= number; j++ {
				if from, to := max(at, source.offset(number, uncovered[j].Start)), source.offset(number, uncovered[j].End); from < to {
					line.Uncovered, at = append(line.Uncovered, [2]int{from, to}), to
				}
			}
			if !yield(&line) {
				return
			}
		}
	}
}
