package htmlout

import (
	"hash/maphash"
	"path"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/render"
)

// excerpts are the views of a page that open on demand: one instantiation, or one use of a macro.
// Each has only numbers, and equal ones are kept once, so a page grows with what differs and not
// with text times instantiations. The page's script reads each as a JSON list:
//
//	[file, first line, last line, [line, count ...], uncovered, branch sides, macro uses]
//
// The last three lists hold stretches (line, from, to), followed by nothing, by a side and a count,
// and by the number of an excerpt and 1 if some of that never ran.
// File is the number of a macro file, or ownFile.
type excerpts struct {
	*pageMaker
	sum       *cover.File
	own       *styledSource
	excerpter cover.Excerpter

	// encoded has the finished excerpts, and numberOf the number of each by the hash of its encoding.
	encoded  []byte
	numberOf hashtab.Index
	// findings has one for each number.
	findings []finding
	// unfinished has the excerpts that are being encoded, the outermost first.
	unfinished []byte
	// macros and members have the excerpts by their keys, which saves making one again to find that it is known.
	macros, members hashtab.Index

	// fileNumbers numbers the files of macros from 0, in the order of their first use on the page.
	fileNumbers map[uint32]int
	// texts has the lines of those files that excerpts show, and hasText says which they are.
	texts   markup
	hasText map[fileLine]bool
}

// finding is what the page says of an excerpt while it is closed.
type finding struct {
	// hasUncovered is set if some of a macro never ran, or of the macros in it.
	hasUncovered bool
	// missed names what an instantiation never ran though another did, or is empty.
	missed string
}

var encodingSeed = maphash.MakeSeed()

type fileLine struct{ file, line uint32 }

const (
	// ownFile stands for the text of the page itself.
	ownFile = -1
	// noExcerpt stands for a macro whose text cannot be read.
	noExcerpt = -1
)

// reset starts a page, whose coverage is sum and whose text is own.
func (e *excerpts) reset(maker *pageMaker, sum *cover.File, own *styledSource) {
	e.sum = sum
	e.findings = e.findings[:0]
	e.pageMaker = maker
	e.own = own
	e.encoded = e.encoded[:0]
	e.numberOf.Reset(0)
	e.macros.Reset(0)
	e.fileNumbers = map[uint32]int{}
	e.texts = e.texts[:0]
	e.hasText = map[fileLine]bool{}
}

// appendNumbers adds to the list that is open at the end of dst, or starts one in an empty dst.
func appendNumbers(dst []byte, numbers ...int) []byte {
	for _, n := range numbers {
		if len(dst) > 0 && dst[len(dst)-1] != '[' {
			dst = append(dst, ',')
		}
		if n < 0 {
			dst = append(dst, '-')
			n = -n
		}
		dst = render.AppendNumber(dst, uint64(n))
	}
	return dst
}

// appendStretch adds a line and the part of it that a span takes, in the script's UTF-16 units.
func appendStretch(dst []byte, s *styledSource, line uint32, span cover.Span) []byte {
	text := s.Line(line)
	from := s.Offset(line, span.Start)
	to := max(from, s.Offset(line, span.End))
	before := scriptLength(text[:from])
	return appendNumbers(dst, int(line), before, before+scriptLength(text[from:to]))
}

func (e *excerpts) appendQuotedCount(dst []byte, count uint64) []byte {
	dst = append(dst, `,"`...)
	dst = e.appendCount(dst, count)
	return append(dst, '"')
}

// begin encodes all of an excerpt but its macro uses, whose list it leaves open.
// It returns where the excerpt starts in unfinished.
func (e *excerpts) begin(file int, s *styledSource, x *cover.Excerpt) (start int) {
	start = len(e.unfinished)
	dst := append(e.unfinished, '[')
	dst = appendNumbers(dst, file, int(x.Start.Line()), min(int(x.End.Line()), s.Len()))
	dst = append(dst, ",["...)
	for _, line := range x.Lines {
		dst = appendNumbers(dst, int(line.Number))
		dst = e.appendQuotedCount(dst, line.Count)
	}
	dst = append(dst, "],["...)
	for _, span := range x.Uncovered {
		for line := span.Start.Line(); line <= span.End.Line() && s.has(line); line++ {
			dst = appendStretch(dst, s, line, span)
		}
	}
	dst = append(dst, "],["...)
	ran := len(x.Lines) > 0 && x.Lines[0].Count > 0
	for branch := range cover.Branches(x.Outcomes) {
		line := branch[0].Start.Line()
		if !e.Branches || !s.has(line) || isIdiom(branch, s, branch[0].Span, ran) {
			continue
		}
		for _, outcome := range branch {
			dst = appendStretch(dst, s, line, outcome.Span)
			dst = appendNumbers(dst, int(outcome.Side))
			dst = e.appendQuotedCount(dst, outcome.Count)
		}
	}
	e.unfinished = append(dst, "],["...)
	return start
}

// end finishes the excerpt that begin started, and returns its number or that of its equal.
func (e *excerpts) end(start int) int {
	e.unfinished = append(e.unfinished, "]]"...)
	excerpt := e.unfinished[start:]
	number, isNew := e.numberOf.Intern(maphash.Bytes(encodingSeed, excerpt), len(e.findings))
	if isNew {
		e.findings = append(e.findings, finding{})
		if number > 0 {
			e.encoded = append(e.encoded, ",\n"...)
		}
		e.encoded = append(e.encoded, excerpt...)
	}
	e.unfinished = e.unfinished[:start]
	return number
}

// startFunction must come before ofMember, whose keys hold only within one function.
func (e *excerpts) startFunction() { e.members.Reset(0) }

// ofMember returns the number of the excerpt of one instantiation.
func (e *excerpts) ofMember(f *cover.Function, compiled, member int) int {
	c := f.Compiled[compiled]
	key := hashtab.Mix(c.MemberKey(member), uint64(compiled))
	number, known := e.members.Get(key)
	if !known {
		x := e.excerpter.OfMember(c, member)
		start := e.begin(ownFile, e.own, x)
		number, _ = e.members.Intern(key, e.end(start))
		e.findings[number].missed = missedBy(x, e.sum)
	}
	return number
}

// ofMacro returns the number of the excerpt of one use of a macro, or noExcerpt.
func (e *excerpts) ofMacro(pieces []cover.Piece) int {
	var key uint64
	for _, piece := range pieces {
		key += piece.Key()
	}
	// The index holds each number plus 1, so that noExcerpt fits too.
	stored, known := e.macros.Get(key)
	if !known {
		stored, _ = e.macros.Intern(key, e.encodeMacro(pieces)+1)
	}
	return stored - 1
}

func (e *excerpts) encodeMacro(pieces []cover.Piece) int {
	x := e.excerpter.Of(pieces...)
	s := e.macroFiles[x.File]()
	if !s.has(x.Start.Line()) {
		return noExcerpt
	}
	file := e.addText(s, x)
	start := e.begin(file, s, x)
	hasUncovered := len(x.Uncovered) > 0
	// The inner macros reuse the excerpter, so x ends here.
	for _, use := range cover.UsesIn(pieces) {
		if s.has(use.Site.Start.Line()) {
			inner := e.ofMacro(use.Pieces)
			e.unfinished = e.appendUse(e.unfinished, s, use.Site, inner)
			hasUncovered = hasUncovered || e.hasUncovered(inner)
		}
	}
	number := e.end(start)
	e.findings[number].hasUncovered = hasUncovered
	return number
}

// hasUncovered takes what ofMacro returned.
func (e *excerpts) hasUncovered(macro int) bool {
	return macro != noExcerpt && e.findings[macro].hasUncovered
}

// addText puts the lines of a macro on the page, unless they are there. It returns the number of its file.
func (e *excerpts) addText(s *styledSource, x *cover.Excerpt) (file int) {
	file, known := e.fileNumbers[x.File]
	if !known {
		file = len(e.fileNumbers)
		e.fileNumbers[x.File] = file
		e.texts.printf("<b id=F%d>%s</b>", file, path.Base(e.Paths[x.File]))
	}
	first := fileLine{file: x.File, line: x.Start.Line()}
	last := fileLine{file: x.File, line: x.End.Line()}
	if e.hasText[first] && e.hasText[last] {
		return file
	}
	for at := first; at.line <= last.line && s.has(at.line); at.line++ {
		if !e.hasText[at] {
			e.hasText[at] = true
			e.texts.printf("<p id=F%dL%d>", file, at.line)
			e.texts.code(s, at.line)
		}
	}
	return file
}

// appendUse adds a macro to a list of uses.
func (e *excerpts) appendUse(dst []byte, s *styledSource, site cover.Span, macro int) []byte {
	dst = appendStretch(dst, s, max(1, site.Start.Line()), site)
	if e.hasUncovered(macro) {
		return appendNumbers(dst, macro, 1)
	}
	return appendNumbers(dst, macro, 0)
}

// appendTo ends a page with its excerpts and the texts that they need.
func (e *excerpts) appendTo(m *markup) {
	if len(e.encoded) == 0 {
		return
	}
	m.raw("<template id=texts>")
	*m = append(*m, e.texts...)
	m.raw("</template>\n<script type=application/json id=excerpts>[")
	*m = append(*m, e.encoded...)
	m.raw("]</script>\n")
}
