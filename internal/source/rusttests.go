package source

// This file finds the Rust code that is compiled only for tests.

import (
	"slices"

	"github.com/profcov/profcov/internal/cover"
)

// testAttributes mark a function as a test. They may come after a path, as in #[tokio::test].
var testAttributes = []string{"test", "bench", "rstest", "test_case", "wasm_bindgen_test", "quickcheck", "proptest"}

// quotingMacros take code as data. A test within one is the output of code that is no test.
var quotingMacros = []string{"quote", "quote_spanned", "parse_quote", "parse_quote_spanned", "stringify"}

// RustTests returns, in order, the items that are compiled only for tests, each with its attribute.
func (s *File) RustTests() (spans []cover.Span) {
	// blocks has the open braces, since an inner attribute, #![...], applies to the block around it.
	var blocks []int
	for at := 0; at < len(s.Tokens()); at++ {
		// No other token starts with one of these bytes.
		switch s.Text[s.tokens[at].Start] {
		case '{':
			blocks = append(blocks, at)
		case '}':
			blocks = blocks[:max(0, len(blocks)-1)]
		case '!':
			if slices.Contains(quotingMacros, s.word(at-1)) && at+1 < len(s.tokens) {
				at = max(at, s.Closer(at+1))
			}
		case '#':
			isInner := s.word(at+1) == "!"
			switch {
			case isInner && s.isTestAttribute(at+2) && len(blocks) == 0:
				return []cover.Span{s.Whole()}
			case isInner && s.isTestAttribute(at+2):
				open := blocks[len(blocks)-1]
				spans = append(spans, s.tokenSpan(open, max(at, s.Closer(open))))
			case s.isTestAttribute(at + 1):
				last := s.itemEnd(at)
				spans = append(spans, s.tokenSpan(at, last))
				at = last
			}
		}
	}
	return spans
}

// Whole returns a span that holds all of the text.
func (s *File) Whole() cover.Span {
	return cover.Span{Start: cover.At(1, 0), End: s.Position(len(s.Text))}
}

// tokenSpan returns the text from one token to another, with both.
func (s *File) tokenSpan(first, last int) cover.Span {
	return cover.Span{Start: s.Position(int(s.tokens[first].Start)), End: s.Position(int(s.tokens[last].End))}
}

// isTestAttribute reports whether an index has the bracket of an attribute that keeps code to tests.
func (s *File) isTestAttribute(open int) bool {
	if s.word(open) != "[" {
		return false
	}
	name := open + 1
	for s.word(name+1) == ":" || s.word(name) == ":" {
		name++
	}
	if s.word(name) == "cfg" {
		return s.word(name+1) == "(" && s.needsTest(name+1)
	}
	return slices.Contains(testAttributes, s.word(name))
}

// needsTest reports whether the conditions in a pair of parentheses can all hold only in a test build.
func (s *File) needsTest(open int) bool {
	for at, end := open+1, s.Closer(open); at < end; at++ {
		switch word := s.word(at); {
		case word == "test" && s.word(at+1) != "=":
			return true
		case word == "(" && s.word(at-1) != "all":
			at = max(at, s.Closer(at))
		}
	}
	return false
}

// itemEnd returns the last token of the item, statement, field or match arm whose attribute starts at an index.
func (s *File) itemEnd(first int) int {
	// The head of an item may have commas, and the value of a binding braces.
	isItem, isBinding := false, false
	for at := first; at < len(s.tokens); at++ {
		switch word := s.word(at); word {
		case "fn", "impl", "struct", "enum", "trait", "type":
			isItem = isItem || s.word(at+1) != "("
		case "let":
			isBinding = isBinding || s.word(at-1) == "]"
		case "const", "static":
			isBinding = isBinding || !isItem && s.word(at+2) == ":" && s.word(at-1) != "'"
		case ";":
			return at
		case ",":
			if !isItem && !isBinding {
				return at
			}
		case ")", "]", "}":
			return at - 1
		case "(", "[", "{":
			closer := s.Closer(at)
			if closer == cover.None {
				return at
			}
			at = closer
			if word == "{" && !isBinding && !s.continuesAfterBlock(at) {
				return at
			}
		}
	}
	return first
}

// continuesAfterBlock reports a closing brace before "else", a method, or the rest of a match arm.
func (s *File) continuesAfterBlock(closer int) bool {
	next := s.nextCode(closer)
	word := s.word(next)
	isMethod := word == "." && s.word(next+1) != "."
	return word == "else" || word == "=" || isMethod
}
