package source

import (
	"path/filepath"
	"slices"

	"github.com/profcov/profcov/internal/capture/git"
	"github.com/profcov/profcov/internal/format/snapshot"
	"github.com/profcov/profcov/internal/srcpath"
)

// Repository returns the root of the repository that the operation is about, or else the source root.
func (f *Finder) Repository() string { return srcpath.Resolve("", git.Root(f.Root)) }

// RepositoryOf returns the root at which a snapshot's paths start, given its sources in order. That is Repository,
// unless this is no repository and the sources are in one, as when a report is made from a build folder beside it.
func (f *Finder) RepositoryOf(sources []string) string {
	if len(sources) == 0 || git.IsRoot(f.Repository()) {
		return f.Repository()
	}
	if root := git.Root(filepath.Dir(sources[len(sources)/2])); filepath.IsAbs(root) && git.IsRoot(root) {
		return srcpath.Resolve("", root)
	}
	return f.Repository()
}

// ResolveSaved is Resolve for the paths of a snapshot. It takes the snapshot's own path, and the repository
// that its header names, if any. Those say where the sources may be, should they not be in this repository.
func (f *Finder) ResolveSaved(paths []string, file, repository string) []string {
	root := f.rootOfSaved(paths, file, repository)
	resolved := make([]string, len(paths))
	for i, path := range paths {
		if relative, isWithin := snapshot.CutRepository(path); isWithin && !f.resolver.Maps(relative) {
			resolved[i] = f.Resolve(root, relative)
		} else {
			resolved[i] = f.Resolve("", path)
		}
	}
	return resolved
}

// rootOfSaved returns the first of the likely folders that has any of the sources.
func (f *Finder) rootOfSaved(paths []string, file, repository string) string {
	beside := srcpath.Resolve(f.Filter.Root, filepath.Dir(file))
	roots := []string{f.Repository(), f.Root, repository, srcpath.Resolve("", git.Root(beside))}
	for _, root := range roots {
		exists := func(path string) bool {
			relative, isWithin := snapshot.CutRepository(path)
			return isWithin && srcpath.IsFile(srcpath.Resolve(root, relative))
		}
		if root != "" && slices.ContainsFunc(paths, exists) {
			return root
		}
	}
	return roots[0]
}
