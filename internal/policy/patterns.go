package policy

import (
	"bytes"
	"fmt"
	"regexp"
	regexpsyntax "regexp/syntax"
	"strings"
	"unicode/utf8"

	"github.com/profcov/profcov/internal/config"
)

// patternRules returns a rule for each of the user's patterns, so that outputs can say what each left out.
func patternRules(settings *config.Exclusions) ([]rule, error) {
	var rules []rule
	for _, flag := range []struct {
		name     string
		patterns []string
		newRule  func(pattern string) (rule, error)
	}{
		{name: "--exclude-function", patterns: settings.Functions, newRule: newFunctionRule},
		{name: "--exclude-macro", patterns: settings.Macros, newRule: newMacroRule},
		{name: "--exclude-line", patterns: settings.Lines, newRule: newLineRule},
		{name: "--exclude-branch", patterns: settings.Branches, newRule: newBranchRule},
	} {
		for _, pattern := range flag.patterns {
			// An unset variable in a script must not leave everything out.
			if pattern == "" {
				return nil, fmt.Errorf("%s is empty", flag.name)
			}
			r, err := flag.newRule(pattern)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", flag.name, err)
			}
			r.name = fmt.Sprintf("%s '%s'", flag.name, pattern)
			rules = append(rules, r)
		}
	}
	return rules, nil
}

func newLineRule(pattern string) (rule, error) {
	return onMatchingLines(pattern, func(cut *Cut, line uint32) { cut.Lines(line, line) })
}

func newBranchRule(pattern string) (rule, error) { return onMatchingLines(pattern, (*Cut).BranchesOn) }

// onMatchingLines returns a rule that marks each line with code in which a pattern is found, comments included.
func onMatchingLines(pattern string, mark func(cut *Cut, line uint32)) (rule, error) {
	expression, err := regexp.Compile(pattern)
	required := []byte(requiredText(pattern))
	find := func(s *Subject, cut *Cut) {
		if !bytes.Contains(s.Text.Text, required) {
			return
		}
		for _, line := range s.Lines {
			if line.Number > 0 && int(line.Number) <= s.Text.Len() && expression.Match(s.Text.Line(line.Number)) {
				mark(cut, line.Number)
			}
		}
	}
	return rule{find: find}, err
}

// requiredText returns text that every match of a pattern has, or "". It spares most files a search of each line.
func requiredText(pattern string) (longest string) {
	tree, err := regexpsyntax.Parse(pattern, regexpsyntax.Perl)
	if err != nil {
		return ""
	}
	parts := []*regexpsyntax.Regexp{tree}
	if tree.Op == regexpsyntax.OpConcat {
		parts = tree.Sub
	}
	for _, part := range parts {
		text := string(part.Rune)
		isExact := part.Flags&regexpsyntax.FoldCase == 0 && !strings.ContainsRune(text, utf8.RuneError)
		if part.Op == regexpsyntax.OpLiteral && isExact && len(text) > len(longest) {
			longest = text
		}
	}
	return longest
}
