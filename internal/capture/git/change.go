package git

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/srcpath"
)

// Change is what a work tree and its submodules have gained. All paths start at the outermost root.
// It belongs to the caller.
type Change struct {
	// Base is the merge base, at which the change starts.
	Base string
	// Diff is a unified diff. It names binary files without their contents. A text that git takes for binary
	// is named in that way too, and then has a diff of its own.
	Diff []byte
	// ForcedText lists those texts.
	ForcedText []string
	// Tracked lists the files in the index, and Untracked those that git neither tracks nor ignores.
	// A repository that is no submodule is untracked as a whole, with a final slash.
	Tracked, Untracked []string
	// Overlooked lists the edited sources that are marked assume-unchanged or skip-worktree.
	Overlooked []string
	// Gaps are the changed submodules that have no diff.
	Gaps []Gap
}

// Changes compares the work tree, which is what was built, with the merge base of a commit and HEAD.
// isSource tells by its name that a file is text, whatever git takes it for.
func Changes(ctx context.Context, root, commit string, isSource func(name string) bool) (*Change, error) {
	tree := workTree{root: root}
	base, err := tree.word(ctx, "merge-base", commit, "HEAD")
	if err != nil {
		return nil, fmt.Errorf("it has no merge base with HEAD (%w)", err)
	}
	c := collector{Change: Change{Base: base}, isSource: isSource}
	if err := c.addTree(ctx, tree, base); err != nil {
		return nil, err
	}
	return &c.Change, nil
}

// collector adds up the changes of work trees.
type collector struct {
	Change
	isSource func(name string) bool
}

func (c *collector) addTree(ctx context.Context, tree workTree, base string) error {
	index, err := tree.index(ctx)
	if err != nil {
		return err
	}
	for _, file := range index {
		c.Tracked = append(c.Tracked, tree.prefix+file.name)
	}
	untracked, err := tree.records(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return err
	}
	for _, name := range untracked {
		c.Untracked = append(c.Untracked, tree.prefix+name)
	}
	if err := c.addDiff(ctx, tree, base, nil); err != nil {
		return err
	}
	if err := c.addForcedText(ctx, tree, base); err != nil {
		return err
	}
	if err := c.addOverlooked(ctx, tree, index); err != nil {
		return err
	}
	return c.addSubmodules(ctx, tree, base, index)
}

// compare starts a command that compares the work tree with a commit. Unlike "git diff", diff-index heeds no
// setting for prefixes, colours, algorithms, converters or external programs. It would heed diff.renameLimit.
var compare = []string{"diff-index", "--find-renames", "-l1000", "--ignore-submodules=all"}

// addDiff adds the diff of some files as text or, if none is named, that of the whole tree.
func (c *collector) addDiff(ctx context.Context, tree workTree, base string, texts []string) error {
	prefix := "./" + tree.prefix
	options := []string{"--patch", "--unified=0", "--indent-heuristic", "--src-prefix=" + prefix, "--dst-prefix=" + prefix}
	if len(texts) > 0 {
		options = append(options, "--text")
	}
	diff, err := tree.run(ctx, slices.Concat(compare, options, []string{base, "--"}, texts)...)
	c.Diff = append(c.Diff, diff...)
	return err
}

// namesPerCommand keeps a command line within the limits of every system.
const namesPerCommand = 64

// addForcedText asks again for the texts that git takes for binary, as it does those with the attribute -diff.
func (c *collector) addForcedText(ctx context.Context, tree workTree, base string) error {
	records, err := tree.records(ctx, slices.Concat(compare, []string{"--numstat", "-z", base, "--"})...)
	if err != nil {
		return err
	}
	// Each has a file's name or, after a rename, its old and new names.
	var texts [][]string
	for i := 0; i < len(records); i++ {
		added, rest, _ := strings.Cut(records[i], "\t")
		_, name, _ := strings.Cut(rest, "\t")
		names := []string{name}
		if name == "" && i+2 < len(records) {
			names = records[i+1 : i+3]
			name = names[1]
			i += 2
		}
		if added == "-" && (c.isSource(name) || startsAsText(tree.local(name))) {
			texts = append(texts, names)
			c.ForcedText = append(c.ForcedText, tree.prefix+name)
		}
	}
	for some := range slices.Chunk(texts, namesPerCommand) {
		if err := c.addDiff(ctx, tree, base, slices.Concat(some...)); err != nil {
			return err
		}
	}
	return nil
}

// startsAsText is git's own test for a file without attributes: there is no zero among its first 8000 bytes.
func startsAsText(path string) bool {
	file, err := fileio.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, err := file.Head(make([]byte, 8000))
	return err == nil && bytes.IndexByte(head, 0) < 0
}

// entry is a file or a submodule in the index.
type entry struct {
	name, mode, hash string
	// isOverlooked is set if git does not look at the file in the work tree.
	isOverlooked bool
}

func (w workTree) index(ctx context.Context) ([]entry, error) {
	records, err := w.records(ctx, "ls-files", "-z", "--stage", "-v")
	var entries []entry
	for _, record := range records {
		about, name, _ := strings.Cut(record, "\t")
		// The fields are a tag, the mode, the hash and the stage of a merge.
		if fields := strings.Fields(about); len(fields) == 4 {
			isOverlooked := strings.ContainsAny(fields[0], "hsS")
			entries = append(entries, entry{name: name, mode: fields[1], hash: fields[2], isOverlooked: isOverlooked})
		}
	}
	return entries, err
}

// addOverlooked finds the edits that no diff shows, because git is told to trust its index.
func (c *collector) addOverlooked(ctx context.Context, tree workTree, index []entry) error {
	var suspects []entry
	for _, file := range index {
		isRegular := strings.HasPrefix(file.mode, "100")
		if file.isOverlooked && isRegular && c.isSource(file.name) && srcpath.IsFile(tree.local(file.name)) {
			suspects = append(suspects, file)
		}
	}
	for some := range slices.Chunk(suspects, namesPerCommand) {
		args := []string{"hash-object", "--"}
		for _, file := range some {
			args = append(args, file.name)
		}
		output, err := tree.run(ctx, args...)
		if err != nil {
			return err
		}
		hashes := strings.Fields(string(output))
		for i, file := range some {
			if i >= len(hashes) || hashes[i] != file.hash {
				c.Overlooked = append(c.Overlooked, tree.prefix+file.name)
			}
		}
	}
	return nil
}
