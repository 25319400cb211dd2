package git

import (
	"context"
	"strings"
)

// Difference is a tracked file that is not as a commit has it. A renamed file is a deleted one and a new one.
type Difference struct {
	Path string
	// Oddity continues a sentence that starts with the path. It is empty if only the contents of a plain file differ.
	Oddity string
}

// MergeBase returns the commit at which HEAD parted from another.
func MergeBase(ctx context.Context, root, commit string) (string, error) {
	return workTree{root: root}.word(ctx, "merge-base", commit, "HEAD")
}

// Files lists the tracked ones, in submodules too, and those that git neither tracks nor ignores.
func Files(ctx context.Context, root string) (tracked, untracked []string, err error) {
	tree := workTree{root: root}
	tracked, err = tree.records(ctx, "ls-files", "-z", "--recurse-submodules")
	if err != nil {
		return nil, nil, err
	}
	untracked, err = tree.records(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	return tracked, untracked, err
}

// Differences compares the work tree with a commit. It looks at the files that git is told to overlook too.
func Differences(ctx context.Context, root, commit string) ([]Difference, error) {
	tree := workTree{root: root}
	records, err := tree.records(ctx, "diff-index", "--raw", "--numstat", "-z", "--no-renames",
		"--ignore-submodules=untracked", "--end-of-options", commit, "--")
	if err != nil {
		return nil, err
	}
	// The raw records come first. They have the modes, but also name the files that were only touched.
	var differences []Difference
	isOdd := map[string]bool{}
	for ; len(records) >= 2 && strings.HasPrefix(records[0], ":"); records = records[2:] {
		modes := strings.Fields(records[0][1:])
		if oddity := oddityOf(modes[0], modes[1]); oddity != "" {
			differences = append(differences, Difference{Path: records[1], Oddity: oddity})
			isOdd[records[1]] = true
		}
	}
	for _, record := range records {
		if fields := strings.SplitN(record, "\t", 3); len(fields) == 3 && !isOdd[fields[2]] {
			differences = append(differences, Difference{Path: fields[2]})
		}
	}

	index, err := tree.index(ctx)
	if err != nil {
		return nil, err
	}
	c := collector{isSource: func(string) bool { return true }}
	err = c.addOverlooked(ctx, tree, index)
	for _, path := range c.Overlooked {
		differences = append(differences, Difference{Path: path})
	}
	return differences, err
}

func oddityOf(oldMode, newMode string) string {
	const absent = "000000"
	switch {
	case oldMode == absent:
		return "is new"
	case newMode == absent:
		return "is deleted"
	case oldMode != newMode:
		return "has another mode"
	case newMode == submoduleMode:
		return "is a submodule that has changed"
	}
	return ""
}
