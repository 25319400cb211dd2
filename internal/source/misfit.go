package source

import (
	"bytes"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/profcov/profcov/internal/cover"
)

// Misfit returns a line that shows that this is not the text that was compiled, or 0.
// It is cheap enough for every file of a report: it looks only at the bytes where regions start and end,
// which a compiler puts at the edges of tokens. Compare finds more, at the cost of lexing.
func (s *File) Misfit(file *cover.File) uint32 {
	for i := range file.Functions {
		if line := s.misfitOf(&file.Functions[i]); line != 0 {
			return line
		}
	}
	if len(file.Lines) == 0 {
		return 0
	}
	// The region of a file that is included within a function ends on the line after its last.
	last := file.Lines[len(file.Lines)-1].Number
	if int(last) <= s.Len()+1 || s.borrowsLines() {
		return 0
	}
	return last
}

func (s *File) misfitOf(function *cover.Function) uint32 {
	if len(function.Compiled) == 0 {
		if line := s.flatMisfit(function.Span); line != 0 && !s.borrowsLines() {
			return line
		}
	}
	var previous []cover.Region
	for _, compiled := range function.Compiled {
		regions := compiled.Shape.In(compiled.Shape.Main)
		// A template may have thousands of instantiations, whose regions differ little.
		if len(regions) == len(previous) && len(regions) > 0 && regions[0].Span == previous[0].Span {
			continue
		}
		previous = regions
		for i := range regions {
			if regions[i].Kind != cover.Code {
				continue
			}
			line := s.regionMisfit(regions[i].Span)
			if line == 0 {
				continue
			}
			if s.isExcused(compiled.Shape) {
				break
			}
			return line
		}
	}
	return 0
}

// locate returns where in Text a position is, or false if its line is missing or too short.
func (s *File) locate(p cover.Position) (int, bool) {
	line := int(p.Line())
	if line == 0 || line > s.Len() || p.Column() == 0 {
		return 0, false
	}
	offset := int64(s.starts[line-1]) + int64(p.Column()) - 1
	if line == 1 {
		offset = max(0, offset-int64(s.hidden))
	}
	return int(offset), offset <= int64(s.starts[line])
}

// regionMisfit returns the line on which a region of code starts or ends where no token does, or 0.
func (s *File) regionMisfit(span cover.Span) uint32 {
	start, hasStart := s.locate(span.Start)
	end, hasEnd := s.locate(span.End)
	// A region without text stands beside a token. rustc widens it to one column.
	isPoint := span.End <= span.Start || s.Language == Rust && span.End == span.Start+1
	switch {
	case !hasStart:
		return span.Start.Line()
	case s.Language == Swift && hasEnd, isPoint && s.endsToken(start):
		return 0
	// Some regions are the last byte of a token: that of "= default", or of the guard of a match.
	case span.End == span.Start+1 && hasEnd && s.endsToken(end):
		return 0
	case !s.startsToken(start) && !s.endsToken(start):
		return span.Start.Line()
	case isPoint, span.End == cover.At(uint32(s.Len()+1), 1):
		return 0
	case !hasEnd, !s.endsToken(end) && !s.startsToken(end):
		return span.End.Line()
	}
	return 0
}

// isBlank reports white space, and the backslash that joins lines.
func isBlank(b byte) bool { return byteRoles[b] == space || b == '\n' }

func (s *File) splitsWord(offset int) bool {
	return offset > 0 && offset < len(s.Text) && isWord(s.Text[offset-1]) && isWord(s.Text[offset])
}

// startsToken and endsToken judge by two bytes, and so say yes to much that is within a comment or a literal.
func (s *File) startsToken(offset int) bool {
	return offset < len(s.Text) && !isBlank(s.Text[offset]) && !s.splitsWord(offset)
}

func (s *File) endsToken(offset int) bool {
	return offset > 0 && !isBlank(s.Text[offset-1]) && !s.splitsWord(offset)
}

// flatMisfit checks a function that is known from gcov or LCOV. GCC gives the columns of its name
// and of its last token. Others give only lines.
func (s *File) flatMisfit(span cover.Span) uint32 {
	if !s.isCFamily() {
		return 0
	}
	first := span.Start.Line()
	switch {
	case first == 0:
		return 0
	case int(first) > s.Len(), len(bytes.TrimSpace(s.Line(first))) == 0:
		return first
	case !hasColumns(span):
		return 0
	}
	for _, p := range [...]cover.Position{span.Start, span.End - 1} {
		if offset, exists := s.locate(p); !exists || !s.startsToken(offset) && !s.endsToken(offset+1) {
			return p.Line()
		}
	}
	return 0
}

// hasColumns reports the span of a function from GCC 9 or later. Its end is one past the start of its last token.
func hasColumns(span cover.Span) bool { return span.Start.Column() > 0 && span.End.Column() > 1 }

// isCFamily leaves out the files that only get the lexer of C for want of a better, such as a grammar.
func (s *File) isCFamily() bool { return isCUnit(s.path) || isCHeader(s.path) }

// isExcused reports a function of Rust whose positions are not meant to be those of this text.
func (s *File) isExcused(shape *cover.Shape) bool {
	if s.Language != Rust {
		return false
	}
	span := shape.Around(shape.Main)
	return s.mayBeDoctest(span) || s.hasWideCharacters(span) || s.borrowsLines()
}

var (
	lineDirective = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*(line\b|[0-9])`)
	docAttribute  = regexp.MustCompile(`\bdoc\s*=`)
)

// borrowsLines reports a text whose line numbers may be given to other text. GCC obeys #line, so that holds
// for generated C and for what it was generated from. In Rust it holds for the doctests of #[doc = ...].
func (s *File) borrowsLines() bool {
	switch {
	case s.Language == Rust:
		return docAttribute.Match(s.Text)
	case s.isCFamily():
		return lineDirective.Match(s.Text)
	}
	return s.Language == CFamily
}

// mayBeDoctest reports a span whose lines are all comments. rustdoc gives a test about the lines of its comment,
// and the columns of the program that it makes of it. That program may end two lines further down.
func (s *File) mayBeDoctest(span cover.Span) bool {
	const overhang = 2
	first := span.Start.Line()
	if first == 0 || int(first) > s.Len() {
		return false
	}
	last := uint32(min(max(int(first), int(span.End.Line())-overhang), s.Len()))
	tokens := s.Tokens()[s.TokenFrom(s.Start(first)):s.TokenFrom(s.Start(last)+len(s.Line(last))-1)]
	if slices.ContainsFunc(tokens, func(t Token) bool { return t.Kind != Comment }) {
		return false
	}
	return s.isInDocComment(first) && s.isInDocComment(last)
}

func (s *File) isInDocComment(line uint32) bool {
	at := s.TokenFrom(s.Start(line))
	if at == len(s.Tokens()) || int(s.Tokens()[at].Start) > s.Start(line)+len(s.Line(line)) {
		return false
	}
	text := s.Spelling(s.Tokens()[at])
	return hasPrefix(text, "///") || hasPrefix(text, "//!") || hasPrefix(text, "/**") || hasPrefix(text, "/*!")
}

// hasWideCharacters reports a line beyond ASCII on which a region of the span could misfit,
// since old releases of rustc count columns in characters.
func (s *File) hasWideCharacters(span cover.Span) bool {
	for line := max(1, span.Start.Line()); line <= span.End.Line() && int(line) <= s.Len(); line++ {
		code, _, _ := bytes.Cut(s.Line(line), []byte("//"))
		if utf8.RuneCount(code) != len(code) {
			return true
		}
	}
	return false
}
