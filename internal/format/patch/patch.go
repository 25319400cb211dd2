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
func Parse(data []byte) ([]File, error) {
	text := strings.Join(fileio.Lines(fileio.Text(data)), "\n") + "\n"
	// The lines that name a file in every dialect are enough, and git's own assume its default prefixes.
	parsed, _, err := gitdiff.Parse(strings.NewReader(strings.ReplaceAll("\n"+text, "\ndiff --git ", "\ndiff ")[1:]))
	switch {
	case err != nil:
		return nil, errors.New(strings.TrimPrefix(err.Error(), "gitdiff: "))
	case strings.HasPrefix(text, "diff --cc ") || strings.Contains(text, "\ndiff --cc "):
		return nil, errors.New("this is the combined diff of a merge")
	case len(parsed) == 0 && strings.Contains(text, "\r@@ -"):
		return nil, errors.New("its lines end in a bare carriage return")
	case len(parsed) == 0 && strings.TrimSpace(text) != "" && !strings.Contains("\n"+text, "\ndiff "):
		return nil, errors.New("this is not a unified diff")
	}
	var files []File
	for _, p := range parsed {
		file := File{Path: srcpath.Resolve("", strings.TrimSpace(p.NewName))}
		for _, fragment := range p.TextFragments {
			number := uint32(fragment.NewPosition)
			for _, line := range fragment.Lines {
				if line.Op == gitdiff.OpAdd {
					file.Added = append(file.Added, Line{number, strings.TrimSuffix(line.Line, "\n")})
				}
				if line.New() {
					number++
				}
			}
		}
		if len(file.Added) > 0 {
			files = append(files, file)
		}
	}
	slices.SortStableFunc(files, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	return files, nil
}
