package llvm

import "testing"

func TestRegexIsPOSIX(t *testing.T) {
	for _, c := range []struct {
		pattern, text string
		matches       bool
	}{
		{`\w`, "a", false}, {`\w`, "w", true}, {`a\-b\.c($|/)`, "a-b.c/", true}, {`[\.]`, `\`, true},
		{`[[:digit:]]{2}`, "a12", true}, {`[]a]`, "]", true}, {`a{x`, "a{x", true}, {`é`, "café", true},
	} {
		if re, err := compileRegex(c.pattern); err != nil || re.MatchString(c.text) != c.matches {
			t.Errorf("%s on %q: want %t, error %v", c.pattern, c.text, c.matches, err)
		}
	}
	for _, invalid := range []string{"", "a|", "(|a)", "*a", "a+?", "(?i)a", "[a", "("} {
		if _, err := compileRegex(invalid); err == nil {
			t.Errorf("%q is accepted", invalid)
		}
	}
}
