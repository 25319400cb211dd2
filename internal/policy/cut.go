package policy

import (
	"fmt"
	"slices"
	"sort"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/source"
)

// Cut is what one rule takes from one file. A rule only marks, so the file's lists and their indexes hold while it runs.
type Cut struct {
	subject *Subject
	// lines lose all that starts on them, and branchLines their branches and decisions.
	lines, branchLines cover.LineSet
	// spans lose all that starts in them.
	spans []cover.Span
	// These hold indexes into the file's lists.
	functions, regions, outcomes, decisions indexSet
	// unreachable are the lines that the rule says cannot run.
	unreachable cover.LineSet
	problems    diag.List
	// extents has the span of each function, once WholeFunction has needed it.
	extents []cover.Span
}

// indexSet is a set of indexes, which works as one of line numbers does.
type indexSet = cover.LineSet

// Lines marks the lines from first to last, with all that starts on them.
func (c *Cut) Lines(first, last uint32) { c.lines.Add(first, last+1) }

// BranchesOn marks the branches and decisions that start on a line.
func (c *Cut) BranchesOn(line uint32) { c.branchLines.Add(line, line+1) }

// Text marks all that starts in a span, and the lines that are then left with nothing but comments and semicolons.
func (c *Cut) Text(span cover.Span) { c.spans = append(c.spans, span) }

// Function marks one entry of the file's Functions, and not the code in it.
func (c *Cut) Function(index int) { c.functions.Add(uint32(index), uint32(index)+1) }

// Region marks one entry of the file's Regions.
func (c *Cut) Region(index int) { c.regions.Add(uint32(index), uint32(index)+1) }

// Outcome marks one side of a branch. The other sides stay.
func (c *Cut) Outcome(index int) { c.outcomes.Add(uint32(index), uint32(index)+1) }

// Decision marks one entry of the file's Decisions.
func (c *Cut) Decision(index int) { c.decisions.Add(uint32(index), uint32(index)+1) }

// Unreachable says that the lines from first to last cannot run. It marks nothing;
// but if one of them is left out although it did run, there is a warning.
func (c *Cut) Unreachable(first, last uint32) { c.unreachable.Add(first, last+1) }

// Warn adds a diagnostic about the file.
func (c *Cut) Warn(d *diag.Diagnostic) { c.problems = append(c.problems, d.In(c.subject.Path)) }

func (c *Cut) isEmpty() bool {
	return len(c.lines)+len(c.branchLines)+len(c.spans) == 0 &&
		len(c.functions)+len(c.regions)+len(c.outcomes)+len(c.decisions) == 0
}

// carryOut removes what is marked.
func (c *Cut) carryOut(account *render.Exclusion, result *Result) {
	c.joinSpans()
	c.markEmptiedLines()
	result.Problems = append(result.Problems, c.explainReached()...)

	f := c.subject.File
	before := f.Totals()
	note := func(line uint32) { result.noteReason(line, account.Rule) }
	takesAll := func(s cover.Span) bool { return c.lines.Has(s.Start.Line()) || c.inSpan(s.Start) }
	takesBranches := func(s cover.Span) bool { return takesAll(s) || c.branchLines.Has(s.Start.Line()) }
	f.Functions = remove(f.Functions, c.functions, func(x *cover.Function) cover.Span { return x.Span }, takesAll, note)
	f.Regions = remove(f.Regions, c.regions, func(x *cover.CodeRegion) cover.Span { return x.Span }, takesAll, note)
	f.Outcomes = remove(f.Outcomes, c.outcomes, func(x *cover.Outcome) cover.Span { return x.Span }, takesBranches, note)
	f.Decisions = remove(f.Decisions, c.decisions, func(x *cover.Decision) cover.Span { return x.Span }, takesBranches, note)
	f.Lines = slices.DeleteFunc(f.Lines, func(l cover.Line) bool { return c.lines.Has(l.Number) })
	f.Uncovered = slices.DeleteFunc(f.Uncovered, c.holds)
	for line := range uint32(len(c.lines)) {
		if c.lines.Has(line) {
			result.Lines.Add(line, line+1)
			note(line)
		}
	}
	account.AddDifference(before, f.Totals())
}

// remove deletes the items that are marked or whose span is taken, and notes their lines.
func remove[T any](
	items []T, marked indexSet, spanOf func(*T) cover.Span, takes func(cover.Span) bool, note func(line uint32),
) []T {
	kept := items[:0]
	for i := range items {
		if span := spanOf(&items[i]); marked.Has(uint32(i)) || takes(span) {
			note(span.Start.Line())
		} else {
			kept = append(kept, items[i])
		}
	}
	return kept
}

func (r *Result) noteReason(line uint32, rule string) {
	if r.Reasons == nil {
		r.Reasons = map[uint32]string{}
	}
	if r.Reasons[line] == "" {
		r.Reasons[line] = rule
	}
}

// joinSpans sorts the spans, and makes one of those that overlap or touch.
func (c *Cut) joinSpans() {
	slices.SortFunc(c.spans, cover.Span.Compare)
	joined := c.spans[:0]
	for _, span := range c.spans {
		if last := len(joined) - 1; last >= 0 && span.Start <= joined[last].End {
			joined[last].End = max(joined[last].End, span.End)
		} else {
			joined = append(joined, span)
		}
	}
	c.spans = joined
}

func (c *Cut) inSpan(p cover.Position) bool {
	at := sort.Search(len(c.spans), func(i int) bool { return c.spans[i].End > p })
	return at < len(c.spans) && c.spans[at].Start <= p
}

// holds reports text that is marked at both ends.
func (c *Cut) holds(s cover.Span) bool {
	startIsMarked := c.lines.Has(s.Start.Line()) || c.inSpan(s.Start)
	return startIsMarked && (c.lines.Has(s.End.Line()) || c.inSpan(s.End-1))
}

// markEmptiedLines marks the lines within the spans, and those at their ends that have no other code.
func (c *Cut) markEmptiedLines() {
	for _, span := range c.spans {
		first, last := span.Start.Line(), span.End.Line()
		if first+1 < last {
			c.Lines(first+1, last-1)
		}
		for _, line := range []uint32{first, last} {
			if c.isEmptied(line) {
				c.Lines(line, line)
			}
		}
	}
}

func (c *Cut) isEmptied(line uint32) bool {
	text := c.subject.Text
	if text == nil || line == 0 || int(line) > text.Len() {
		return false
	}
	start := text.Start(line)
	end := start + len(text.Line(line))
	for _, token := range text.Tokens()[text.TokenFrom(start):] {
		if int(token.Start) >= end {
			break
		}
		isFiller := token.Kind == source.Comment || text.Text[token.Start] == ';' || text.Text[token.Start] == ','
		if !isFiller && !c.inSpan(text.Position(int(token.Start))) {
			return false
		}
	}
	return true
}

// explainReached warns of the lines that are left out as unreachable, and ran.
func (c *Cut) explainReached() diag.List {
	d := diag.Warnf(diag.UnreachableRan, "lines that are left out as unreachable did run").In(c.subject.Path).
		WithFix("if the code can run, remove the claim that it cannot")
	for _, line := range c.subject.Lines {
		if line.Count > 0 && c.unreachable.Has(line.Number) && c.lines.Has(line.Number) {
			d.Items = append(d.Items, fmt.Sprintf("line %d ran %s", line.Number, diag.Count(line.Count, "time")))
		}
	}
	return d.IfAny()
}
