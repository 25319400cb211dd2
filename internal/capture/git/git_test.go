package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/testkit"
)

// repository is a work tree that knows nothing of the user's settings.
type repository struct {
	t    *testing.T
	root string
}

// newRepository has one commit, of a.c, which is also origin/base.
func newRepository(t *testing.T) repository {
	testkit.Need(t, "git")
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(t.TempDir(), "none"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	r := repository{t: t, root: t.TempDir()}
	r.git("init")
	r.git("config", "user.name", "test")
	r.git("config", "user.email", "test@example.com")
	r.commit("a.c", "first\n")
	r.git("update-ref", "refs/remotes/origin/base", "HEAD")
	return r
}

func (r repository) git(args ...string) string {
	r.t.Helper()
	output, err := workTree{root: r.root}.run(r.t.Context(), args...)
	if err != nil {
		r.t.Fatal(args, err)
	}
	return strings.TrimSpace(string(output))
}

func (r repository) write(name, text string) {
	if err := os.WriteFile(filepath.Join(r.root, name), []byte(text), 0o666); err != nil {
		r.t.Fatal(err)
	}
}

func (r repository) commit(name, text string) {
	r.write(name, text)
	r.git("add", name)
	r.git("commit", "-m", name)
}

func isC(name string) bool { return strings.HasSuffix(name, ".c") }

func (r repository) changes(commit string) *Change {
	r.t.Helper()
	change, err := Changes(r.t.Context(), r.root, commit, isC)
	if err != nil {
		r.t.Fatal(err)
	}
	return change
}

func TestRootIsFoundFromBelow(t *testing.T) {
	r := newRepository(t)
	if got := Root(filepath.Join(r.root, "build", "deep")); got != r.root {
		t.Errorf("got %s, want %s", got, r.root)
	}
}

func TestCommitFallsBackToOrigin(t *testing.T) {
	r := newRepository(t)
	if got, err := Commit(t.Context(), r.root, "base"); err != nil || got != r.git("rev-parse", "HEAD") {
		t.Errorf("got %q and the error %v", got, err)
	}
	if got, err := Commit(t.Context(), r.root, "unknown"); err == nil {
		t.Errorf("an unknown name gives %q", got)
	}
}

func TestChangesRunFromTheMergeBaseToTheWorkTree(t *testing.T) {
	r := newRepository(t)
	r.git("checkout", "-b", "theirs")
	r.commit("theirs.c", "elsewhere\n")
	r.git("checkout", "-b", "ours", "origin/base")
	r.commit("a.c", "first\ncommitted\n")
	r.write("a.c", "first\ncommitted\nedited\n")
	r.git("config", "color.diff", "always")
	r.git("config", "diff.noprefix", "true")

	diff := string(r.changes("theirs").Diff)
	hasOurs := strings.Contains(diff, "\n+++ ./a.c\n") && strings.HasSuffix(diff, "\n+committed\n+edited\n")
	if !hasOurs || strings.Contains(diff, "theirs.c") {
		t.Errorf("the diff is:\n%s", diff)
	}
}

func TestUnrelatedHistoryHasNoChanges(t *testing.T) {
	r := newRepository(t)
	r.git("checkout", "--orphan", "alone")
	r.commit("b.c", "")
	_, err := Changes(t.Context(), r.root, "origin/base", isC)
	if err == nil || !strings.Contains(err.Error(), "no merge base") {
		t.Errorf("error %v", err)
	}
}

func TestUntrackedLeavesOutIgnoredFiles(t *testing.T) {
	r := newRepository(t)
	r.commit(".gitignore", "*.o\n")
	r.write("a.o", "")
	r.write("new é.c", "")
	if got := r.changes("HEAD").Untracked; !slices.Equal(got, []string{"new é.c"}) {
		t.Errorf("got %q", got)
	}
}

func TestOnlyTextIsAskedFor(t *testing.T) {
	r := newRepository(t)
	r.commit(".gitattributes", "*.def -diff\n")
	r.commit("[x].def", "marked\n")
	r.commit("x.def", "\x00pixels\n")
	r.commit("odd.c", "source // \x00\n")
	diff := string(r.changes("origin/base").Diff)
	if !strings.Contains(diff, "+marked") || !strings.Contains(diff, "+source") || strings.Contains(diff, "pixels") {
		t.Errorf("the diff is:\n%s", diff)
	}
}

func TestEditsThatGitIsToldToOverlookAreNamed(t *testing.T) {
	r := newRepository(t)
	r.commit("b.c", "")
	r.commit("same.c", "")
	r.git("update-index", "--assume-unchanged", "a.c", "same.c")
	r.git("update-index", "--skip-worktree", "b.c")
	r.write("a.c", "edited\n")
	r.write("b.c", "edited\n")
	if got := r.changes("HEAD").Overlooked; !slices.Equal(got, []string{"a.c", "b.c"}) {
		t.Errorf("got %q", got)
	}
}
