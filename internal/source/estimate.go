package source

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/profcov/profcov/internal/cover"
)

// Absent is a function that the text has and the coverage lacks.
type Absent struct {
	// Name has its line after an @ if the name alone does not tell it from the others in the file.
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
	c := comparer{File: s, file: file, definitions: definitions, built: make([]bool, len(definitions))}
	for i := range file.Functions {
		for _, at := range c.definitionsAt(file.Functions[i].Start) {
			c.built[at] = true
		}
	}
	liveArms := map[int]bool{0: true, s.guardArm(): true}
	namesakes := map[string]int{}
	for at, d := range definitions {
		c.built[at] = c.built[at] || c.hasCounts(&d)
		liveArms[d.arm] = liveArms[d.arm] || c.built[at]
		namesakes[d.Name]++
	}
	disabled := s.disabledTokens()
	for at, d := range definitions {
		isSwitchedOff := len(file.Lines) > 0 && (!liveArms[d.arm] || s.Language == Rust && d.optional)
		if c.built[at] || isSwitchedOff || disabled[d.open] || s.isConsteval(&d) {
			continue
		}
		function := Absent{Name: d.Name, Span: s.tokenSpan(d.open, d.close), Lines: s.codeLines(&d, disabled)}
		if d.Name == "" || namesakes[d.Name] > 1 {
			function.Name = fmt.Sprintf("%s@%d", cmp.Or(d.Name, "function"), d.FirstLine)
		}
		absent = append(absent, function)
	}
	return absent, true
}

// guardArm returns the arm of a header's include guard, or 0.
func (s *File) guardArm() int {
	for at, token := range s.tokens {
		if token.Kind == Directive && s.word(at+1) != "once" {
			if s.DirectiveName(token) == "ifndef" && s.word(at+1) == s.word(s.directiveEnd(at)+2) {
				return 1
			}
			break
		}
	}
	return 0
}

// disabledTokens marks those under #if 0.
func (s *File) disabledTokens() []bool {
	disabled := make([]bool, len(s.tokens))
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

func (s *File) isConsteval(d *Definition) bool {
	return slices.ContainsFunc(s.tokens[d.head:d.open], func(t Token) bool { return string(s.Spelling(t)) == "consteval" })
}

// codeLines returns the lines of a body that have more than comments and directives.
func (s *File) codeLines(d *Definition, disabled []bool) (lines []uint32) {
	for at := d.open; at <= d.close; at++ {
		if token := s.tokens[at]; token.Kind != Comment && !token.InDirective && !disabled[at] {
			lines = append(lines, s.lineOf(at))
		}
	}
	return slices.Compact(lines)
}
