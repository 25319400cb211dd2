package source

import (
	"path"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/cover"
)

// testAttributes mark a function as a test. They may come after a path, as in #[tokio::test].
var testAttributes = []string{"test", "bench", "rstest", "test_case", "wasm_bindgen_test", "quickcheck", "proptest"}

// RustTests returns, in order, the items that are compiled only for tests, each with its attribute.
func (s *File) RustTests() (spans []cover.Span) {
	var blocks []int
	for at := 0; at < len(s.Tokens()); at++ {
		switch s.word(at) {
		case "{":
			blocks = append(blocks, at)
		case "}":
			blocks = blocks[:max(0, len(blocks)-1)]
		case "#":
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

// isTestAttribute takes the index of what may be the bracket of an attribute.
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
			if word == "{" && !isBinding && !slices.Contains([]string{"else", "=", "."}, s.word(at+1)) {
				return at
			}
		}
	}
	return first
}

// Module is a declaration such as "mod parser;", for one of the files that it may stand for.
type Module struct {
	Path string
	// ForTests is set if the declaration is compiled only for tests.
	ForTests bool
}

// RustModules lists the modules that the text declares, and that lie in files of their own.
func (s *File) RustModules() (modules []Module) {
	tests := s.RustTests()
	folder := path.Dir(s.path)
	var inline []string
	var inlineEnds []int
	var explicit string
	for at := range s.tokens {
		switch word := s.word(at); {
		case len(inline) > 0 && at == inlineEnds[len(inline)-1]:
			inlineEnds = inlineEnds[:len(inline)-1]
			inline = inline[:len(inline)-1]
		case word == "path" && s.word(at-1) == "[" && s.word(at+1) == "=":
			explicit = strings.Trim(s.word(at+2), `"`)
		case word == "mod" && s.word(at+2) == "{":
			inline = append(inline, s.word(at+1))
			inlineEnds = append(inlineEnds, s.Closer(at+2))
			explicit = ""
		case word == "mod" && s.word(at+2) == ";":
			place := s.tokenSpan(at, at)
			forTests := slices.ContainsFunc(tests, func(test cover.Span) bool { return test.Contains(place) })
			names := []string{s.word(at+1) + ".rs", s.word(at+1) + "/mod.rs"}
			if explicit != "" {
				names = []string{explicit}
			}
			base := strings.TrimSuffix(s.path, ".rs")
			if isModuleRoot(s.path) || explicit != "" && len(inline) == 0 {
				base = folder
			}
			for _, name := range names {
				modules = append(modules, Module{Path: path.Join(base, path.Join(inline...), name), ForTests: forTests})
			}
			explicit = ""
		}
	}
	return modules
}

// isModuleRoot reports a file whose modules lie beside it, and not in a folder of its name.
func isModuleRoot(file string) bool {
	roots := []string{"mod.rs", "lib.rs", "main.rs", "build.rs"}
	return slices.Contains(roots, path.Base(file)) || path.Base(path.Dir(file)) == "bin"
}
