package policy

import (
	"fmt"
	"regexp"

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
	find := func(s *Subject, cut *Cut) {
		for _, line := range s.Lines {
			if line.Number > 0 && int(line.Number) <= s.Text.Len() && expression.Match(s.Text.Line(line.Number)) {
				mark(cut, line.Number)
			}
		}
	}
	return rule{find: find}, err
}
