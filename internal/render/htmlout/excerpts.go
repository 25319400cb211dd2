package htmlout

import (
	"path"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/render"
)

// excerpts are the views of a page that open on demand: one instantiation, or one use of a macro. Each has only
// numbers, and equal ones are kept once, so a page grows with what differs and not with text times instantiations.
//
//	[file, first line, last line, [line, count ...], uncovered, branch sides, macro uses]
//
// The last three lists hold stretches (line, from, to), followed by nothing, by a side and a count, and by an
// excerpt. File indexes the page's macro files; it is -1 for its own text.
type excerpts struct {
	*pages
	own       *styledSource
	excerpter cover.Excerpter
	encoded   []byte
	indexOf   map[string]int
	// macros and members have the excerpts by their keys, which saves making one again to find that it is known.
	macros, members hashtab.Index
	// scratch has the excerpts that are being encoded, the outermost first.
	scratch []byte
	// files numbers the files of macros, and texts has the lines of them that are shown.
	files map[uint32]int
	shown map[[2]uint32]bool
	texts markup
}

func (e *excerpts) reset(p *pages, own *styledSource) {
	e.pages, e.own, e.encoded, e.texts = p, own, e.encoded[:0], e.texts[:0]
	e.macros.Reset(0)
	e.indexOf, e.files, e.shown = map[string]int{}, map[uint32]int{}, map[[2]uint32]bool{}
}

func appendNumbers(dst []byte, numbers ...int) []byte {
	for _, n := range numbers {
		if last := dst[len(dst)-1]; last != '[' {
			dst = append(dst, ',')
		}
		if n < 0 {
			dst, n = append(dst, '-'), -n
		}
		dst = render.AppendNumber(dst, uint64(n))
	}
	return dst
}

func appendStretch(dst []byte, s *styledSource, line uint32, span cover.Span) []byte {
	text, from := s.Line(line), s.Offset(line, span.Start)
	before := scriptLength(text[:from])
	return appendNumbers(dst, int(line), before, before+scriptLength(text[from:max(from, s.Offset(line, span.End))]))
}

func (e *excerpts) appendQuotedCount(dst []byte, count uint64) []byte {
	return append(e.appendCount(append(dst, `,"`...), count), '"')
}

// begin encodes all of an excerpt but its macro uses, and returns where it starts in scratch.
func (e *excerpts) begin(file int, s *styledSource, x *cover.Excerpt) (start int) {
	start = len(e.scratch)
	dst := append(appendNumbers(append(e.scratch, '['), file, int(x.Start.Line()), min(int(x.End.Line()), s.Len())), ",["...)
	for _, line := range x.Lines {
		dst = e.appendQuotedCount(appendNumbers(dst, int(line.Number)), line.Count)
	}
	dst = append(dst, "],["...)
	for _, span := range x.Uncovered {
		for line := span.Start.Line(); line <= span.End.Line() && s.has(line); line++ {
			dst = appendStretch(dst, s, line, span)
		}
	}
	dst = append(dst, "],["...)
	for _, outcome := range x.Outcomes {
		if e.Branches && s.has(outcome.Start.Line()) {
			dst = e.appendQuotedCount(appendNumbers(appendStretch(dst, s, outcome.Start.Line(), outcome.Span), int(outcome.Side)), outcome.Count)
		}
	}
	e.scratch = append(dst, "],["...)
	return start
}

// end returns the number of the excerpt.
func (e *excerpts) end(start int) int {
	e.scratch = append(e.scratch, "]]"...)
	encoded := e.scratch[start:]
	index, known := e.indexOf[string(encoded)]
	if !known {
		if index = len(e.indexOf); index > 0 {
			e.encoded = append(e.encoded, ",\n"...)
		}
		e.indexOf[string(encoded)], e.encoded = index, append(e.encoded, encoded...)
	}
	e.scratch = e.scratch[:start]
	return index
}

// ofMember needs the members to be reset for each function.
func (e *excerpts) ofMember(f *cover.Function, compiled, member int) int {
	c := f.Compiled[compiled]
	key := hashtab.Mix(c.MemberKey(member), uint64(compiled))
	index, known := e.members.Get(key)
	if !known {
		index, _ = e.members.Intern(key, e.end(e.begin(-1, e.own, e.excerpter.OfMember(c, member))))
	}
	return index
}

// ofMacro returns -1 if the macro's text cannot be read.
func (e *excerpts) ofMacro(pieces []cover.Piece) int {
	var key uint64
	for _, piece := range pieces {
		key += piece.Key()
	}
	index, known := e.macros.Get(key)
	if !known {
		index, _ = e.macros.Intern(key, e.encodeMacro(pieces)+1)
	}
	return index - 1
}

func (e *excerpts) encodeMacro(pieces []cover.Piece) int {
	x := e.excerpter.Of(pieces...)
	s := e.macroFiles[x.File]()
	if !s.has(x.Start.Line()) {
		return -1
	}
	file, known := e.files[x.File]
	if !known {
		file = len(e.files)
		e.files[x.File] = file
		e.texts.printf("<b id=F%d>%s</b>", file, path.Base(e.Paths[x.File]))
	}
	if key := [2]uint32{x.File, x.Start.Line()}; !e.shown[key] || !e.shown[[2]uint32{x.File, x.End.Line()}] {
		for ; key[1] <= x.End.Line() && s.has(key[1]); key[1]++ {
			if !e.shown[key] {
				e.shown[key] = true
				e.texts.printf("<p id=F%dL%d>", file, key[1])
				e.texts.code(s, key[1])
			}
		}
	}
	start := e.begin(file, s, x)
	for _, use := range cover.UsesIn(pieces) {
		if line := use.Site.Start.Line(); s.has(line) {
			inner := e.ofMacro(use.Pieces)
			e.scratch = appendNumbers(appendStretch(e.scratch, s, line, use.Site), inner)
		}
	}
	return e.end(start)
}

// appendUses lists the macros of one line of the page.
func (e *excerpts) appendUses(dst []byte, s *styledSource, uses []cover.Use) []byte {
	for _, use := range uses {
		dst = appendNumbers(appendStretch(dst, s, max(1, use.Site.Start.Line()), use.Site), e.ofMacro(use.Pieces))
	}
	return dst
}

func (e *excerpts) appendTo(m *markup) {
	if len(e.encoded) > 0 {
		*m = append(append(*m, "<template id=texts>"...), e.texts...)
		*m = append(append(*m, "</template>\n<script type=application/json id=excerpts>["...), e.encoded...)
		m.raw("]</script>\n")
	}
}
