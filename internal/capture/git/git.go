// Package git asks git what a branch has changed. It runs the user's own git, and never changes the repository.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Root returns the work tree that holds a folder, or else the folder.
func Root(folder string) string {
	for at := folder; ; at = filepath.Dir(at) {
		if _, err := os.Stat(filepath.Join(at, ".git")); err == nil {
			return at
		}
		if at == filepath.Dir(at) {
			return folder
		}
	}
}

// run returns what a git command prints. If it fails, the error is the first line of its complaint.
func run(ctx context.Context, root string, args ...string) ([]byte, error) {
	output, err := exec.CommandContext(ctx, "git", append([]string{"-C", root}, args...)...).Output()
	if exit, isExit := errors.AsType[*exec.ExitError](err); isExit {
		message, _, _ := strings.Cut(string(exit.Stderr), "\n")
		err = errors.New(cmp.Or(strings.TrimPrefix(message, "fatal: "), exit.Error()))
	}
	return output, err
}

// Commit returns the commit that a name stands for. It tries origin/NAME too, since CI systems fetch a branch only so.
func Commit(ctx context.Context, root, name string) (string, error) {
	var first error
	for _, candidate := range []string{name, "origin/" + name} {
		output, err := run(ctx, root, "rev-parse", "--verify", "--end-of-options", candidate+"^{commit}")
		if err == nil {
			return string(bytes.TrimSpace(output)), nil
		}
		first = cmp.Or(first, err)
	}
	return "", first
}

// Changes returns the diff from the merge base of a commit and HEAD to the work tree, which is what was built.
func Changes(ctx context.Context, root, commit string) ([]byte, error) {
	base, err := run(ctx, root, "merge-base", commit, "HEAD")
	if err != nil {
		return nil, fmt.Errorf("it has no merge base with HEAD (%w)", err)
	}
	// Each option overrides something in the user's settings that would change the diff's form.
	return run(ctx, root, "diff", "--unified=0", "--text", "--find-renames", "--submodule=diff",
		"--no-color", "--no-ext-diff", "--no-textconv", "--no-relative", "--src-prefix=./", "--dst-prefix=./",
		string(bytes.TrimSpace(base)), "--")
}

// Untracked lists the files that git neither tracks nor ignores, from the root.
func Untracked(ctx context.Context, root string) ([]string, error) {
	output, err := run(ctx, root, "ls-files", "-z", "--others", "--exclude-standard")
	return strings.FieldsFunc(string(output), func(r rune) bool { return r == 0 }), err
}
