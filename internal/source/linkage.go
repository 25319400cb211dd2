package source

// This file finds the ways in which one source file reaches into others.

import (
	"bytes"
	"path"
	"slices"
	"strings"
)

// IsUnit reports, by the ending of its path, a file of the C family that is compiled by itself.
func IsUnit(file string) bool { return isCUnit(file) }

// HasPieces reports, by the ending of its path, a file of C, C++, Objective-C or Rust.
func HasPieces(file string) bool { return isCUnit(file) || isCHeader(file) || LanguageOf(file) == Rust }

// AnyFile stands among the Includes for one that a macro names.
const AnyFile = "*"

// Includes lists the files of all #include lines, without their folders and in lower case.
func (s *File) Includes() (names []string) {
	for _, token := range s.Tokens() {
		if token.Kind != Directive || !slices.Contains(includeDirectives, s.DirectiveName(token)) {
			continue
		}
		line, _, _ := bytes.Cut(s.Text[token.End:], []byte("\n"))
		operand := strings.TrimSpace(string(line))
		name := AnyFile
		if strings.IndexAny(operand, `"<`) == 0 {
			operand, _, _ = strings.Cut(strings.ReplaceAll(operand[1:], ">", `"`), `"`)
			name = IncludeName(operand)
		}
		names = append(names, name)
	}
	return names
}

var includeDirectives = []string{"include", "include_next", "import"}

// IncludeName returns what Includes would call a file.
func IncludeName(file string) string {
	return strings.ToLower(path.Base(strings.ReplaceAll(file, `\`, "/")))
}

// Embeds reports whether the text takes in the bytes of a file, by include_str!, include_bytes! or #embed.
func (s *File) Embeds(file string) bool {
	name := []byte(path.Base(file) + `"`)
	hasWord := func(word string) bool { return bytes.Contains(s.Text, []byte(word)) }
	return slices.ContainsFunc([]string{"include_str!", "include_bytes!", "#embed"}, hasWord) &&
		bytes.Contains(s.Text, name)
}

// Mentions reports whether the code has an identifier.
func (s *File) Mentions(name string) bool {
	isName := func(token Token) bool { return string(s.Spelling(token)) == name }
	return bytes.Contains(s.Text, []byte(name)) && slices.ContainsFunc(s.Tokens(), isName)
}

// SharesData reports a text of the C family whose values may reach other units without any of its functions
// being entered: it defines a variable that is not static, or one that runs a constructor. In doubt it says yes.
func (s *File) SharesData() bool {
	definitions, isOutlined := s.Definitions()
	if !isOutlined {
		return true
	}
	endOfFunction := map[int]int{}
	for _, d := range definitions {
		endOfFunction[d.open] = d.close
	}
	// A pair of brackets is in the declaration as its opening one.
	var declaration []int
	for at := 0; at < len(s.tokens); at++ {
		switch word := s.word(at); {
		case s.tokens[at].InDirective, s.tokens[at].Kind == Comment:
		case endOfFunction[at] > 0:
			at = endOfFunction[at]
			declaration = nil
		case word == ";" && s.isSharedData(declaration):
			return true
		case word == ";", word == "}", word == "{" && s.opensNamespace(declaration):
			declaration = nil
		default:
			declaration = append(declaration, at)
			if s.tokens[at].Kind == Punctuation {
				at = max(at, s.Closer(at))
			}
		}
	}
	return s.isSharedData(declaration)
}

// find returns where in a declaration the first of some words is, or -1.
func (s *File) find(declaration []int, words ...string) int {
	return slices.IndexFunc(declaration, func(at int) bool { return slices.Contains(words, s.word(at)) })
}

func (s *File) opensNamespace(head []int) bool {
	return s.find(head, "namespace") >= 0 || len(head) > 0 && s.tokens[head[len(head)-1]].Kind == String
}

func (s *File) isSharedData(declaration []int) bool {
	has := func(words ...string) bool { return s.find(declaration, words...) >= 0 }
	if len(declaration) < 2 || has("typedef", "using", "static_assert", "_Static_assert", "operator", "namespace") {
		return false
	}
	last := declaration[len(declaration)-1]
	equals := s.find(declaration, "=")
	isConstructed := s.word(last) == "(" && s.holdsArguments(last) || s.word(last) == "{" && !has(classWords...)
	switch {
	case len(declaration) == 2 && s.word(last) == "(":
		// Only a macro is called outside functions, and it may define anything.
		return true
	case has("template") && has(classWords...) && s.word(last) == "{":
		return false
	case has("constexpr") && !has("extern"):
		return false
	case has("static") && equals >= 0:
		return !hasEnding(s.path, ".c") && s.hasCall(declaration[equals], last)
	case has("static"):
		return isConstructed
	}
	return equals >= 0 || isConstructed || s.word(last) == "[" && !has("extern")
}

// hasCall reports a name before a parenthesis, from one index through the brackets at another.
func (s *File) hasCall(from, last int) bool {
	for at := from; at <= max(last, s.Closer(last)); at++ {
		if s.tokens[at].Kind == Identifier && s.word(at+1) == "(" && s.word(at) != "sizeof" {
			return true
		}
	}
	return false
}

// holdsArguments tells the parentheses of "Limit limit(10)" from those of a function's declaration.
func (s *File) holdsArguments(open int) bool {
	if slices.Contains(notNames, s.word(open-1)) {
		return false
	}
	for at := open; at < s.Closer(open); at++ {
		if s.word(at) != "(" && s.word(at) != "," {
			continue
		}
		next := s.word(at + 1)
		isAlone := s.word(at+2) == "," || s.word(at+2) == ")"
		isConstant := isMacroName(next) || len(next) > 1 && next[0] == 'k' && next[1] <= 'Z'
		if kind := s.tokens[at+1].Kind; kind == Number || kind == String || kind == Character || isAlone && isConstant {
			return true
		}
	}
	return false
}
