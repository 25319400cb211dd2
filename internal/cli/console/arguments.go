package console

import (
	"runtime"
	"strings"
)

// SplitArguments splits a command line at the white space that is neither quoted nor escaped. Empty arguments are
// dropped. On Windows only double quotes count, and a backslash escapes only those, since paths are full of them.
func SplitArguments(text string) []string {
	var (
		args      []string
		word      []byte
		openQuote byte // 0 outside quotes
	)
	endWord := func() {
		if len(word) > 0 {
			args = append(args, string(word))
			word = word[:0]
		}
	}
	onWindows := runtime.GOOS == "windows"
	for i := 0; i < len(text); i++ {
		c := text[i]
		isSpace := strings.IndexByte(" \t\r\n", c) >= 0
		isQuote := c == '"' || (c == '\'' && !onWindows)
		isEscape := c == '\\' && i+1 < len(text) && (!onWindows || text[i+1] == '"')
		switch {
		case isSpace && openQuote == 0:
			endWord()
		case isEscape:
			i++
			word = append(word, text[i])
		case isQuote && openQuote == 0:
			openQuote = c
		case isQuote && openQuote == c:
			openQuote = 0
		default:
			word = append(word, c)
		}
	}
	endWord()
	return args
}
