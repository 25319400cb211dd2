package pipeline

import (
	"context"
	"maps"
	"slices"

	"github.com/profcov/profcov/internal/capture/git"
	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/impact"
	"github.com/profcov/profcov/internal/source"
	"github.com/profcov/profcov/internal/srcpath"
)

// Change is what the work tree has gained and lost since it parted from a revision.
type Change struct {
	Revision string
	// Unrelated has globs for the files that no test depends on.
	Unrelated []string
}

// TestsForChange selects, among the tests of some snapshots, those that a change could break.
func TestsForChange(ctx context.Context, options *config.Options, change Change) (*impact.Selection, diag.List) {
	withTests := *options
	withTests.Tests.Wanted = true
	finder := source.NewFinder(&options.Sources)
	m, problems := measureInputs(ctx, &withTests, finder, false)
	if m.coverage == nil {
		return nil, conclude(ctx, m.in, options, problems)
	}
	selection, err := m.selectTests(ctx, finder, change)
	return unlessFailed(selection, conclude(ctx, m.in, options, problems.With(err)))
}

func (m measurement) selectTests(ctx context.Context, finder *source.Finder, change Change) (*impact.Selection, error) {
	saved := &m.in.Builds.Saved
	if len(saved.Tests) == 0 || m.hasOriginals() {
		return nil, diag.Errorf(diag.Unsupported, "--diff takes only snapshots with the coverage of each test").
			WithFix("record one with profcov run --per-test --save FILE, and give only that")
	}
	root := finder.RepositoryOf(slices.Sorted(maps.Keys(saved.Texts)))
	unusable := func(err error) error {
		return diag.Errorf(diag.DiffUnusable, "git cannot compare the work tree with it: %v", err).In(change.Revision).
			WithFix("give a branch or a commit, and fetch its history (GitHub: fetch-depth: 0; GitLab: GIT_DEPTH: 0)")
	}
	commit, err := git.Commit(ctx, root, change.Revision)
	if err != nil {
		return nil, unusable(err)
	}
	base, err := git.MergeBase(ctx, root, commit)
	if err != nil {
		return nil, unusable(err)
	}
	record := impact.NewRecord(m.in.Builds, m.lines.BySource, root)
	isUnrelated := m.unrelatedFiles(change.Unrelated, finder.Filter.Root, root)
	selection, err := impact.Select(ctx, record, impact.Change{Base: base, IsUnrelated: isUnrelated})
	if err != nil {
		return nil, unusable(err)
	}
	return selection, nil
}

// unrelatedFiles returns a function that reports the snapshots
// themselves, and what matches globs that were typed in a folder.
func (m measurement) unrelatedFiles(globs []string, folder, root string) func(path string) bool {
	repository := srcpath.Repository{Root: root}
	isSnapshot := map[string]bool{}
	for _, file := range m.in.Builds.Saved.Files {
		isSnapshot[repository.Target(srcpath.Resolve(folder, file.Path))] = true
	}
	filter := srcpath.Filter{Exclude: globs, AllFiles: true, Root: folder}
	return func(path string) bool {
		return isSnapshot[path] || filter.Judge(srcpath.Resolve(root, path), map[string]bool{}) != srcpath.Kept
	}
}

// uncommitted lists the tracked files that are not as HEAD has them. If git cannot tell, that is the whole tree.
func uncommitted(ctx context.Context, root string) (paths []string) {
	differences, err := git.Differences(ctx, root, "HEAD")
	if err != nil {
		return []string{"."}
	}
	for _, difference := range differences {
		paths = append(paths, difference.Path)
	}
	return paths
}
