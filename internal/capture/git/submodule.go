package git

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
)

// Gap is a submodule whose change git cannot show.
type Gap struct {
	Folder string
	// Reason continues a sentence that starts with the folder.
	Reason string
}

const submoduleMode = "160000"

// addSubmodules enters each submodule itself. git's --submodule=diff would pass over one that lacks a commit, and
// would run with the user's settings there.
func (c *collector) addSubmodules(ctx context.Context, tree workTree, base string, index []entry) error {
	submodules := slices.DeleteFunc(slices.Clone(index), func(e entry) bool { return e.mode != submoduleMode })
	if len(submodules) == 0 {
		return nil
	}
	before, err := tree.submodulesAt(ctx, base)
	if err != nil {
		return err
	}
	gone := maps.Clone(before)
	for _, submodule := range submodules {
		delete(gone, submodule.name)
	}
	goneCommits := slices.Sorted(maps.Values(gone))
	for _, submodule := range submodules {
		inner := workTree{root: tree.root, prefix: tree.prefix + submodule.name + "/"}
		if err := c.addSubmodule(ctx, inner, before[submodule.name], submodule.hash, goneCommits); err != nil {
			return err
		}
	}
	return nil
}

// addSubmodule adds what a submodule has gained since the commit old, which is empty if its folder is new.
// gone has the commits of the submodules whose folders are no more, since it may be one of them that was moved.
func (c *collector) addSubmodule(ctx context.Context, tree workTree, old, recorded string, gone []string) error {
	folder := strings.TrimSuffix(tree.prefix, "/")
	if _, err := os.Stat(tree.local(".git")); err != nil {
		if old != recorded && !slices.Contains(gone, recorded) {
			c.Gaps = append(c.Gaps, Gap{Folder: folder, Reason: "is not checked out"})
		}
		return nil
	}
	if old != "" && !tree.hasCommit(ctx, old) {
		c.Gaps = append(c.Gaps, Gap{Folder: folder, Reason: fmt.Sprintf("lacks its earlier commit %.12s", old)})
		return nil
	}
	base := old
	var err error
	if base == "" {
		base, err = tree.origin(ctx, gone)
	}
	if err == nil {
		err = c.addTree(ctx, tree, base)
	}
	if err != nil {
		c.Gaps = append(c.Gaps, Gap{Folder: folder, Reason: fmt.Sprintf("cannot be read: %v", err)})
	}
	return ctx.Err()
}

// origin returns the first of some commits that the repository has, or else the tree without files.
func (w workTree) origin(ctx context.Context, commits []string) (string, error) {
	for _, commit := range commits {
		if w.hasCommit(ctx, commit) {
			return commit, nil
		}
	}
	return w.word(ctx, "hash-object", "-t", "tree", "--stdin")
}

func (w workTree) hasCommit(ctx context.Context, commit string) bool {
	_, err := w.run(ctx, "cat-file", "-e", commit+"^{commit}")
	return err == nil
}

// submodulesAt returns the commit that each submodule had, by its folder.
func (w workTree) submodulesAt(ctx context.Context, base string) (map[string]string, error) {
	records, err := w.records(ctx, "ls-tree", "-r", "-d", "-z", base)
	commits := map[string]string{}
	for _, record := range records {
		about, folder, _ := strings.Cut(record, "\t")
		if commit, isSubmodule := strings.CutPrefix(about, submoduleMode+" commit "); isSubmodule {
			commits[folder] = commit
		}
	}
	return commits, err
}
