package policy

import (
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/source"
)

// flow is where control goes from a statement of C or C++. What is not understood goes on.
type flow uint8

const (
	goesOn flow = iota
	// jumps never gets to its end.
	jumps
	// traps gets to a trap before it does anything else.
	traps
)

// blockReader follows the statements of blocks, and marks the braces, labels and sides that cannot run.
type blockReader struct {
	*syntax
	// flows has the blocks that have been read, by their opening brace.
	flows map[int]flow
}

// read takes a block whose inner blocks have been read.
func (b *blockReader) read(open int) {
	closer := b.partners[open]
	last := goesOn
	isTrap, isLastBreak := false, false
	for at := open + 1; at < closer; {
		start := b.afterLabels(at)
		next, own := b.statement(start, closer)
		isLabelled := start > at
		switch {
		case own == traps && isLabelled && (last != goesOn || at == open+1):
			b.cutTrap(at, next-1)
		case own == traps:
			// The call before it may never return, and yet pass its count on.
			b.cut.Text(b.span(at, next-1))
		}
		// The break or return that only quiets a compiler after a trap is as dead as the trap.
		if last == traps && !isLabelled && b.is(start, "break", "return") {
			b.cut.Text(b.span(at, next-1))
			own = traps
		}
		isTrap = own == traps && !isLabelled && (isTrap || at == open+1)
		isLastBreak = own == jumps && b.is(start, "break")
		last = own
		at = next
	}
	if last == goesOn {
		return
	}
	b.flows[open] = jumps
	if isTrap {
		b.flows[open] = traps
	}
	// Where GCC counts a brace, it has code: destructors, or the return itself.
	endsSwitch := b.is(open-1, ")") && b.is(b.partners[open-1]-1, "switch")
	if len(b.Regions) > 0 && !(endsSwitch && isLastBreak) && b.fillsLines(closer, closer) {
		b.cut.Lines(b.line(closer), b.line(closer))
	}
}

// afterLabels returns the index that follows any labels.
func (b *blockReader) afterLabels(at int) int {
	for at < len(b.tokens) && b.tokens[at].Kind != source.Directive {
		colon := at + 1
		for b.is(at, "case") && colon < len(b.tokens) && !b.is(colon, ";", "}") {
			if b.isPair(colon, "::") {
				colon++
			} else if b.is(colon, ":") {
				break
			}
			colon = b.after(colon)
		}
		if !b.is(colon, ":") || b.isPair(colon, "::") || b.is(at, "}") {
			break
		}
		at = colon + 1
	}
	return at
}

// statement returns the index after the statement that starts at an index, which is at most limit, and its flow.
func (b *blockReader) statement(start, limit int) (int, flow) {
	switch {
	case start >= limit:
		return limit, goesOn
	case b.tokens[start].Kind == source.Directive:
		return start + 1, goesOn
	case b.opens(start, "{"):
		return b.after(start), b.flows[start]
	case b.is(start, "if") && b.opens(start+1, "("):
		return b.ifStatement(start, limit)
	}
	isJump := b.is(start, "return", "co_return", "break", "continue", "goto", "throw")
	for at := start; at < limit; at = b.after(at) {
		switch {
		case b.is(at, ";") && isJump:
			return at + 1, jumps
		case b.is(at, ";") && b.isTrap(start, at):
			return at + 1, traps
		case b.is(at, ";"), b.opens(at, "{") && !isJump:
			return b.after(at), goesOn
		}
	}
	return limit, goesOn
}

func (b *blockReader) isTrap(start, semicolon int) bool {
	if b.is(start, "std") && b.isPair(start+1, "::") {
		return b.is(start+3, "unreachable") && semicolon == start+6
	}
	return b.is(start, "__builtin_unreachable") && semicolon == start+3
}

func (b *blockReader) ifStatement(start, limit int) (int, flow) {
	next, then := b.arm(start, b.after(start+1), limit, cover.SideTrue)
	if !b.is(next, "else") {
		return next, goesOn
	}
	next, otherwise := b.arm(start, next+1, limit, cover.SideFalse)
	if then == goesOn || otherwise == goesOn {
		return next, goesOn
	}
	return next, jumps
}

// arm reads what an if runs on one side. If that traps, it is marked with the side, and the condition stays.
func (b *blockReader) arm(keyword, start, limit int, side cover.Side) (int, flow) {
	for start < limit && b.tokens[start].Kind == source.Directive {
		start++
	}
	next, own := b.statement(start, limit)
	if own != traps {
		return next, own
	}
	closer := b.partners[keyword+1]
	b.cutResult(keyword+2, closer-1, side)
	if side == cover.SideFalse && b.is(start-1, "else") {
		start--
	}
	b.cutTrap(start, next-1)
	// gcov does not name the sides. Of two arcs, the other is taken whenever the line runs, so it says nothing.
	line := b.line(keyword)
	if len(b.Regions) == 0 && line == b.line(closer) && len(b.outcomesOn[line]) == 2 {
		b.cut.BranchesOn(line)
	}
	return next, own
}
