package source

import (
	"bytes"
	"slices"
	"strings"
)

// Piece is a function, or the code between two functions. Its texts are tokens in a form
// that is only good for comparing: it has no comments and no layout.
type Piece struct {
	// Head is all of the code between functions. Body is empty for that.
	Head, Body string
	// Name is that of a function without its scope, or "Suite.Name" for a test.
	// It is empty for an operator, and where a macro hides it.
	Name                string
	FirstLine, LastLine uint32
	Role                Role
	// IsRemovable is set if only the code that calls it can miss it. In C++, a template can ask whether it exists.
	IsRemovable bool
}

// Role says how a piece can come to matter to a program.
type Role uint8

// The roles.
const (
	// Declarations matter to all code that can see them.
	Declarations Role = iota
	// Leaky is a function whose body can matter without being entered: the compiler
	// may evaluate it, or it defines something for the code outside.
	Leaky
	// Ordinary is a function whose body matters only when it is entered.
	Ordinary
	// Helper is an ordinary function that only code with its name in it can reach.
	Helper
	// TestCase is an ordinary function that a test runner finds by itself.
	TestCase
)

// Pieces cuts C, C++, Objective-C or Rust into its functions and the code between them.
// A text that has no outline is one piece of declarations.
func (s *File) Pieces() (pieces []Piece) {
	definitions, isOutlined := s.Definitions()
	if !isOutlined || s.hasDirective(0, len(s.Tokens()), "line") {
		definitions = nil
	}
	var blocks rustBlocks
	next := 0
	addDeclarations := func(end int) {
		if code := s.comparable(next, end); code != "" {
			pieces = append(pieces, Piece{Head: code})
		}
	}
	for _, d := range definitions {
		addDeclarations(d.head)
		piece := Piece{
			Head: s.comparable(d.head, d.open), Body: s.comparable(d.open, d.close+1),
			Name: d.Name, FirstLine: d.FirstLine, LastLine: d.LastLine,
		}
		head := s.words(d.head, d.open)
		if s.Language == Rust {
			blocks.follow(s.words(next, d.head))
			piece.Role = roleInRust(head, s.words(d.open, d.close), &blocks)
			piece.IsRemovable = piece.Role == Helper
		} else {
			piece.Role = s.roleInC(&d, head)
			piece.Name = nameInC(&piece, head)
			piece.IsRemovable = hasEnding(s.path, ".c") && piece.Role != Leaky && !slices.ContainsFunc(head, mayBeAttribute)
		}
		pieces = append(pieces, piece)
		next = d.close + 1
	}
	addDeclarations(len(s.tokens))
	return pieces
}

// words returns the tokens between two indexes, without comments.
func (s *File) words(from, end int) (words []string) {
	for at := from; at < end; at++ {
		if s.tokens[at].Kind != Comment {
			words = append(words, s.word(at))
		}
	}
	return words
}

// comparable spells the tokens between two indexes so that the same code gives the same text, wherever it is cut.
func (s *File) comparable(from, end int) string {
	var code strings.Builder
	inExample := false
	for at := from; at < end; at++ {
		token := s.tokens[at]
		spelling := s.Spelling(token)
		if token.Kind == Comment && (s.Language != Rust || !holdsExample(spelling, &inExample)) {
			continue
		}
		if token.InDirective {
			code.WriteByte('#')
		}
		if token.Kind == Directive || at > from && s.areJoined(s.tokens[at-1], token) {
			code.WriteByte('~')
		}
		code.Write(bytes.ReplaceAll(spelling, []byte("\r\n"), []byte("\n")))
		code.WriteByte(0)
	}
	return code.String()
}

// areJoined reports tokens that would mean something else with a space between them, as in "--" and "#define F(x)".
func (s *File) areJoined(previous, token Token) bool {
	isOperator := func(t Token) bool {
		return t.Kind == Punctuation && strings.IndexByte("()[]{},;", s.Text[t.Start]) < 0
	}
	opensParameters := token.InDirective && previous.Kind == Identifier && s.Text[token.Start] == '('
	return previous.End == token.Start && (opensParameters || isOperator(previous) && isOperator(token))
}

// holdsExample reports a Rust comment that has part of an example. inExample follows the fences from comment to comment.
func holdsExample(comment []byte, inExample *bool) bool {
	hasFence := bytes.Contains(comment, []byte("```")) || bytes.Contains(comment, []byte("~~~"))
	switch {
	case hasPrefix(comment, "/**"), hasPrefix(comment, "/*!"):
		return hasFence
	case !hasPrefix(comment, "///") && !hasPrefix(comment, "//!"):
		return false
	case hasFence:
		*inExample = !*inExample
		return true
	}
	const indentedCode = "     "
	return *inExample || hasPrefix(comment[len("///"):], indentedCode)
}

// hasDirective reports a preprocessor line of some name between two indexes.
func (s *File) hasDirective(from, end int, names ...string) bool {
	return s.countDirectives(from, end, names...) > 0
}

func (s *File) countDirectives(from, end int, names ...string) (count int) {
	for _, token := range s.tokens[from:end] {
		if token.Kind == Directive && slices.Contains(names, s.DirectiveName(token)) {
			count++
		}
	}
	return count
}

func (s *File) roleInC(d *Definition, head []string) Role {
	opened := s.countDirectives(d.open, d.close, "if", "ifdef", "ifndef")
	closed := s.countDirectives(d.open, d.close, "endif")
	endsArm := opened != closed || opened == 0 && s.hasDirective(d.open, d.close, "else", "elif")
	hasDeducedType := slices.Contains(head[:max(0, slices.Index(head, "("))], "auto")
	switch {
	case endsArm, s.hasDirective(d.open, d.close, "define", "undef", "include", "pragma"),
		hasDeducedType, slices.ContainsFunc(head, makesConstant):
		return Leaky
	case len(head) == len("T(S,N)") && slices.Contains(caseMacros, head[0]):
		return TestCase
	case d.scope == "" && d.Name != "" && head[0] == "static" && !slices.ContainsFunc(head, mayBeAttribute):
		return Helper
	}
	return Ordinary
}

func nameInC(piece *Piece, head []string) string {
	switch {
	case piece.Role == TestCase:
		return head[2] + "." + head[4]
	case isMacroName(piece.Name):
		return ""
	}
	return piece.Name
}

// makesConstant knows the macros that stand for the keywords too, such as FMT_CONSTEXPR20.
func makesConstant(word string) bool {
	word = strings.ToLower(word)
	return strings.Contains(word, "constexpr") || strings.Contains(word, "consteval")
}

// mayBeAttribute reports a word that could make a function run by itself, as a constructor does.
func mayBeAttribute(word string) bool {
	return word == "[" || word[0] == '#' || word[0] == '_' || word != "FILE" && isMacroName(word)
}

// harmlessAttributes neither change what a Rust function does for its callers, nor call it.
var harmlessAttributes = []string{"allow", "cold", "doc", "expect", "inline", "must_use", "should_panic", "ignore"}

func roleInRust(head, body []string, blocks *rustBlocks) Role {
	isGlobal := func(word string) bool { return word == "impl" || word == "macro_export" || word == "no_mangle" }
	qualifiers := head[:max(0, slices.Index(head, "fn"))]
	if slices.Contains(qualifiers, "const") || slices.ContainsFunc(body, isGlobal) || blocks.isWithin("!") {
		return Leaky
	}
	role := Helper
	for i := 2; i < len(qualifiers); i++ {
		switch isAttribute := qualifiers[i-1] == "["; {
		case isAttribute && qualifiers[i] == "test" && qualifiers[i-2] == "#":
			role = TestCase
		case isAttribute && !slices.Contains(harmlessAttributes, qualifiers[i]):
			return Ordinary
		}
	}
	// A method of a trait takes the place of a default, whose callers may be in any crate.
	if blocks.isWithin("trait") || blocks.isWithin("for") {
		return Ordinary
	}
	return role
}

// rustBlocks has the words before each brace that is open, outside functions.
type rustBlocks struct {
	open [][]string
}

func (b *rustBlocks) follow(words []string) {
	start := 0
	for i, word := range words {
		switch {
		case word == "{":
			b.open = append(b.open, words[start:i])
			start = i + 1
		case word == "}" && len(b.open) > 0:
			b.open = b.open[:len(b.open)-1]
			start = i + 1
		case word == ";":
			start = i + 1
		}
	}
}

// isWithin reports a block with some word in its head. The ! of an inner attribute is not that of a macro.
func (b *rustBlocks) isWithin(wanted string) bool {
	for _, head := range b.open {
		for i, word := range head {
			if word == wanted && (i == 0 || head[i-1] != "#") {
				return true
			}
		}
	}
	return false
}
