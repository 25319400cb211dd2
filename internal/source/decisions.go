package source

import (
	"bytes"
	"slices"

	"github.com/profcov/profcov/internal/cover"
)

// DecisionReader adds to MC/DC decisions what only their text says: which groups of conditions are negated,
// and which conditions speak of the same thing. It belongs to one goroutine.
type DecisionReader struct {
	// MacroPaths has the local path of every file that definitions refer to.
	MacroPaths []string
	Earlier    Earlier
	// macroFiles has those that were needed so far. One that cannot be read is empty.
	macroFiles map[uint32]*File
	// own is the file that has the decisions.
	own *File
}

// fewestToNegate is the size of a && !(b || c). A "!" around a whole decision is no part of it.
const fewestToNegate = 3

// mostToRead limits the conditions of a decision whose text is read, which takes quadratic time.
const mostToRead = 256

// Read corrects the decisions of a file from its text, which is nil if it is missing or has changed.
// A decision is left as it is, and marked Unsure, if it may have a negated group that cannot be located.
func (r *DecisionReader) Read(decisions []cover.Decision, text *File) {
	r.own = text
	for i := range decisions {
		d := &decisions[i]
		if !d.IsSpelled() {
			continue
		}
		if text == nil || len(d.Conditions) > mostToRead {
			d.Unsure = len(d.Conditions) >= fewestToNegate
			continue
		}
		if len(d.Conditions) >= fewestToNegate {
			d.Unsure = !r.findNegations(d)
		}
		if tally := d.Tally(); tally.Covered < tally.Total {
			r.findClaims(d)
		}
	}
}

// findNegations applies the negated groups of a decision, and reports whether it could tell them.
func (r *DecisionReader) findNegations(d *cover.Decision) bool {
	if r.mayHideNegation(d) {
		return false
	}
	var negated []int
	for c := range d.Conditions {
		isNegated := false
		for _, passage := range d.TextBefore(c) {
			text, found := r.textOf(passage)
			if !found {
				return false
			}
			isNegated = isNegated != endsNegated(text)
		}
		if isNegated {
			negated = append(negated, c)
		}
	}
	for _, c := range negated {
		d.Conditions[c].Negated = true
	}
	if len(negated) > 0 {
		d.ApplyNegations()
	}
	return true
}

// mayHideNegation reports a negated group in text whose conditions have no positions of their own:
// the arguments of a macro, or a macro that uses a system macro.
func (r *DecisionReader) mayHideNegation(d *cover.Decision) bool {
	inArgument := d.IsScattered()
	inSystemMacro := false
	for c := range d.Conditions {
		text := d.TextOf(c)
		inArgument = inArgument || sharesText(d, c)
		inSystemMacro = inSystemMacro || text.Start == text.End
	}
	if inArgument && hasNegatedGroup(r.own.withArguments(d.Span)) {
		return true
	}
	return (inArgument || inSystemMacro) && slices.ContainsFunc(d.Macros(), func(macro cover.Passage) bool {
		text, found := r.textOf(macro)
		return !found || inSystemMacro && hasNegatedGroup(words(text))
	})
}

// sharesText reports a condition that is recorded where another is, as those in one argument of a macro are.
func sharesText(d *cover.Decision, condition int) bool {
	text := d.TextOf(condition)
	for other := range d.Conditions {
		if other != condition && d.TextOf(other) == text {
			return true
		}
	}
	return false
}

// textOf returns the bytes of a passage, if its file has them.
func (r *DecisionReader) textOf(passage cover.Passage) (text []byte, found bool) {
	file := r.own
	if passage.InMacro {
		file = r.macroFile(passage.File)
	}
	from, hasStart := file.offsetOf(passage.Start)
	to, hasEnd := file.offsetOf(passage.End)
	if !hasStart || !hasEnd || to < from {
		return nil, false
	}
	return file.Text[from:to], true
}

func (r *DecisionReader) macroFile(index uint32) *File {
	if file, known := r.macroFiles[index]; known {
		return file
	}
	file := new(File)
	if int(index) >= len(r.MacroPaths) || r.Earlier.Read(file, r.MacroPaths[index]) != nil {
		file = new(File)
	}
	if r.macroFiles == nil {
		r.macroFiles = map[uint32]*File{}
	}
	r.macroFiles[index] = file
	return file
}

// offsetOf returns where a position is in Text, if the file has its line.
func (s *File) offsetOf(p cover.Position) (offset int, found bool) {
	line := p.Line()
	if line == 0 || int(line) > s.Len() {
		return 0, false
	}
	return s.Start(line) + s.Offset(line, p), true
}

// withArguments returns the words of a span that ends in the name of a macro, or before it, and of its arguments.
func (s *File) withArguments(span cover.Span) []string {
	from, hasStart := s.offsetOf(span.Start)
	to, hasEnd := s.offsetOf(span.End)
	if !hasStart || !hasEnd {
		return nil
	}
	lexer := NewLexer(CFamily, s.Text[from:])
	depth := 0
	for token, more := lexer.Next(); more; token, more = lexer.Next() {
		end := from + int(token.End)
		switch s.Text[from+int(token.Start)] {
		case '(':
			depth++
		case ')':
			depth--
		}
		if end > to && depth <= 0 && token.Kind == Punctuation {
			return words(s.Text[from:end])
		}
	}
	return words(s.Text[from:])
}

// endsNegated reports whether an odd number of "!" apply to what follows the start of an expression.
func endsNegated(text []byte) bool {
	if !bytes.ContainsRune(text, '!') && !bytes.Contains(text, []byte("not")) {
		return false
	}
	// groups says for each open parenthesis whether its contents are negated, and next for the next operand.
	groups := []bool{false}
	next := false
	for _, word := range words(text) {
		switch {
		case word == "!":
			next = !next
			continue
		case word == "(":
			groups = append(groups, next)
		case word == ")" && len(groups) > 1:
			groups = groups[:len(groups)-1]
		}
		next = groups[len(groups)-1]
	}
	return next
}

// hasNegatedGroup reports a "!" before parentheses that hold && or ||.
func hasNegatedGroup(words []string) bool {
	// negatedAt is the depth of the outermost negated group that is open, or 0.
	depth, negatedAt := 0, 0
	for i, word := range words {
		switch word {
		case "(":
			depth++
			if negatedAt == 0 && i > 0 && words[i-1] == "!" {
				negatedAt = depth
			}
		case ")":
			if depth == negatedAt {
				negatedAt = 0
			}
			depth--
		case "&&", "||":
			if negatedAt != 0 {
				return true
			}
		}
	}
	return false
}
