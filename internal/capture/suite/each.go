package suite

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/capture/process"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
)

const placeholder = "{}"

// Each returns a test for each file below a folder, or for each line of an @list. Its
// command has that path or line in place of every {}. The list "@-" is read from stdin.
func Each(source string, stdin io.Reader, command process.Command) (*Suite, error) {
	if !slices.ContainsFunc(command.Args, func(arg string) bool { return strings.Contains(arg, placeholder) }) {
		return nil, errors.New("--each needs {} in the command, to stand for each file or line")
	}
	var names []string
	var err error
	if list, isList := strings.CutPrefix(source, "@"); isList {
		names, err = linesOf(list, stdin)
	} else {
		names, err = filesBelow(source)
	}
	if err != nil {
		return nil, diag.From(err, diag.InputUnreadable).
			WithFix("give --each a folder, or @ and a file that has one name on each line")
	}
	if len(names) == 0 {
		return nil, diag.Errorf(diag.RunFailed, "it is empty, so there is no test to run").In(source).
			WithFix("give --each a folder that has files, or a list that has lines")
	}
	suite := new(Suite)
	for _, name := range names {
		own := command
		own.Args = nil
		for _, arg := range command.Args {
			own.Args = append(own.Args, strings.ReplaceAll(arg, placeholder, name))
		}
		suite.Tests = append(suite.Tests, Test{Name: name, Command: own})
	}
	return suite, nil
}

// linesOf returns the lines of a list that are not blank, each once.
func linesOf(list string, stdin io.Reader) (names []string, err error) {
	data, err := fileio.ReadFile(list, stdin)
	isTaken := map[string]bool{"": true}
	endsLine := func(r rune) bool { return r == '\n' || r == '\r' }
	for line := range strings.FieldsFuncSeq(fileio.Text(data), endsLine) {
		if name := strings.TrimSpace(line); !isTaken[name] {
			isTaken[name] = true
			names = append(names, name)
		}
	}
	return names, err
}

// filesBelow returns paths that no program takes for options. A link to a file counts as a file.
func filesBelow(folder string) (paths []string, err error) {
	if _, err := os.ReadDir(folder); err != nil {
		return nil, err
	}
	// The separator makes the walk enter a folder that is a link.
	err = filepath.WalkDir(folder+string(filepath.Separator), func(path string, _ fs.DirEntry, err error) error {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			if strings.HasPrefix(path, "-") || filepath.Dir(path) == "." {
				path = "." + string(filepath.Separator) + path
			}
			paths = append(paths, path)
		}
		return err
	})
	return paths, err
}
