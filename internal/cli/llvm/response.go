package llvm

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"strings"

	"github.com/profcov/profcov/internal/fileio"
)

// Limits, far above real use, that end cycles and files that include each other many times over.
const (
	maxResponseDepth = 32
	maxResponseFiles = 4096
)

// expandResponseFiles replaces each @FILE with the arguments in that file, which may name more such files.
// An @FILE that does not exist stays as it is, since it may be an ordinary argument.
func expandResponseFiles(args []string) ([]string, error) {
	var e expansion
	err := e.addAll(args, 0)
	return e.args, err
}

// expansion is a command line whose response files are being replaced.
type expansion struct {
	args      []string
	filesRead int
}

// addAll adds arguments that were found inside depth levels of response files.
func (e *expansion) addAll(args []string, depth int) error {
	for _, arg := range args {
		if !strings.HasPrefix(arg, "@") {
			e.args = append(e.args, arg)
		} else if err := e.addFile(arg[1:], depth); err != nil {
			return err
		}
	}
	return nil
}

func (e *expansion) addFile(path string, depth int) error {
	data, err := fileio.ReadFile(path, nil)
	if errors.Is(err, fs.ErrNotExist) {
		e.args = append(e.args, "@"+path)
		return nil
	}
	if err != nil {
		return err
	}
	e.filesRead++
	if depth == maxResponseDepth || e.filesRead > maxResponseFiles {
		return fmt.Errorf("recursive expansion of: '%s' (the limits are %d levels and %d files)",
			path, maxResponseDepth, maxResponseFiles)
	}
	return e.addAll(splitArguments(fileio.Text(data)), depth+1)
}

// splitArguments splits a response file at the white space that is neither quoted nor escaped. Empty arguments are
// dropped. On Windows only double quotes count, and a backslash escapes only those, since paths are full of them.
func splitArguments(text string) []string {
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
