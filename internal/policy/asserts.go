package policy

import (
	"bytes"
	"regexp"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/source"
)

var (
	cAssert    = regexp.MustCompile(`^((\w+_)?assert|([A-Z0-9_]*_)?ASSERT(_[A-Z0-9_]+)?)$`)
	rustAssert = regexp.MustCompile(`^(debug_)?assert(_eq|_ne|_matches)?$`)
)

// newAssertsRule leaves out what runs only when an assertion fails. The lines of its condition stay.
func newAssertsRule() rule { return rule{find: findAsserts} }

func findAsserts(s *Subject, cut *Cut) {
	x := readSyntax(s, cut, "assert", "ASSERT")
	if x == nil {
		return
	}
	// calls has the span of each assertion, by its start.
	calls := map[cover.Position]cover.Span{}
	for at, token := range x.tokens {
		name := s.Text.Spelling(token)
		if len(name) < len("assert") {
			continue
		}
		if !bytes.Contains(name, []byte("ssert")) && !bytes.Contains(name, []byte("SSERT")) {
			continue
		}
		var call cover.Span
		switch {
		case s.Text.Language == source.Rust && x.is(at+1, "!") && x.opens(at+2, "(", "[", "{") && rustAssert.Match(name):
			call = x.cutRustAssert(at)
		case s.Text.Language == source.CFamily && x.isPlainCall(at) && cAssert.Match(name):
			call = x.cutCAssert(at)
		default:
			continue
		}
		calls[call.Start] = call
	}
	x.cutExpansions(calls)
}

// isPlainCall reports name(...); without a block among its arguments, which would be code in its own right.
func (x *syntax) isPlainCall(name int) bool {
	if !x.opens(name+1, "(") || !x.is(x.after(name+1), ";") || x.is(name-1, ".", ">") {
		return false
	}
	for at := name; at < x.partners[name+1]; at++ {
		if x.is(at, "{") {
			return false
		}
	}
	return true
}

// cutExpansions marks the macros' own code, which compilers place at their names.
func (x *syntax) cutExpansions(calls map[cover.Position]cover.Span) {
	isOwn := func(p cover.Place) bool {
		call, isCall := calls[p.Start]
		return isCall && call.Contains(p.Span)
	}
	for i := range x.Regions {
		if place := x.Regions[i].Place; (place.InMacro || place.Start == place.End) && isOwn(place) {
			x.cut.Region(i)
		}
	}
	for i := range x.Outcomes {
		if isOwn(x.Outcomes[i].Place) {
			x.cut.Outcome(i)
		}
	}
	for i := range x.Decisions {
		if isOwn(x.Decisions[i].Place) {
			x.cut.Decision(i)
		}
	}
}

func (x *syntax) cutCAssert(name int) cover.Span {
	closer := x.partners[name+1]
	spelling := x.Text.Spelling(x.tokens[name])
	if bytes.HasSuffix(bytes.ToLower(spelling), []byte("assert")) {
		x.cutResult(name+2, x.argumentEnd(name+2, closer)-1, cover.SideFalse)
	}
	// gcov does not say which arc is the failing one, nor which statement of a line has it.
	if len(x.Regions) == 0 && x.fillsLines(name, closer+1) {
		for line := x.line(name); line <= x.line(closer); line++ {
			x.cut.BranchesOn(line)
		}
	}
	return x.span(name, closer)
}

func (x *syntax) cutRustAssert(name int) cover.Span {
	closer := x.partners[name+2]
	end := x.argumentEnd(name+3, closer)
	if x.is(name, "assert", "debug_assert") {
		x.cutResult(name+3, end-1, cover.SideFalse)
	} else {
		end = x.argumentEnd(end+1, closer)
	}
	// A message starts with a string. That tells its comma from one in f::<A, B>().
	if message := end + 1; message < closer && bytes.ContainsRune(x.Text.Spelling(x.tokens[message]), '"') {
		last := closer - 1
		if x.line(last) == x.line(closer) {
			last = closer
		}
		x.cut.Text(x.span(message, last))
	}
	return x.span(name, closer)
}

// argumentEnd returns the index of the comma after an argument, or else of the call's closing bracket.
func (x *syntax) argumentEnd(at, closer int) int {
	for at < closer && !x.is(at, ",") {
		at = x.after(at)
	}
	return min(at, closer)
}
