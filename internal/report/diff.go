package report

import (
	"context"
	"io"
	"slices"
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
	// emptyFile is the name of a diff file that has nothing in it.
	emptyFile string

	// The rest is known only if git made the diff, and is as in git.Change.
	base               string
	tracked, untracked map[string]bool
	overlooked         []string
	gaps               []git.Gap
}

const fetchFix = "fetch the branch with its history (GitHub: fetch-depth: 0; GitLab: GIT_DEPTH: 0), or give a diff file"

// ReadDiff reads the changes since a git revision, or those in a file or, for "-", in stdin.
// It tries a revision first, since a build may well leave a file called main. An empty name gives nil.
func ReadDiff(ctx context.Context, name string, stdin io.Reader, finder *source.Finder) (*Diff, error) {
	if name == "" {
		return nil, nil
	}
	repository := finder.Repository()
	commit, noCommit := git.Commit(ctx, repository, name)
	if noCommit == nil && name != "-" {
		return diffSince(ctx, repository, commit, name)
	}
	text, noFile := fileio.ReadFile(name, stdin)
	if noFile == nil {
		return diffInFile(text, name)
	}
	if base, _, isRange := strings.Cut(name, ".."); isRange && base != "" {
		return nil, diag.Errorf(diag.DiffUnusable, "this is a range").In(name).
			WithFix("give only %s; the diff runs from the merge base to the working tree", base)
	}
	return nil, diag.Errorf(diag.DiffUnusable, "this is neither a revision nor a file").In(name).
		WithNote("git: %v", noCommit).WithNote("%v", noFile).WithFix(fetchFix)
}

func diffSince(ctx context.Context, repository, commit, name string) (*Diff, error) {
	change, err := git.Changes(ctx, repository, commit, func(name string) bool { return kindOf(name) != otherFile })
	if err != nil {
		return nil, diag.Errorf(diag.DiffUnusable, "%v", err).In(name).WithFix(fetchFix)
	}
	files, err := parseDiff(change.Diff, name)
	if err != nil {
		return nil, err
	}
	hasText := setOf(change.ForcedText)
	files = slices.DeleteFunc(files, func(f patch.File) bool { return f.Omitted == patch.Binary && hasText[f.Path] })
	return &Diff{
		files:      files,
		base:       change.Base,
		tracked:    setOf(change.Tracked),
		untracked:  setOf(change.Untracked),
		overlooked: change.Overlooked,
		gaps:       change.Gaps,
	}, nil
}

func diffInFile(text []byte, name string) (*Diff, error) {
	if strings.TrimSpace(fileio.Text(text)) == "" {
		return &Diff{emptyFile: name}, nil
	}
	files, err := parseDiff(text, name)
	if err != nil {
		return nil, err
	}
	return &Diff{files: files}, nil
}

func parseDiff(text []byte, name string) ([]patch.File, error) {
	files, err := patch.Parse(text)
	if err != nil {
		return nil, diag.Errorf(diag.DiffUnusable, "%v", err).In(name).
			WithFix("give a branch that git has, or the plain output of git diff or diff -u")
	}
	return files, nil
}

// isUntracked reports whether git neither tracks nor ignores a file, or the repository of its own that holds it.
func (d *Diff) isUntracked(relative string) bool {
	for end, char := range relative {
		if char == '/' && d.untracked[relative[:end+1]] {
			return true
		}
	}
	return d.untracked[relative]
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
