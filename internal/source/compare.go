package source

import (
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/symtab"
)

// Comparison is what the tokens of a text show of the build that its coverage came from.
type Comparison struct {
	// Misfit is a line that shows that this is not the text that was compiled, or 0.
	Misfit uint32
	// Unbuilt are changed functions that a build of this text would have, and that the coverage lacks.
	Unbuilt []Definition
	// Unused are changed functions that the coverage lacks, as it may: a template without
	// an instantiation, say, or a function for another system.
	Unused []Definition
}

// Compare holds the coverage of a file to its tokens. It finds the edits that move no region, and so escape
// Misfit: a function appended, two swapped, a comment replaced by code. The names must be resolved.
// Code that the coverage lacks is looked for only on the changed lines.
func (s *File) Compare(file *cover.File, names *symtab.Table, changed cover.LineSet) Comparison {
	definitions, isKnown := s.Definitions()
	if !isKnown || s.Language == CFamily && !isMapped(file) && s.borrowsLines() {
		return Comparison{}
	}
	c := comparer{File: s, file: file, names: names, changed: changed, definitions: definitions}
	c.built = make([]bool, len(definitions))
	c.defined = map[string]bool{}
	for _, d := range definitions {
		c.defined[d.Name] = true
	}
	for i := range file.Functions {
		if line := c.checkFunction(&file.Functions[i]); line != 0 {
			return Comparison{Misfit: line}
		}
	}
	return c.findUnbuilt()
}

// isMapped reports coverage that has regions, and so did not come from gcov or LCOV alone.
func isMapped(file *cover.File) bool {
	return slices.ContainsFunc(file.Functions, func(f cover.Function) bool { return len(f.Compiled) > 0 })
}

// comparer holds one file's coverage to its text.
type comparer struct {
	*File
	file        *cover.File
	names       *symtab.Table
	changed     cover.LineSet
	definitions []Definition
	// built marks the definitions in which a function of the coverage starts, and defined has their names.
	built   []bool
	defined map[string]bool
}

// checkFunction returns a line at which a function does not fit, or 0.
func (c *comparer) checkFunction(function *cover.Function) uint32 {
	around := c.definitionsAt(function.Start)
	for _, instantiation := range function.Instantiations {
		symbol := c.symbolOf(instantiation)
		if isDoctest(symbol) {
			continue
		}
		if c.isMisplaced(symbol, around) {
			return function.Start.Line()
		}
		for _, at := range around {
			c.built[at] = true
		}
	}
	if len(function.Compiled) == 0 && len(around) == 1 {
		return c.checkFlat(function.Span, &c.definitions[around[0]])
	}
	for _, compiled := range function.Compiled {
		if isDoctest(c.symbolOf(compiled.Members[0])) {
			continue
		}
		if line := c.checkRegions(compiled); line != 0 {
			return line
		}
	}
	return 0
}

func (c *comparer) symbolOf(instantiation cover.Instantiation) string {
	symbol, _ := c.names.Lookup(instantiation.NameHash)
	return symtab.WithoutFile(symbol)
}

// isDoctest goes by the names of the crates that rustdoc makes.
func isDoctest(symbol string) bool {
	return strings.Contains(symbol, "rust_out") || strings.Contains(symbol, "doctest_bundle")
}

// definitionsAt returns the indexes of those that have the line of a position.
func (c *comparer) definitionsAt(p cover.Position) (found []int) {
	at := sort.Search(len(c.definitions), func(i int) bool { return c.definitions[i].LastLine >= p.Line() })
	for ; at < len(c.definitions) && c.definitions[at].FirstLine <= p.Line(); at++ {
		found = append(found, at)
	}
	return found
}

// isMisplaced reports a symbol that is not named like the definitions around its start, but like another.
// One that is named like none comes from a macro.
func (c *comparer) isMisplaced(symbol string, around []int) bool {
	for _, at := range around {
		d := &c.definitions[at]
		if d.optional || !isASCII(d.Name) || strings.Contains(symbol, d.Name) && !c.defined[symbol] || symbol == d.Name {
			return false
		}
	}
	if symbol != "" && c.defined[symbol] {
		return len(around) > 0 || !c.hasConditionals()
	}
	// A mangled name has each of its parts after its length.
	return len(around) > 0 && slices.ContainsFunc(c.definitions, func(d Definition) bool {
		return d.Name != "" && strings.Contains(symbol, strconv.Itoa(len(d.Name))+d.Name)
	})
}

func isASCII(text string) bool { return utf8.RuneCountInString(text) == len(text) }

// hasConditionals reports a text in which a macro may define in one arm what another arm spells out.
func (c *comparer) hasConditionals() bool {
	return slices.ContainsFunc(c.definitions, func(d Definition) bool { return d.arm != 0 })
}

// checkFlat holds a function from gcov or LCOV to the definition that it starts in.
func (c *comparer) checkFlat(span cover.Span, d *Definition) uint32 {
	if c.Language != CFamily || span.Start.Line() > c.lineOf(d.open) || d.optional || c.hasDirectives(d) {
		return 0
	}
	last := span.End.Line()
	switch {
	case !hasColumns(span):
		return c.uncountedTail(d)
	case last != d.LastLine && c.startsAtName(span.Start, d):
		return last
	}
	return 0
}

// uncountedTail serves where there is no end to compare. A function has grown if, after its last line with
// a count, it has a changed assignment and then a return. uncountedTail returns that line, or 0.
// Less would not do: macros may be empty, and GCC gives no count to much that it optimises.
func (c *comparer) uncountedTail(d *Definition) (suspect uint32) {
	returns := false
	for at := d.close; at > d.open; at-- {
		line := c.lineOf(at)
		if _, hasCode := c.file.CountOf(line); hasCode {
			break
		}
		switch word := c.word(at); {
		case word == "return":
			returns = true
		case word == "static", word == "const":
			return 0
		case word == "=" && returns && c.changed.Has(line) && c.word(at+1) != "=" && c.word(at-1) != "=":
			suspect = line
		}
	}
	return suspect
}

func (c *comparer) startsAtName(p cover.Position, d *Definition) bool {
	offset, exists := c.locate(p)
	at := c.TokenFrom(offset)
	return exists && at < d.open && (c.word(at) == d.Name || c.word(at+1) == ":")
}

func (c *comparer) hasDirectives(d *Definition) bool {
	return slices.ContainsFunc(c.tokens[d.head:d.close], func(t Token) bool { return t.InDirective })
}

// findUnbuilt sorts the changed definitions of which the coverage has nothing.
func (c *comparer) findUnbuilt() (result Comparison) {
	// An arm of a conditional was compiled if one of its functions was.
	liveArms := map[int]bool{0: true}
	for at, d := range c.definitions {
		if c.built[at] {
			liveArms[d.arm] = true
		}
	}
	mapped := isMapped(c.file)
	for at, d := range c.definitions {
		if c.built[at] || !c.changesBody(&d, c.changed) || !mapped && c.hasCounts(&d) {
			continue
		}
		if d.optional || !liveArms[d.arm] || d.elidable && !mapped {
			result.Unused = append(result.Unused, d)
		} else {
			result.Unbuilt = append(result.Unbuilt, d)
		}
	}
	return result
}

// hasCounts serves coverage that lists lines and no functions.
func (c *comparer) hasCounts(d *Definition) bool {
	for line := d.FirstLine; line <= d.LastLine; line++ {
		if _, hasCode := c.file.CountOf(line); hasCode {
			return true
		}
	}
	return false
}

// changesBody reports whether a changed line has code between the braces of a definition.
func (s *File) changesBody(d *Definition, changed cover.LineSet) bool {
	for at := d.open + 1; at < d.close; at++ {
		if s.tokens[at].Kind != Comment && changed.Has(s.lineOf(at)) {
			return true
		}
	}
	return false
}
