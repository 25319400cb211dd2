package htmlout

import (
	"bytes"
	"strings"
	"unicode"

	"github.com/profcov/profcov/internal/cover"
)

// longestQuotation is far above any condition that a person wrote. Generated ones can nest, and would make a page
// grow with the square of their length.
const longestQuotation = 1000

// quotation is the text of a condition, and the name of the macro that holds it. Either may be empty.
type quotation struct{ text, macro string }

// writtenAt returns the text that holds a condition, and its span there. The file and span are those in the macro,
// and are used only for a place that is in one. The text is nil if it cannot be read.
func (p *page) writtenAt(place cover.Place, file uint32, span cover.Span) (*styledSource, cover.Span) {
	switch {
	case !place.InMacro:
		return &p.source, place.Span
	case int(file) < len(p.macroFiles):
		return p.macroFiles[file](), span
	}
	return nil, span
}

// quotationOf takes the same as writtenAt.
func (p *page) quotationOf(place cover.Place, file uint32, span cover.Span) quotation {
	s, span := p.writtenAt(place, file, span)
	q := quotation{text: s.textOf(span)}
	if place.InMacro {
		q.macro = p.source.textOf(place.Span)
	}
	return q
}

// textOf joins the lines of a span. It is empty for those of gcov and LCOV, which have no columns.
func (s *styledSource) textOf(span cover.Span) string {
	first := span.Start.Line()
	if !s.has(first) || span.Start.Column() == 0 {
		return ""
	}
	var buffer [256]byte
	text := buffer[:0]
	for line := first; line <= span.End.Line() && s.has(line); line++ {
		from := s.Offset(line, span.Start)
		to := max(from, s.Offset(line, span.End))
		part := bytes.TrimSpace(bytes.TrimSuffix(s.Line(line)[from:to], []byte(`\`)))
		if len(text) > 0 && len(part) > 0 {
			text = append(text, ' ')
		}
		text = append(text, part[:min(len(part), longestQuotation)]...)
		if len(text) >= longestQuotation {
			return strings.ToValidUTF8(string(text), "") + "…"
		}
	}
	if len(text) == 0 {
		// A condition within a system macro, such as isdigit, has no width, and stands at the macro's name.
		return leadingWord(s.Line(first)[s.Offset(first, span.Start):])
	}
	return string(text)
}

func leadingWord(text []byte) string {
	rest := bytes.TrimLeftFunc(text, func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) })
	return string(text[:len(text)-len(rest)])
}

// quote shows a noun in place of a text that is not known.
func (m *markup) quote(q quotation, noun string) {
	if q.text == "" {
		m.raw(noun)
	} else {
		m.raw("<code>")
		m.text(q.text)
		m.raw("</code>")
	}
	if q.macro != "" {
		m.raw(" <i>in ")
		m.text(q.macro)
		m.raw("</i>")
	}
}
