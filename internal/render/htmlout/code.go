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
	// hidesUncovered comes with macroUse, if a part of the macro never ran.
	hidesUncovered

	kindMask = uncovered - 1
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

	dst := *m
	for from := 0; from < len(text); {
		style := styles[from]
		to := min(len(text), from+leadingEqual(styles[from:]))
		if style != highlight.Plain {
			dst = append(dst, openings[style]...)
		}
		if nextEscape < from {
			nextEscape = from + plainPrefix(text[from:])
		}
		dst = append(dst, text[from:min(to, nextEscape)]...)
		if nextEscape < to {
			dst = appendEscaped(dst, text[nextEscape:to])
		}
		if style != highlight.Plain {
			dst = append(dst, closings[style&kindMask]...)
		}
		from = to
	}
	*m = dst
}

// kindTags has an element for each kind of token. A class would make a large report a fifth larger.
var kindTags = [highlight.Kinds]string{
	highlight.Plain:     "span",
	highlight.Keyword:   "b",
	highlight.Type:      "u",
	highlight.String:    "q",
	highlight.Number:    "i",
	highlight.Comment:   "em",
	highlight.Directive: "dfn",
}

// openings has the tag that starts each style, and closings the one that ends each kind.
var openings, closings = styleTags()

// styleTags gives the flags of a style as classes: x for code that never ran, m for the use of a macro,
// and w for one that hides such code.
func styleTags() (openings [2 * hidesUncovered]string, closings [highlight.Kinds]string) {
	for kind, tag := range kindTags {
		closings[kind] = "</" + tag + ">"
		openings[kind] = "<" + tag + ">"
		for flags, classes := range map[byte]string{
			uncovered:                             "x",
			macroUse:                              "m",
			macroUse | uncovered:                  `"x m"`,
			macroUse | hidesUncovered:             `"m w"`,
			macroUse | hidesUncovered | uncovered: `"x m"`,
		} {
			openings[byte(kind)|flags] = "<" + tag + " class=" + classes + ">"
		}
	}
	return openings, closings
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

func (o *Options) shownCount(count uint64) uint64 {
	if o.BinaryCounts {
		return min(count, 1)
	}
	return count
}

// isShortened reports a count of which appendCount drops digits.
func (o *Options) isShortened(count uint64) bool { return count >= 1e6 && !o.BinaryCounts }

// appendCount writes a count in at most six characters. It rounds down: 1299999 is 1.2M.
func (o *Options) appendCount(dst []byte, count uint64) []byte {
	start := len(dst)
	dst = render.AppendNumber(dst, o.shownCount(count))
	digits := len(dst) - start
	if digits <= 6 {
		return dst
	}
	point := start + (digits-1)%3 + 1
	tenths := dst[point]
	unit := " kMGTPE"[(digits-1)/3]
	return append(dst[:point], '.', tenths, unit)
}
