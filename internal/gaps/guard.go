package gaps

import (
	"fmt"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/source"
)

// Guard is the condition that kept code from running.
type Guard struct {
	Text string `json:"text"`
	// Was is "false" or "true", or "not chosen" for a case or an arm of a match.
	Was string `json:"was"`
	// Count is how often it was evaluated.
	Count uint64 `json:"count"`
}

const (
	wasFalse     = "false"
	wasTrue      = "true"
	wasNotChosen = "not chosen"
)

func (g *Guard) describe() string {
	switch {
	case g.Count == 1:
		return fmt.Sprintf("`%s` was %s the only time", g.Text, g.Was)
	case g.Was == wasNotChosen:
		return fmt.Sprintf("`%s` was chosen none of %d times", g.Text, g.Count)
	}
	return fmt.Sprintf("`%s` was %s all %d times", g.Text, g.Was, g.Count)
}

// guardOf reads the tokens before a stretch to find what governs it. It returns nil where they
// do not show that, and for a condition that never ran: a guess would send the reader the wrong way.
func (f *finder) guardOf(stretch cover.Span) *Guard {
	line := stretch.Start.Line()
	if line == 0 || int(line) > f.Source.Len() {
		return nil
	}
	t := tokens{File: f.Source, all: f.Source.Tokens()}
	first := t.TokenFrom(t.Start(line) + t.Offset(line, stretch.Start))
	if t.Language == source.Rust {
		// rustc puts the region of an else that is not written at the closing brace.
		if t.word(first) == "}" {
			return f.conditionGuard(t, t.ifEndingAt(first), wasTrue)
		}
		first = f.widenToBlock(t, first)
	}
	if t.word(first) == "else" {
		first = t.next(first)
	}
	before := t.previous(first)
	if t.word(before) == "{" {
		before = t.previous(before)
	}
	switch word := t.word(before); {
	case t.Language != source.Rust && (t.word(first) == "case" || t.word(first) == "default"):
		return f.caseGuard(t, first)
	case word == "else":
		return f.conditionGuard(t, t.ifEndingAt(t.previous(before)), wasTrue)
	case t.Language == source.Rust && word == ">" && t.word(before-1) == "=":
		return f.armGuard(t, before-1)
	case word == "&" || word == "|" || word == "?":
		return f.operandGuard(t, before)
	case t.word(t.previous(first)) == "}" || t.word(t.previous(first)) == ";":
		return f.exitGuard(t, t.ifEndingAt(t.previous(first)))
	}
	return f.conditionGuard(t, t.keywordBefore(before), wasFalse)
}

// widenToBlock returns the start of the block around a token, if nothing
// ran before it there. rustc gives no region to words such as "return" and "let".
func (f *finder) widenToBlock(t tokens, first int) int {
	brace := t.enclosingBrace(first)
	if brace == cover.None || t.word(first) == "{" || t.word(t.keywordBefore(t.previous(brace))) == "match" {
		return first
	}
	from, to := t.positionOf(brace), t.positionOf(first)
	ranBefore := func(r cover.CodeRegion) bool { return r.Count > 0 && r.End > from && r.Start < to }
	if slices.ContainsFunc(f.Regions, ranBefore) {
		return first
	}
	return t.next(brace)
}

// conditionGuard describes the condition of an if, while or for, given the index of that word.
func (f *finder) conditionGuard(t tokens, keyword int, was string) *Guard {
	first, last := t.conditionOf(keyword)
	if first == cover.None {
		return nil
	}
	return newGuard(t.quote(first, last), was, f.countAt(t.positionOf(first)))
}

func newGuard(text, was string, count uint64) *Guard {
	if count == 0 || text == "" {
		return nil
	}
	return &Guard{Text: text, Was: was, Count: count}
}

// exitGuard is for the code after an if whose body always ran, and left.
func (f *finder) exitGuard(t tokens, keyword int) *Guard {
	guard := f.conditionGuard(t, keyword, wasTrue)
	if guard == nil {
		return nil
	}
	body := t.bodyOf(keyword)
	if t.word(body) == "{" {
		body = t.next(body)
	}
	// Without regions, a body on the line of its if has no count of its own.
	sharesLine := len(f.Regions) == 0 && t.positionOf(body).Line() == t.positionOf(keyword).Line()
	if sharesLine || f.countAt(t.positionOf(body)) != guard.Count {
		return nil
	}
	return guard
}

// caseGuard quotes a label, with the number of times that its switch ran.
func (f *finder) caseGuard(t tokens, label int) *Guard {
	colon := label
	for colon < len(t.all) && (t.word(colon) != ":" || t.word(colon-1) == ":" || t.word(colon+1) == ":") {
		colon++
	}
	keyword := t.keywordBefore(t.previous(t.enclosingBrace(label)))
	if colon == len(t.all) || t.word(keyword) != "switch" {
		return nil
	}
	return newGuard(t.quote(label, colon-1), wasNotChosen, f.countAt(t.positionOf(keyword+2)))
}

// armGuard quotes the pattern before the => at an index, with the number of times that its match ran.
func (f *finder) armGuard(t tokens, arrow int) *Guard {
	keyword := t.keywordBefore(t.previous(t.enclosingBrace(arrow)))
	if t.word(keyword) != "match" {
		return nil
	}
	first := t.previous(arrow)
	for {
		first = t.opener(first)
		word := t.word(t.previous(first))
		// A brace ends the arm before, unless it belongs to a pattern, which then goes on with | or a guard.
		if word == "" || word == "," || word == "{" || word == "}" && t.word(first) != "|" && t.word(first) != "if" {
			break
		}
		first = t.previous(first)
	}
	return newGuard(t.quote(first, t.previous(arrow)), wasNotChosen, f.countAt(t.positionOf(keyword+1)))
}

// operandGuard is for the code after &&, || or ?. It needs the compiler's branch that ends there.
func (f *finder) operandGuard(t tokens, operator int) *Guard {
	if t.word(operator) != "?" {
		operator--
	}
	// Parentheses may close between the branch and the operator.
	end := t.previous(operator)
	if end == cover.None {
		return nil
	}
	earliest := end
	for earliest > 0 && t.word(earliest) == ")" {
		earliest--
	}
	for branch := range cover.Branches(f.Outcomes) {
		endsThere := branch[0].End > t.positionOf(earliest) && branch[0].End <= t.positionOf(operator)
		switch {
		case !endsThere || branch[0].InMacro || len(branch) != 2:
		case branch[cover.SideTrue].Count == 0:
			return newGuard(t.Excerpt(branch[0].Span), wasFalse, branch[cover.SideFalse].Count)
		case branch[cover.SideFalse].Count == 0:
			return newGuard(t.Excerpt(branch[0].Span), wasTrue, branch[cover.SideTrue].Count)
		}
	}
	return nil
}

// quote returns the text from one token to another, on one line and not too long.
func (t tokens) quote(first, last int) string {
	const mostRunes = 80
	if first < 0 || last < first || last >= len(t.all) {
		return ""
	}
	runes := []rune(strings.Join(strings.Fields(string(t.Text[t.all[first].Start:t.all[last].End])), " "))
	if len(runes) > mostRunes {
		return string(runes[:mostRunes]) + "…"
	}
	return string(runes)
}
