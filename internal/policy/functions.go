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
			symbol := s.Functions[i].Symbol(s.Names)
			if strings.Contains(symbol, word) && MatchesFunction(glob, symbol) {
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

// MatchesFunction tries a glob on a symbol, and then on app::Parser::dump, Parser::dump and dump.
func MatchesFunction(glob, symbol string) bool {
	symbol = symtab.WithoutFile(symbol)
	if matches(glob, symbol) {
		return true
	}
	qualified := symtab.QualifiedName(symbol)
	if qualified == "" {
		// A function that was never built has a plain name, with its line after an @ if it is overloaded.
		qualified, _, _ = strings.Cut(symbol, "@")
	}
	for name, hasMore := qualified, true; hasMore; _, name, hasMore = strings.Cut(name, "::") {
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
		c.extents = c.subject.Extents()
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
