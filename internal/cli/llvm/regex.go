package llvm

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

// Go's syntax allows some patterns that LLVM refuses. These are LLVM's words for them.
var (
	errNothingToRepeat  = errors.New("repetition-operator operand invalid")
	errEmptyAlternative = errors.New("empty (sub)expression")
)

// compileRegex reads a POSIX extended expression as LLVM does. A backslash only makes the next character plain, so
// `\w` matches "w"; and within brackets a backslash is plain itself.
func compileRegex(pattern string) (*regexp.Regexp, error) {
	var translated strings.Builder
	startsAlternative := true
	afterRepetition := false
	for at := 0; at < len(pattern); {
		before, rest := pattern[:at], pattern[at:]
		repeats := startsWithRepetition(rest)
		afterAnchor := strings.HasSuffix(before, "^") && !strings.HasSuffix(before, `\^`)
		if repeats && (startsAlternative || afterRepetition || afterAnchor) {
			return nil, errNothingToRepeat
		}
		// "()" is allowed, but "(a|)" is not.
		endsAlternative := rest[0] == '|' || (rest[0] == ')' && strings.HasSuffix(before, "|"))
		if startsAlternative && endsAlternative {
			return nil, errEmptyAlternative
		}

		token, size := translateToken(rest)
		translated.WriteString(token)
		at += size
		startsAlternative = rest[0] == '(' || rest[0] == '|'
		afterRepetition = repeats
	}
	if startsAlternative {
		return nil, errEmptyAlternative
	}
	return regexp.CompilePOSIX(translated.String())
}

// startsWithRepetition reports whether a text, which is not empty, starts with *, +, ? or a bound such as {2,3}.
// A brace that no digit follows is a plain character.
func startsWithRepetition(text string) bool {
	if text[0] == '{' {
		return len(text) > 1 && '0' <= text[1] && text[1] <= '9'
	}
	return text[0] == '*' || text[0] == '+' || text[0] == '?'
}

// translateToken returns the first token of a text in Go's syntax, and how many bytes of the text it took.
func translateToken(text string) (token string, size int) {
	switch {
	case text[0] == '\\' && len(text) > 1:
		return regexp.QuoteMeta(text[1:2]), 2
	case text[0] == '{' && startsWithRepetition(text):
		if end := strings.IndexByte(text, '}'); end >= 0 {
			return text[:end+1], end + 1
		}
	case text[0] == '[':
		bracket := leadingBracket(text)
		return strings.ReplaceAll(bracket, `\`, `\\`), len(bracket)
	}
	return text[:1], 1
}

// leadingBracket returns the bracket expression that a text starts with, or all of the text if it is never closed.
func leadingBracket(text string) string {
	// A "]" that comes first, or after "^", is a member and does not close it.
	members := strings.TrimPrefix(text[1:], "^")
	members = strings.TrimPrefix(members, "]")
	for at := len(text) - len(members); at < len(text); at++ {
		if text[at] == ']' {
			return text[:at+1]
		}
		// Nor does the "]" of a class such as [:digit:].
		if strings.HasPrefix(text[at:], "[:") {
			at += strings.Index(text[at:], ":]") + 1
		}
	}
	return text
}

// anyRegex returns a test for whether any of the patterns matches a text. An invalid pattern matches nothing, as in
// LLVM, and gets a warning unless it is empty.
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
