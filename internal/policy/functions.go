package policy

import (
	"path"
	"regexp"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/symtab"
)

// newFunctionRule leaves out the functions whose name matches a glob, with or without the scopes before it.
func newFunctionRule(glob string) (rule, error) {
	_, err := path.Match(glob, "")
	word := requiredWord(glob)
	find := func(s *Subject, cut *Cut) {
		for i := range s.Functions {
			symbol := symtab.WithoutFile(s.Functions[i].Symbol(s.Names))
			if strings.Contains(symbol, word) && matchesName(glob, symbol) {
				cut.WholeFunction(i)
			}
		}
	}
	return rule{find: find, withoutText: true, needsNames: true}, err
}

var (
	globClass = regexp.MustCompile(`\[.*\]`)
	globWord  = regexp.MustCompile(`\w{4,}`)
)

// requiredWord returns text that the symbol of every match has, or "". It saves demangling the
// others, which would take as long as the rest of a report. Mangling keeps identifiers as they are.
func requiredWord(glob string) string {
	var longest string
	for _, word := range globWord.FindAllString(globClass.ReplaceAllString(glob, "*"), -1) {
		isAbbreviated := strings.Contains("operator closure anonymous namespace delete", word)
		if len(word) > len(longest) && !isAbbreviated {
			longest = word
		}
	}
	return longest
}

// matchesName tries the symbol, and then app::Parser::dump, Parser::dump and dump.
func matchesName(glob, symbol string) bool {
	if matches(glob, symbol) {
		return true
	}
	for name, hasMore := symtab.QualifiedName(symbol), true; hasMore; _, name, hasMore = strings.Cut(name, "::") {
		if matches(glob, name) {
			return true
		}
	}
	return false
}

// matches takes a glob that has been checked.
func matches(glob, name string) bool {
	isMatch, _ := path.Match(glob, name)
	return isMatch
}

// WholeFunction marks one of the file's Functions with all its code, and with the functions within it.
// A line that it shares with other code stays.
func (c *Cut) WholeFunction(index int) {
	if c.extents == nil {
		c.extents = extentsOf(c.subject.File)
	}
	own := c.extents[index]
	c.Function(index)
	c.Text(own)
	for _, line := range []uint32{own.Start.Line(), own.End.Line()} {
		if !c.isShared(line, own) {
			c.Lines(line, line)
		}
	}
}

// isShared reports a line that a function outside a span has too.
func (c *Cut) isShared(line uint32, span cover.Span) bool {
	for _, other := range c.extents {
		if !span.Contains(other) && other.Start.Line() <= line && line <= other.End.Line() {
			return true
		}
	}
	return false
}

// extentsOf returns the span of all the text of each function.
func extentsOf(file *cover.File) []cover.Span {
	extents := make([]cover.Span, len(file.Functions))
	for i, function := range file.Functions {
		extent := function.Span
		for _, compiled := range function.Compiled {
			around := compiled.Shape.Around(compiled.Shape.Main)
			extent.Start = min(extent.Start, around.Start)
			extent.End = max(extent.End, around.End)
		}
		// Some tracefiles give only the start of a function. It then ends where the next one starts.
		if len(function.Compiled) == 0 && extent.End <= extent.Start {
			extent.End = cover.At(lastLineBefore(file, i), cover.EndOfLine)
		}
		extents[i] = extent
	}
	return extents
}

// lastLineBefore returns the last line before the function after the given one, or of the file's code.
func lastLineBefore(file *cover.File, function int) uint32 {
	first := file.Functions[function].Start.Line()
	if function+1 < len(file.Functions) {
		return max(first+1, file.Functions[function+1].Start.Line()) - 1
	}
	if len(file.Lines) == 0 {
		return first
	}
	return max(first, file.Lines[len(file.Lines)-1].Number)
}
