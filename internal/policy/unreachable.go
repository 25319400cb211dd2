package policy

import (
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/source"
)

// newUnreachableRule leaves out what no test can run. A "trap" is a call that says so of its own place.
func newUnreachableRule() rule { return rule{find: findUnreachable} }

func findUnreachable(s *Subject, cut *Cut) {
	words := []string{"unreachable"}
	if s.Text.Language == source.CFamily && len(s.Regions) > 0 {
		words = append(words, "consteval", "return", "break", "continue", "goto", "throw")
	}
	x := readSyntax(s, cut, words...)
	if x == nil {
		return
	}
	if s.Text.Language == source.Rust {
		x.cutRustTraps()
		return
	}
	blocks := blockReader{syntax: x, flows: map[int]flow{}}
	// Inner blocks close first, so each is known by the time that the one around it is read.
	for at := range x.tokens {
		if x.is(at, "}") && x.opens(x.partners[at], "{") {
			blocks.read(x.partners[at])
		} else if x.is(at, "consteval") && !x.is(at-1, "if", "!") {
			x.cutConsteval(at)
		}
	}
}

// cutTrap marks code that only a trap's path has, and has it watched. Counts decide only about the
// warning: a line also takes the count of a region that merely ends on it.
func (x *syntax) cutTrap(first, last int) {
	span := x.span(first, last)
	x.cut.Text(span)
	if len(x.Regions) == 0 {
		x.cut.Unreachable(span.Start.Line(), span.End.Line())
	}
	for i := range x.Regions {
		if region := &x.Regions[i]; region.Count > 0 && span.Start <= region.Start && region.Start < span.End {
			x.cut.Unreachable(region.Start.Line(), region.Start.Line())
		}
	}
}

// cutConsteval marks the function that has the keyword, if this is its definition.
func (x *syntax) cutConsteval(keyword int) {
	first := keyword
	for x.is(first-1, "static", "inline", "friend", "explicit", "virtual") {
		first--
	}
	hasInitializers := false
	for at := keyword; at < len(x.tokens) && !x.is(at, ";", "}"); at = x.after(at) {
		hasInitializers = hasInitializers || x.is(at, ":") && x.is(at-1, ")", "noexcept")
		if !x.opens(at, "{") {
			continue
		}
		next := x.after(at)
		if isBody := !x.is(next, "{") && !(hasInitializers && x.is(next, ",")); isBody {
			x.cut.Text(x.span(first, next-1))
			return
		}
	}
}

func (x *syntax) cutRustTraps() {
	for at := range x.tokens {
		var last int
		switch {
		case x.is(at, "unreachable") && x.is(at+1, "!") && x.opens(at+2, "(", "[", "{"):
			last = x.partners[at+2]
		case x.is(at, "unreachable_unchecked") && x.opens(at+1, "(") && !x.is(at-1, "fn", "."):
			last = x.partners[at+1]
		default:
			continue
		}
		first := at
		for x.isPair(first-2, "::") && x.is(first-3, "std", "core", "hint") {
			first -= 3
		}
		x.cutRustTrap(first, last)
	}
}

// cutRustTrap marks a trap, with the block, the arm of a match and the side of an if that hold nothing else.
func (x *syntax) cutRustTrap(first, last int) {
	x.cut.Text(x.span(first, last))
	for {
		if x.is(last+1, ";") {
			last++
		}
		if !x.opens(first-1, "{") || x.partners[first-1] != last+1 {
			break
		}
		first--
		last++
		if x.is(first-1, "unsafe") {
			first--
		}
	}
	switch {
	case x.isPair(first-2, "=>"):
		// A pattern such as "x" has the count of its test, so only the body is watched.
		x.cut.Text(x.span(x.patternStart(first), last))
		x.cutTrap(first, last)
		x.cutRustCondition(first-2, cover.SideTrue)
	case x.is(first, "{") && x.is(first-1, "else"):
		x.cutTrap(first-1, last)
		conditionEnd := first - 1
		if x.is(first-2, "}") {
			conditionEnd = x.partners[first-2]
		}
		x.cutRustCondition(conditionEnd, cover.SideFalse)
	case x.is(first, "{") && x.cutRustCondition(first, cover.SideTrue):
		// Without an else, rustc counts the other side on the closing brace.
		if !x.is(last+1, "else") {
			last--
		}
		x.cutTrap(first, last)
	}
}

// patternStart returns where the arm with a body starts. It returns the body if the arm has a guard, which does run.
func (x *syntax) patternStart(body int) int {
	at := body - 3
	for ; at >= 0 && !x.is(at, ",", "{"); at = min(at, x.partners[at]) - 1 {
		if x.is(at, "if") {
			return body
		}
		// A brace closes the arm before, unless the pattern goes on.
		if x.is(at, "}") && !x.is(at+1, "=", "|", "if") {
			break
		}
	}
	return at + 1
}

// cutRustCondition marks one result of the if, guard or let that ends before an index, and reports
// whether there is one.
func (x *syntax) cutRustCondition(end int, result cover.Side) bool {
	for at := end - 1; at >= 0 && !x.is(at, ";", "{", "}", ",", "("); at = min(at, x.partners[at]) - 1 {
		if x.is(at, "if") {
			x.cutResult(at+1, end-1, result)
			return true
		}
		// The branch of a let is at its pattern.
		if x.is(at, "let") && len(x.operands(at, end, "&&")) == 1 && !x.is(at-1, "&", "while") {
			equals := at
			for equals < end && !x.is(equals, "=") {
				equals = x.after(equals)
			}
			x.cutResult(at+1, equals-1, result)
			return true
		}
	}
	return false
}
