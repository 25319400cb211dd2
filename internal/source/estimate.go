package source

// This file estimates, from tokens, the code of the functions that no binary has.

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/profcov/profcov/internal/cover"
)

// Absent is a function that the text has and the coverage lacks.
type Absent struct {
	// Name has its scopes, and its line after an @ if that does not tell it from the others in the file.
	Name string
	// Span is from brace to brace, and Lines are those in it that have code.
	Span  cover.Span
	Lines []uint32
}

// Absent lists, in order, the functions of which a file's coverage has nothing. If the file was built,
// it passes over those that the build switched off. It returns false where Definitions does.
func (s *File) Absent(file *cover.File) (absent []Absent, isKnown bool) {
	definitions, isKnown := s.Definitions()
	if !isKnown {
		return nil, false
	}
	built := s.builtDefinitions(file, definitions)
	// An arm of #if was compiled if one of its functions was.
	liveArms := map[int]bool{0: true, s.guardArm(): true}
	names := make([]string, len(definitions))
	namesakes := map[string]int{}
	for at, d := range definitions {
		liveArms[d.arm] = liveArms[d.arm] || built[at]
		names[at] = s.qualifiedName(&d)
		namesakes[names[at]]++
	}
	disabled := s.disabledTokens()
	for at, d := range definitions {
		isConditional := !liveArms[d.arm] || s.Language == Rust && d.optional
		isSwitchedOff := len(file.Lines) > 0 && isConditional
		if built[at] || isSwitchedOff || disabled[d.open] || s.isConsteval(&d) {
			continue
		}
		name := names[at]
		if name == "" || namesakes[name] > 1 {
			name = fmt.Sprintf("%s@%d", cmp.Or(name, "function"), d.FirstLine)
		}
		body := s.tokenSpan(d.open, d.close)
		absent = append(absent, Absent{Name: name, Span: body, Lines: s.codeLines(&d, disabled)})
	}
	return absent, true
}

// builtDefinitions marks those in which the coverage has the start of a function, or a line.
func (s *File) builtDefinitions(file *cover.File, definitions []Definition) []bool {
	c := comparer{File: s, file: file, definitions: definitions}
	built := make([]bool, len(definitions))
	for at := range definitions {
		built[at] = c.hasCounts(&definitions[at])
	}
	for i := range file.Functions {
		for _, at := range c.definitionsAt(file.Functions[i].Start) {
			built[at] = true
		}
	}
	return built
}

// guardArm returns the arm of a header's include guard, or 0. A guard is the first conditional,
// if it defines the macro that it tests.
func (s *File) guardArm() int {
	for at, token := range s.tokens {
		if token.Kind != Directive {
			continue
		}
		switch name := s.DirectiveName(token); {
		case name == "ifndef", name == "if" && s.word(at+1) == "!":
			if s.definesOwnCondition(at) {
				return 1
			}
			return 0
		case name == "if", name == "ifdef":
			return 0
		}
	}
	return 0
}

// definesOwnCondition reports whether the next directive defines a macro that the one at an index names.
func (s *File) definesOwnCondition(directive int) bool {
	last := s.directiveEnd(directive)
	next := s.nextCode(last)
	if next == len(s.tokens) || s.tokens[next].Kind != Directive || s.DirectiveName(s.tokens[next]) != "define" {
		return false
	}
	macro := s.word(next + 1)
	return slices.ContainsFunc(s.tokens[directive:last+1], func(t Token) bool { return string(s.Spelling(t)) == macro })
}

// disabledTokens marks the tokens under #if 0.
func (s *File) disabledTokens() []bool {
	disabled := make([]bool, len(s.tokens))
	// depth counts the conditionals that are open since the #if 0, with itself.
	depth := 0
	for at, token := range s.tokens {
		disabled[at] = depth > 0
		if token.Kind != Directive {
			continue
		}
		switch name := s.DirectiveName(token); {
		case depth == 0 && name == "if" && s.word(at+1) == "0" && s.word(at+2) != "|":
			depth = 1
		case depth > 0 && (name == "if" || name == "ifdef" || name == "ifndef"):
			depth++
		case depth > 0 && name == "endif", depth == 1 && (name == "else" || name == "elif"):
			depth--
		}
	}
	return disabled
}

// isConsteval reports a function that only the compiler runs.
func (s *File) isConsteval(d *Definition) bool {
	head := s.tokens[d.head:d.open]
	return slices.ContainsFunc(head, func(t Token) bool { return string(s.Spelling(t)) == "consteval" })
}

// codeLines returns the lines of a body that have more than comments and directives.
func (s *File) codeLines(d *Definition, disabled []bool) (lines []uint32) {
	for at := d.open; at <= d.close; at++ {
		token := s.tokens[at]
		if token.Kind != Comment && !token.InDirective && !disabled[at] {
			lines = append(lines, s.lineOf(at))
		}
	}
	return slices.Compact(lines)
}
