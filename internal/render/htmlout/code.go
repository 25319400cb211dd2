package htmlout

import (
	"encoding/binary"
	"math/bits"

	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/render/highlight"
	"github.com/profcov/profcov/internal/source"
)

// The style of a byte is its highlight.Kind, in the low three bits, with these flags.
const (
	uncovered byte = 8 << iota
	macroUse
)

// styledSource is a source file with a style for each byte.
type styledSource struct {
	*source.File
	styles []byte
}

// readStyled returns nil if the file cannot be read.
func readStyled(path string) *styledSource {
	text := new(source.File)
	if text.Read(path) != nil {
		return nil
	}
	return &styledSource{File: text, styles: highlight.Classify(path, text.Text, nil)}
}

// has is false for every line of a file that could not be read, which is nil.
func (s *styledSource) has(line uint32) bool { return s != nil && line > 0 && int(line) <= s.Len() }

// mark adds a style to a stretch of a line, less the blanks around it. It reports whether any text was left.
func (s *styledSource) mark(line uint32, from, to int, style byte) bool {
	text := s.Line(line)
	styles := s.styles[s.Start(line):]
	for from < to && text[from] <= ' ' {
		from++
	}
	for from < to && text[to-1] <= ' ' {
		to--
	}
	for i := from; i < to; i++ {
		styles[i] |= style
	}
	return from < to
}

// code writes the text of a line, with an element around each run of one style.
func (m *markup) code(s *styledSource, line uint32) {
	text := borrowed(s.Line(line))
	styles := s.styles[s.Start(line):]
	// The slack lets leadingEqual take the end of the line eight bytes at a time too.
	styles = styles[:min(len(styles), len(text)+8)]
	// Most runs have nothing to escape, so one search for the next such byte serves many.
	nextEscape := -1

	dst := append(*m, "<code>"...)
	for from := 0; from < len(text); {
		style := styles[from]
		to := min(len(text), from+leadingEqual(styles[from:]))
		if style != highlight.Plain {
			dst = appendOpening(dst, style)
		}
		if nextEscape < from {
			nextEscape = from + plainPrefix(text[from:])
		}
		dst = append(dst, text[from:min(to, nextEscape)]...)
		if nextEscape < to {
			dst = appendEscaped(dst, text[nextEscape:to])
		}
		if style != highlight.Plain {
			dst = append(dst, "</i>"...)
		}
		from = to
	}
	*m = append(dst, "</code>"...)
}

// appendOpening starts the element of a style. Its classes are a letter for the highlight.Kind,
// x for code that never ran, and m for the use of a macro.
func appendOpening(dst []byte, style byte) []byte {
	const kindClasses = " ktsncd"
	kind := style &^ (uncovered | macroUse)
	if style == kind {
		dst = append(dst, "<i class="...)
		return append(dst, kindClasses[kind], '>')
	}
	dst = append(dst, `<i class="`...)
	dst = append(dst, kindClasses[kind])
	if style&uncovered != 0 {
		dst = append(dst, " x"...)
	}
	if style&macroUse != 0 {
		dst = append(dst, " m"...)
	}
	return append(dst, `">`...)
}

// leadingEqual counts the bytes that equal the first. Taking eight at a time saves report --html
// 2% of its instructions on the C++ benchmark.
func leadingEqual(styles []byte) (n int) {
	for same := 0x0101010101010101 * uint64(styles[0]); n+8 <= len(styles); n += 8 {
		if differs := binary.LittleEndian.Uint64(styles[n:]) ^ same; differs != 0 {
			return n + bits.TrailingZeros64(differs)/8
		}
	}
	for n < len(styles) && styles[n] == styles[0] {
		n++
	}
	return n
}

// appendCount writes a count in at most six characters. It rounds down: 1299999 is 1.2M.
func (o *Options) appendCount(dst []byte, count uint64) []byte {
	if o.BinaryCounts {
		count = min(count, 1)
	}
	start := len(dst)
	dst = render.AppendNumber(dst, count)
	digits := len(dst) - start
	if digits <= 6 {
		return dst
	}
	point := start + (digits-1)%3 + 1
	tenths := dst[point]
	unit := " kMGTPE"[(digits-1)/3]
	return append(dst[:point], '.', tenths, unit)
}
