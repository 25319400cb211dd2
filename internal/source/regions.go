package source

import (
	"slices"

	"github.com/profcov/profcov/internal/cover"
)

// controlWords start a statement that every compiler gives a region of its own.
var controlWords = []string{"if", "while", "for", "switch", "match"}

// checkRegions holds the regions of a function's own text to the tokens, and returns a line that does not fit, or 0.
func (c *comparer) checkRegions(compiled *cover.Compiled) uint32 {
	regions := compiled.Shape.In(compiled.Shape.Main)
	// starts has the first token of each region, in order.
	var starts []int
	var entry *cover.Region
	for i := range regions {
		r := &regions[i]
		if r.Kind != cover.Code && r.Kind != cover.Expansion {
			continue
		}
		offset, exists := c.locate(r.Start)
		at := c.TokenFrom(offset)
		if !exists || c.isWithinComment(at, offset) {
			return r.Start.Line()
		}
		if entry == nil {
			entry = r
		}
		starts = append(starts, at)
	}
	if entry == nil || starts[0] == len(c.tokens) || c.tokens[starts[0]].InDirective {
		return 0
	}
	// A function that nothing uses has only one region, whatever is in it.
	if len(starts) == 1 && compiled.Values == nil || compiled.Shape.Counters == 0 {
		return c.checkEnd(entry.Span, starts[0])
	}
	if c.Language == Rust {
		return c.checkRustBody(regions, starts)
	}
	return c.checkCBody(entry.Span, regions, starts)
}

func (c *comparer) isWithinComment(at, offset int) bool {
	return at < len(c.tokens) && c.tokens[at].Kind == Comment && int(c.tokens[at].Start) < offset
}

// bodyAt returns the definition whose opening brace is the token at an index, or nil.
func (c *comparer) bodyAt(open int) *Definition {
	at, isBody := slices.BinarySearchFunc(c.definitions, open, func(d Definition, open int) int { return d.open - open })
	if !isBody {
		return nil
	}
	return &c.definitions[at]
}

// checkEnd is for clang, whose first region of a plain function goes from brace to brace.
func (c *comparer) checkEnd(entry cover.Span, open int) uint32 {
	d := c.bodyAt(open)
	if c.Language == Rust || d == nil || c.Position(int(c.tokens[d.close].End)) == entry.End || c.hasDirectives(d) {
		return 0
	}
	return entry.End.Line()
}

// checkCBody looks for changed code that the regions of a function know nothing of.
func (c *comparer) checkCBody(entry cover.Span, regions []cover.Region, starts []int) uint32 {
	d := c.bodyAt(starts[0])
	if line := c.checkEnd(entry, starts[0]); line != 0 || d == nil {
		return line
	}
	var skipped []cover.Span
	for i := range regions {
		if regions[i].Kind == cover.Skipped {
			skipped = append(skipped, regions[i].Span)
		}
	}
	if c.hasDirectives(d) || c.hasWord(d, "constexpr", "consteval") {
		return c.uncountedControl(d, starts, skipped)
	}
	// Here the compiler skips only comments and empty lines.
	for _, span := range skipped {
		if line := c.changedCodeIn(span); line != 0 {
			return line
		}
	}
	return c.uncountedControl(d, starts, nil)
}

func (c *comparer) hasWord(d *Definition, words ...string) bool {
	for at := d.open; at < d.close; at++ {
		if slices.Contains(words, c.word(at)) {
			return true
		}
	}
	return false
}

// changedCodeIn returns a changed line of code that a skipped region has taken out of the report, or 0.
// A line that has a comment too proves nothing, since clang skips some of those.
func (c *comparer) changedCodeIn(span cover.Span) uint32 {
	for line := max(1, span.Start.Line()); line <= span.End.Line() && int(line) <= c.Len(); line++ {
		if !c.changed.Has(line) {
			continue
		}
		hasCode := false
		hasComment := false
		for at := c.TokenFrom(c.Start(line)); at < len(c.tokens) && c.lineOf(at) <= line; at++ {
			hasComment = hasComment || c.tokens[at].Kind == Comment
			hasCode = hasCode || span.Start <= c.startOf(at)
		}
		if hasCode && !hasComment {
			return line
		}
	}
	return 0
}

func (c *comparer) startOf(at int) cover.Position { return c.Position(int(c.tokens[at].Start)) }

// checkRustBody is for rustc, whose first region of a plain function starts in its head.
func (c *comparer) checkRustBody(regions []cover.Region, starts []int) uint32 {
	first := slices.Min(starts)
	at := slices.IndexFunc(c.definitions, func(d Definition) bool { return d.head <= first && first < d.open })
	if at < 0 || c.definitions[at].optional {
		return 0
	}
	d := &c.definitions[at]
	for i := range regions {
		if regions[i].Start.Line() > d.LastLine {
			return regions[i].Start.Line()
		}
	}
	// The body of an async function is a function of its own. Attributes and constants may have no code.
	if slices.Max(starts) <= d.open || c.hasWord(d, "#", "const", "static") {
		return 0
	}
	return c.uncountedControl(d, starts, nil)
}

// uncountedControl returns a changed line with an if or a loop in which no region starts, or 0.
func (c *comparer) uncountedControl(d *Definition, starts []int, skipped []cover.Span) uint32 {
	slices.Sort(starts)
	for at := d.open; at < d.close; at++ {
		word := c.word(at)
		switch {
		case c.tokens[at].InDirective:
		case word == "(", word == "[", word == "{" && c.word(at-1) == "!":
			// A macro may drop its arguments, and a generic lambda may have no instantiation.
			at = max(at, c.Closer(at))
			if word == "[" && c.Language == CFamily && slices.Contains([]string{"(", "<", "{"}, c.word(at+1)) {
				return 0
			}
		case slices.Contains(controlWords, word) && c.changed.Has(c.lineOf(at)):
			end := c.endOfControl(at, d.close)
			// A region that starts at the word itself may be that of the statement which it replaced.
			next, _ := slices.BinarySearch(starts, at+1)
			isCounted := end == cover.None || next < len(starts) && starts[next] <= end
			if !isCounted && !c.belongsElsewhere(c.startOf(at), d, skipped) {
				return c.lineOf(at)
			}
		}
	}
	return 0
}

// endOfControl returns the last token at which the first region of an if or a loop can start,
// or cover.None if the word at an index starts neither.
func (c *comparer) endOfControl(at, limit int) int {
	if c.Language == CFamily {
		if c.word(at) == "match" || c.word(at+1) != "(" || c.Closer(at+1) == cover.None {
			return cover.None
		}
		// The first region of a switch is its body, or its first case.
		end := c.Closer(at+1) + 1
		if c.word(at) == "switch" {
			return limit
		}
		for end < limit && (c.tokens[end].Kind == Comment || c.tokens[end].InDirective) {
			end++
		}
		return end
	}
	if c.word(at) != "if" && c.word(at) != "while" {
		return cover.None
	}
	for ; at < limit && c.word(at) != ";"; at++ {
		isBrace := c.word(at) == "{"
		at = max(at, c.Closer(at))
		// The braces of a pattern are followed by = or |.
		if isBrace && c.word(at+1) != "=" && c.word(at+1) != "|" {
			return at
		}
	}
	return cover.None
}

// belongsElsewhere reports a position in a definition that is not compiled, or is in a function within it.
func (c *comparer) belongsElsewhere(p cover.Position, d *Definition, skipped []cover.Span) bool {
	if slices.ContainsFunc(skipped, func(span cover.Span) bool { return span.Start <= p && p < span.End }) {
		return true
	}
	return slices.ContainsFunc(c.file.Functions, func(f cover.Function) bool {
		return f.Start > c.startOf(d.open) && f.Start <= p
	})
}
