package htmlout

import (
	"encoding/binary"
	"math/bits"

	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/render/highlight"
	"github.com/profcov/profcov/internal/source"
)

// The style of a byte is its highlight.Kind, with these.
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
	return &styledSource{text, highlight.Classify(path, text.Text, nil)}
}

func (s *styledSource) has(line uint32) bool { return s != nil && line > 0 && int(line) <= s.Len() }

// mark adds a style to a stretch of a line, less the blanks around it. It reports whether any text was left.
func (s *styledSource) mark(line uint32, from, to int, style byte) bool {
	text, styles := s.Line(line), s.styles[s.Start(line):]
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

// code writes the text of a line.
func (m *markup) code(s *styledSource, line uint32) {
	text, styles := borrowed(s.Line(line)), s.styles[s.Start(line):]
	dst := append(*m, "<code>"...)
	// Most runs of one style have nothing to escape, and plain is where the next thing is.
	for from, to, plain := 0, 0, -1; from < len(text); from = to {
		style := styles[from]
		if to = min(len(text), from+leadingEqual(styles[from:min(len(styles), len(text)+8)])); style != highlight.Plain {
			dst = appendOpening(dst, style)
		}
		if plain < from {
			plain = from + plainPrefix(text[from:])
		}
		if dst = append(dst, text[from:min(to, plain)]...); plain < to {
			dst = appendEscaped(dst, text[plain:to])
		}
		if style != highlight.Plain {
			dst = append(dst, "</i>"...)
		}
	}
	*m = append(dst, "</code>"...)
}

func appendOpening(dst []byte, style byte) []byte {
	const classes = " ktsncd"
	if style < uncovered {
		return append(append(dst, "<i class="...), classes[style], '>')
	}
	dst = append(append(dst, `<i class="`...), classes[style%uncovered])
	if style&uncovered != 0 {
		dst = append(dst, " x"...)
	}
	if style&macroUse != 0 {
		dst = append(dst, " m"...)
	}
	return append(dst, `">`...)
}

// leadingEqual counts the bytes that equal the first, eight at a time.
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

// appendCount has at most six characters. It rounds down.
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
	whole := start + (digits-1)%3 + 1
	return append(dst[:whole], '.', dst[whole], " kMGTPE"[(digits-1)/3])
}
