package policy

import (
	"bytes"
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/source"
)

// syntax is a file's code as a row of tokens, without comments. A preprocessor line is one token, so that
// no pattern matches across it. Ranges of tokens include both ends. It serves one rule on one file.
type syntax struct {
	*Subject
	cut    *Cut
	tokens []source.Token
	// partners has, for each bracket, the index of the other one. For all else it has the token's own.
	partners []int
	// outcomesOn has the indexes of the outcomes that start on each line.
	outcomesOn map[uint32][]int
}

// readSyntax returns nil, without lexing, unless the file is C, C++ or Rust and has one of the words.
func readSyntax(s *Subject, cut *Cut, words ...string) *syntax {
	isKnown := s.Text.Language == source.CFamily || s.Text.Language == source.Rust
	if !isKnown || !slices.ContainsFunc(words, func(word string) bool { return mayHaveInCode(s.Text.Text, word) }) {
		return nil
	}
	all := s.Text.Tokens()
	x := &syntax{
		Subject:    s,
		cut:        cut,
		tokens:     make([]source.Token, 0, len(all)),
		partners:   make([]int, 0, len(all)),
		outcomesOn: map[uint32][]int{},
	}
	var open []int
	for _, token := range all {
		if token.Kind == source.Comment || token.InDirective && token.Kind != source.Directive {
			continue
		}
		at := len(x.tokens)
		x.tokens = append(x.tokens, token)
		x.partners = append(x.partners, at)
		switch string(s.Text.Spelling(token)) {
		case "(", "[", "{":
			open = append(open, at)
		case ")", "]", "}":
			if last := len(open) - 1; last >= 0 {
				x.partners[at], x.partners[open[last]] = open[last], at
				open = open[:last]
			}
		}
	}
	for i := range s.Outcomes {
		line := s.Outcomes[i].Start.Line()
		x.outcomesOn[line] = append(x.outcomesOn[line], i)
	}
	return x
}

// mayHaveInCode reports a word outside the lines that start with "///" or "//!".
// Most Rust files have "assert" only there, in the examples of their documentation.
func mayHaveInCode(text []byte, word string) bool {
	for {
		before, after, isFound := bytes.Cut(text, []byte(word))
		if !isFound {
			return false
		}
		line := bytes.TrimSpace(before[bytes.LastIndexByte(before, '\n')+1:])
		if !bytes.HasPrefix(line, []byte("///")) && !bytes.HasPrefix(line, []byte("//!")) {
			return true
		}
		_, text, _ = bytes.Cut(after, []byte("\n"))
	}
}

// is reports whether there is a token at an index, with one of the spellings.
func (x *syntax) is(at int, spellings ...string) bool {
	if at < 0 || at >= len(x.tokens) {
		return false
	}
	text := x.Text.Spelling(x.tokens[at])
	for _, spelling := range spellings {
		if string(text) == spelling {
			return true
		}
	}
	return false
}

// isPair reports an operator of two characters, which is two tokens.
func (x *syntax) isPair(at int, operator string) bool {
	return x.is(at, operator[:1]) && x.is(at+1, operator[1:]) && x.tokens[at].End == x.tokens[at+1].Start
}

// opens reports one of the brackets, if it is closed.
func (x *syntax) opens(at int, brackets ...string) bool {
	return x.is(at, brackets...) && x.partners[at] > at
}

// after returns the index that follows a token, or the group that it opens.
func (x *syntax) after(at int) int { return max(at, x.partners[at]) + 1 }

func (x *syntax) line(at int) uint32 { return x.Text.Position(int(x.tokens[at].Start)).Line() }

func (x *syntax) span(first, last int) cover.Span {
	return cover.Span{Start: x.Text.Position(int(x.tokens[first].Start)), End: x.Text.Position(int(x.tokens[last].End))}
}

// fillsLines reports a range that shares its lines with no other token.
func (x *syntax) fillsLines(first, last int) bool {
	startsLine := first == 0 || x.line(first-1) < x.line(first)
	return startsLine && (last+1 == len(x.tokens) || x.line(last) < x.line(last+1))
}

// operands splits a range at an operator of two characters, outside brackets.
func (x *syntax) operands(first, last int, operator string) (ranges [][2]int) {
	for at := first; at < last; at = x.after(at) {
		if x.isPair(at, operator) {
			ranges = append(ranges, [2]int{first, at - 1})
			first = at + 2
		}
	}
	return append(ranges, [2]int{first, last})
}

// cutResult marks the sides that settle a condition as true or as false. It also marks
// its MC/DC decision, since every independence pair needs both results.
func (x *syntax) cutResult(first, last int, result cover.Side) {
	if first > last {
		return
	}
	span := x.span(first, last)
	for i := range x.Decisions {
		if x.Decisions[i].Span == span {
			x.cut.Decision(i)
		}
	}
	isLeaf := false
	for _, i := range x.outcomesOn[span.Start.Line()] {
		if outcome := &x.Outcomes[i]; outcome.Span == span && !outcome.InMacro {
			isLeaf = true
			if outcome.Side == result {
				x.cut.Outcome(i)
			}
		}
	}
	if !isLeaf {
		x.cutResultOfParts(first, last, result)
	}
}

func (x *syntax) cutResultOfParts(first, last int, result cover.Side) {
	for at := first; at <= last; at = x.after(at) {
		if x.is(at, "?", ",", ";") {
			return
		}
	}
	// The operators are in order of precedence, and indexed by the value that cuts each short.
	for shortCut, operator := range [...]string{cover.SideTrue: "||", cover.SideFalse: "&&"} {
		operands := x.operands(first, last, operator)
		if len(operands) == 1 {
			continue
		}
		if result != cover.Side(shortCut) {
			operands = operands[len(operands)-1:]
		}
		for _, operand := range operands {
			x.cutResult(operand[0], operand[1], result)
		}
		return
	}
	switch {
	case x.opens(first, "(") && x.partners[first] == last:
		x.cutResult(first+1, last-1, result)
	case x.is(first, "!") && x.opens(first+1, "(") && x.partners[first+1] == last:
		x.cutResult(first+1, last, result^1)
	}
}
