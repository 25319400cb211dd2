// Package bazel knows the files that "bazel coverage" hands to its two generators, and how it spells sources.
// The first generator runs after each test, and the second once, on what all of those wrote.
package bazel

import (
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
)

// readList returns the lines of one of Bazel's lists, without the blank ones.
func readList(path, fix string) ([]string, error) {
	data, err := fileio.ReadFile(path, nil)
	if err != nil {
		return nil, diag.From(err, diag.InputUnreadable).WithFix("%s", fix)
	}
	isBlank := func(line string) bool { return strings.TrimSpace(line) == "" }
	return slices.DeleteFunc(fileio.Lines(fileio.Text(data)), isBlank), nil
}
