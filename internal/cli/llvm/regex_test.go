package llvm

import "testing"

func TestRegexIsPOSIX(t *testing.T) {
	for _, test := range []struct {
		pattern, text string
		matches       bool
	}{
		{pattern: `\w`, text: "a", matches: false},
		{pattern: `\w`, text: "w", matches: true},
		{pattern: `a\-b\.c($|/)`, text: "a-b.c/", matches: true},
		{pattern: `[\.]`, text: `\`, matches: true},
		{pattern: `[[:digit:]]{2}`, text: "a12", matches: true},
		{pattern: `[]a]`, text: "]", matches: true},
		{pattern: `a{x`, text: "a{x", matches: true},
		{pattern: `é`, text: "café", matches: true},
	} {
		re, err := compileRegex(test.pattern)
		if err != nil {
			t.Errorf("%s: %v", test.pattern, err)
		} else if got := re.MatchString(test.text); got != test.matches {
			t.Errorf("%s on %q: got %t, want %t", test.pattern, test.text, got, test.matches)
		}
	}
}

func TestRegexRefusesWhatLLVMRefuses(t *testing.T) {
	for _, invalid := range []string{"", "a|", "(|a)", "(a|)", "*a", "^*", "a+?", "(?i)a", "[a", "("} {
		if _, err := compileRegex(invalid); err == nil {
			t.Errorf("%q is accepted", invalid)
		}
	}
}
