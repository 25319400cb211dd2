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

// expandResponseFiles replaces each @FILE with the arguments in it. One that names no file stays as it is.
func expandResponseFiles(args []string) ([]string, error) {
	var expanded []string
	files := 0
	var expand func(args []string, depth int) error
	expand = func(args []string, depth int) error {
		for _, arg := range args {
			path, isFile := strings.CutPrefix(arg, "@")
			var data []byte
			var err error
			if isFile {
				data, err = fileio.ReadFile(path, nil)
			}
			if !isFile || errors.Is(err, fs.ErrNotExist) {
				expanded = append(expanded, arg)
				continue
			}
			if files++; err == nil && (depth == maxResponseDepth || files > maxResponseFiles) {
				err = fmt.Errorf("recursive expansion of: '%s' (the limits are %d levels and %d files)", path, maxResponseDepth, maxResponseFiles)
			}
			if err == nil {
				err = expand(splitArguments(fileio.Text(data)), depth+1)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	err := expand(args, 0)
	return expanded, err
}

// splitArguments honours quotes and backslashes. On Windows a backslash escapes only a quote, since paths are full of them.
func splitArguments(text string) (args []string) {
	var word []byte
	var quote byte
	windows := runtime.GOOS == "windows"
	for i := 0; i <= len(text); i++ {
		switch {
		case i == len(text) || quote == 0 && strings.IndexByte(" \t\r\n", text[i]) >= 0:
			if len(word) > 0 {
				args, word = append(args, string(word)), word[:0]
			}
		case text[i] == '\\' && i+1 < len(text) && (!windows || text[i+1] == '"'):
			i++
			word = append(word, text[i])
		case quote != 0 && text[i] == quote:
			quote = 0
		case quote == 0 && (text[i] == '"' || text[i] == '\'' && !windows):
			quote = text[i]
		default:
			word = append(word, text[i])
		}
	}
	return args
}
