// Package git asks git what a branch has changed. It runs the user's own git, and never changes the repository.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Root returns the work tree that holds a folder, or else the folder.
func Root(folder string) string {
	for at := folder; ; at = filepath.Dir(at) {
		if IsRoot(at) {
			return at
		}
		if at == filepath.Dir(at) {
			return folder
		}
	}
}

// IsRoot reports the top folder of a work tree.
func IsRoot(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, ".git"))
	return err == nil
}

// workTree is a repository's checkout, or that of a submodule at any depth.
type workTree struct {
	// root is the outermost work tree. prefix leads from there to a submodule, and ends in a slash.
	root, prefix string
}

// local returns where a file of the work tree is on this machine.
func (w workTree) local(name string) string { return filepath.Join(w.root, w.prefix, name) }

// outerVariables name a repository. git sets them for hooks, and a submodule must not inherit them.
var outerVariables = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}

// run returns what a git command prints. If it fails, the error is the first line of its complaint.
func (w workTree) run(ctx context.Context, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, "git", append([]string{"-C", w.local(""), "--literal-pathspecs"}, args...)...)
	command.Env = slices.DeleteFunc(command.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return strings.HasSuffix(name, "_PATHSPECS") || w.prefix != "" && slices.Contains(outerVariables, name)
	})
	output, err := command.Output()
	if exit, isExit := errors.AsType[*exec.ExitError](err); isExit {
		message, _, _ := strings.Cut(string(exit.Stderr), "\n")
		err = errors.New(cmp.Or(strings.TrimPrefix(message, "fatal: "), exit.Error()))
	}
	return output, err
}

// word runs a command that prints one word, such as a hash.
func (w workTree) word(ctx context.Context, args ...string) (string, error) {
	output, err := w.run(ctx, args...)
	return string(bytes.TrimSpace(output)), err
}

// records runs a command that ends each item with a zero byte, as -z makes it do.
func (w workTree) records(ctx context.Context, args ...string) ([]string, error) {
	output, err := w.run(ctx, args...)
	return strings.FieldsFunc(string(output), func(r rune) bool { return r == 0 }), err
}

// Commit returns the commit that a name stands for. It tries origin/NAME too, since CI systems fetch a branch only so.
func Commit(ctx context.Context, root, name string) (string, error) {
	var first error
	for _, candidate := range []string{name, "origin/" + name} {
		commit, err := workTree{root: root}.word(ctx, "rev-parse", "--verify", "--end-of-options", candidate+"^{commit}")
		if err == nil {
			return commit, nil
		}
		first = cmp.Or(first, err)
	}
	return "", first
}

// Head returns the commit that is checked out. That is "" without a repository, a first commit or git.
func Head(ctx context.Context, root string) string {
	if !IsRoot(root) {
		return ""
	}
	commit, _ := Commit(ctx, root, "HEAD")
	return commit
}

// Blob returns the contents that a file had in a commit. Its path starts at the root.
func Blob(ctx context.Context, root, commit, path string) ([]byte, error) {
	return workTree{root: root}.run(ctx, "cat-file", "blob", "--end-of-options", commit+":"+path)
}
