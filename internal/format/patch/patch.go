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
	// Omitted says why Added is empty, if the diff names the file without showing its lines.
	Omitted Omission
}

// Line is a line that is new or changed.
type Line struct {
	Number uint32
	Text   string
}

// Parse reads a unified diff. It returns the files that gain a line or may do so, in the order of their paths.
// An empty diff has none; text that is no diff is an error.
func Parse(data []byte) ([]File, error) {
	lines := fileio.Lines(fileio.Text(data))
	files := omittedFiles(lines)
	parsed, err := parseDiff(lines, len(files) > 0)
	if err != nil {
		return nil, err
	}
	for _, p := range parsed {
		name := cleanPath(p.NewName)
		switch added := addedLines(p); {
		case len(added) == 1 && subprojectLine.MatchString(added[0].Text):
			files = append(files, File{Path: name, Omitted: Submodule})
		case len(added) > 0:
			files = append(files, File{Path: name, Added: added})
		}
	}
	slices.SortStableFunc(files, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	return files, nil
}

func cleanPath(name string) string { return srcpath.Resolve("", strings.TrimSpace(name)) }

// parseDiff also refuses what the library would take for a diff without changes.
func parseDiff(lines []string, namesFiles bool) ([]*gitdiff.File, error) {
	// With a newline before the first line too, "\nX" finds any line that starts with X.
	text := "\n" + strings.Join(withNewNames(lines), "\n") + "\n"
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
	case len(parsed) == 0 && !namesFiles && strings.TrimSpace(text) != "" && !strings.Contains(text, "\ndiff "):
		return nil, errors.New("this is not a unified diff")
	}
	return parsed, nil
}

// withNewNames repeats each file's new name in place of its old one. Given util.h and util.hpp, the library
// would take the shorter. That is right only for a working copy, as in "diff -u a.c a.c.new".
func withNewNames(lines []string) []string {
	lines = slices.Clone(lines)
	for i := 0; i+2 < len(lines); i++ {
		before, hasBefore := strings.CutPrefix(lines[i], "--- ")
		after, hasAfter := strings.CutPrefix(lines[i+1], "+++ ")
		if !hasBefore || !hasAfter || !strings.HasPrefix(lines[i+2], "@@ ") {
			continue
		}
		oldName, _, _ := strings.Cut(before, "\t")
		newName, _, _ := strings.Cut(after, "\t")
		isFromGit := i > 0 && strings.HasPrefix(lines[i-1], "index ")
		isWorkingCopy := !isFromGit && strings.HasPrefix(newName, oldName+".")
		// A file that is created or deleted has no name on one side.
		if !isWorkingCopy && oldName != "/dev/null" && newName != "/dev/null" {
			lines[i] = "--- " + newName
		}
	}
	return lines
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
