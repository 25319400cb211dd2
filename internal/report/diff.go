package report

import (
	"context"
	"io"
	"strings"

	"github.com/profcov/profcov/internal/capture/git"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/patch"
	"github.com/profcov/profcov/internal/source"
)

// Diff is the change whose coverage is wanted. It does not change once it is read.
type Diff struct {
	files []patch.File
	// untracked are the files that git's diff cannot show.
	untracked []string
}

const fetchFix = "fetch the branch with its history (GitHub: fetch-depth: 0; GitLab: GIT_DEPTH: 0), or give a diff file"

// ReadDiff reads the changes since a git revision, or those in a file or, for "-", in stdin.
// It tries a revision first, since a build may well leave a file called main. An empty name gives nil.
func ReadDiff(ctx context.Context, name string, stdin io.Reader, finder *source.Finder) (*Diff, error) {
	if name == "" {
		return nil, nil
	}
	repository := repositoryRoot(finder)
	commit, noCommit := git.Commit(ctx, repository, name)
	if noCommit == nil && name != "-" {
		return diffSince(ctx, repository, commit, name)
	}
	text, noFile := fileio.ReadFile(name, stdin)
	if noFile == nil {
		return parseDiff(text, name, nil)
	}
	if base, _, isRange := strings.Cut(name, ".."); isRange && base != "" {
		return nil, diag.Errorf(diag.DiffUnusable, "this is a range").In(name).
			WithFix("give only %s; the diff runs from the merge base to the working tree", base)
	}
	return nil, diag.Errorf(diag.DiffUnusable, "this is neither a revision nor a file").In(name).
		WithNote("git: %v", noCommit).WithNote("%v", noFile).WithFix(fetchFix)
}

func diffSince(ctx context.Context, repository, commit, name string) (*Diff, error) {
	unusable := func(err error) error { return diag.Errorf(diag.DiffUnusable, "%v", err).In(name).WithFix(fetchFix) }
	untracked, err := git.Untracked(ctx, repository)
	if err != nil {
		return nil, unusable(err)
	}
	text, err := git.Changes(ctx, repository, commit)
	if err != nil {
		return nil, unusable(err)
	}
	return parseDiff(text, name, untracked)
}

func parseDiff(text []byte, name string, untracked []string) (*Diff, error) {
	files, err := patch.Parse(text)
	if err != nil {
		return nil, diag.Errorf(diag.DiffUnusable, "%v", err).In(name).
			WithFix("give a branch that git has, or the plain output of git diff or diff -u")
	}
	return &Diff{files: files, untracked: untracked}, nil
}
