package source

import (
	"sort"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/cover"
)

// Tokens returns the tokens of the text, in order. The first call after a Read lexes it,
// so a file whose tokens nobody asks for costs nothing. They last until the next Read.
func (s *File) Tokens() []Token {
	if s.isLexed {
		return s.tokens
	}
	const usualTokenSize = 6
	s.tokens = bulk.Grow(s.tokens[:0], len(s.Text)/usualTokenSize)
	lexer := NewLexer(s.Language, s.Text)
	for token, ok := lexer.Next(); ok; token, ok = lexer.Next() {
		s.tokens = append(s.tokens, token)
	}
	s.isLexed = true
	return s.tokens
}

// Spelling returns the text of a token.
func (s *File) Spelling(token Token) []byte { return s.Text[token.Start:token.End] }

// TokenFrom returns the index of the first token that ends after an offset, or the number of tokens.
func (s *File) TokenFrom(offset int) int {
	tokens := s.Tokens()
	return sort.Search(len(tokens), func(i int) bool { return int(tokens[i].End) > offset })
}

// Position returns the line and the column that a compiler gives to an offset in Text.
func (s *File) Position(offset int) cover.Position {
	line := max(1, sort.Search(s.Len(), func(i int) bool { return int(s.starts[i]) > offset }))
	column := offset - int(s.starts[line-1]) + 1
	if line == 1 {
		column += s.hidden
	}
	return cover.At(uint32(line), uint32(column))
}

// Closer returns the index of the token that closes the (, [ or { at an index, or cover.None.
// Preprocessor lines are apart from the code around them. Of the arms of an #if that starts
// after the bracket, only the first counts, since each may open the same block.
func (s *File) Closer(index int) int {
	tokens := s.Tokens()
	opening := s.Text[tokens[index].Start]
	closing := closerOf(opening)
	if closing == 0 {
		return cover.None
	}
	inMacro := tokens[index].InDirective
	var arms conditionalArms
	depth := 0
	for i := index; i < len(tokens); i++ {
		token := tokens[i]
		switch {
		case inMacro && (!token.InDirective || token.Kind == Directive):
			return cover.None
		case token.Kind == Directive:
			arms.follow(s.DirectiveName(token))
		case token.Kind != Punctuation, token.InDirective != inMacro, arms.isLater():
		case s.Text[token.Start] == opening:
			depth++
		case s.Text[token.Start] == closing && depth == 1:
			return i
		case s.Text[token.Start] == closing:
			depth--
		}
	}
	return cover.None
}

func closerOf(bracket byte) byte {
	switch bracket {
	case '(':
		return ')'
	case '[':
		return ']'
	case '{':
		return '}'
	}
	return 0
}

// DirectiveName returns "if" for the Directive token "# if".
func (s *File) DirectiveName(token Token) string {
	start := token.Start + 1
	for start < token.End && !isWord(s.Text[start]) {
		start++
	}
	return string(s.Text[start:token.End])
}

// conditionalArms follows #if, #else and #endif, to tell the text that stands in for text already seen.
type conditionalArms struct {
	// later counts the conditionals that are open since the #else at which such text began, with its own.
	later int
}

func (c *conditionalArms) isLater() bool { return c.later > 0 }

func (c *conditionalArms) follow(directive string) {
	switch directive {
	case "if", "ifdef", "ifndef":
		if c.later > 0 {
			c.later++
		}
	case "else", "elif", "elseif", "elifdef", "elifndef":
		c.later = max(c.later, 1)
	case "endif":
		c.later = max(c.later-1, 0)
	}
}
