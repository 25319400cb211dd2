package llvm

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/profcov/profcov/internal/cli/console"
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
	return e.addAll(console.SplitArguments(fileio.Text(data)), depth+1)
}
