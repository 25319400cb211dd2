package llvm

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

// compileRegex reads a POSIX extended expression as LLVM does: a backslash only makes the next
// character plain, and within brackets it is plain itself.
func compileRegex(pattern string) (*regexp.Regexp, error) {
	var translated strings.Builder
	// atStart is set where a branch begins, and repeated after a repetition.
	atStart, repeated := true, false
	for i := 0; i < len(pattern); i++ {
		c, token := pattern[i], pattern[i:i+1]
		repeats := c == '*' || c == '+' || c == '?' || c == '{' && i+1 < len(pattern) && '0' <= pattern[i+1] && pattern[i+1] <= '9'
		switch {
		case repeats && (atStart || repeated || pattern[i-1] == '^' && !strings.HasSuffix(pattern[:i], `\^`)):
			return nil, errors.New("repetition-operator operand invalid")
		case atStart && (c == '|' || c == ')' && i > 0 && pattern[i-1] == '|'):
			return nil, errors.New("empty (sub)expression")
		case c == '\\' && i+1 < len(pattern):
			i++
			token = regexp.QuoteMeta(pattern[i : i+1])
		case c == '{' && repeats:
			token = pattern[i : i+max(1, strings.IndexByte(pattern[i:], '}')+1)]
			i += len(token) - 1
		case c == '[':
			token = bracketAt(pattern[i:])
			i += len(token) - 1
			token = strings.ReplaceAll(token, `\`, `\\`)
		}
		translated.WriteString(token)
		atStart, repeated = c == '(' || c == '|', repeats
	}
	if atStart {
		return nil, errors.New("empty (sub)expression")
	}
	return regexp.CompilePOSIX(translated.String())
}

// bracketAt returns the bracket expression that text starts with.
func bracketAt(text string) string {
	at := len(text) - len(strings.TrimPrefix(strings.TrimPrefix(text[1:], "^"), "]"))
	for ; at < len(text) && text[at] != ']'; at++ {
		if strings.HasPrefix(text[at:], "[:") {
			at += strings.Index(text[at:], ":]") + 1
		}
	}
	return text[:min(at+1, len(text))]
}

// anyRegex warns of each invalid pattern, which matches nothing.
func (t *tool) anyRegex(patterns []string) func(string) bool {
	var compiled []*regexp.Regexp
	for _, pattern := range patterns {
		if re, err := compileRegex(pattern); err == nil {
			compiled = append(compiled, re)
		} else if pattern != "" {
			t.warnf("'%s' is no POSIX extended regular expression, and matches nothing: %v", pattern, err)
		}
	}
	return func(text string) bool {
		return slices.ContainsFunc(compiled, func(re *regexp.Regexp) bool { return re.MatchString(text) })
	}
}
