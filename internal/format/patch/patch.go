// Package patch finds the lines that a change adds.
package patch

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/srcpath"
)

// File is a file as the change leaves it.
type File struct {
	// Path is spelt as in the diff, with forward slashes.
	Path  string
	Added []Line
}

// Line is a line that is new or changed.
type Line struct {
	Number uint32
	Text   string
}

// Parse reads a unified diff. It returns the files that gain a line, in the order of their paths.
// An empty diff has none; text that is no diff is an error.
func Parse(data []byte) ([]File, error) {
	parsed, err := parseDiff(data)
	if err != nil {
		return nil, err
	}
	var files []File
	for _, p := range parsed {
		if added := addedLines(p); len(added) > 0 {
			files = append(files, File{Path: srcpath.Resolve("", strings.TrimSpace(p.NewName)), Added: added})
		}
	}
	slices.SortStableFunc(files, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	return files, nil
}

// parseDiff also refuses what the library would take for a diff without changes.
func parseDiff(data []byte) ([]*gitdiff.File, error) {
	// With a newline before the first line too, "\nX" finds any line that starts with X.
	text := "\n" + strings.Join(fileio.Lines(fileio.Text(data)), "\n") + "\n"
	// git's own headers assume its default prefixes. The "---" and "+++" lines of every dialect are enough.
	plain := strings.ReplaceAll(text, "\ndiff --git ", "\ndiff ")
	parsed, _, err := gitdiff.Parse(strings.NewReader(plain[1:]))
	switch {
	case err != nil:
		return nil, errors.New(strings.TrimPrefix(err.Error(), "gitdiff: "))
	case strings.Contains(text, "\ndiff --cc "):
		return nil, errors.New("this is the combined diff of a merge")
	case len(parsed) == 0 && strings.Contains(text, "\r@@ -"):
		return nil, errors.New("its lines end in a bare carriage return")
	case len(parsed) == 0 && strings.TrimSpace(text) != "" && !strings.Contains(text, "\ndiff "):
		return nil, errors.New("this is not a unified diff")
	}
	return parsed, nil
}

func addedLines(file *gitdiff.File) (added []Line) {
	for _, fragment := range file.TextFragments {
		number := uint32(fragment.NewPosition)
		for _, line := range fragment.Lines {
			if line.Op == gitdiff.OpAdd {
				added = append(added, Line{Number: number, Text: strings.TrimSuffix(line.Line, "\n")})
			}
			if line.New() {
				number++
			}
		}
	}
	return added
}
