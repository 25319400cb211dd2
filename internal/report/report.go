// Package report joins coverage to the sources' text, their exclusion markers and a diff,
// checks the thresholds, and writes every output in one pass, so that all totals agree.
package report

import (
	"context"
	"os"
	"path"
	"slices"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/snapshot"
	"github.com/profcov/profcov/internal/pertest"
	"github.com/profcov/profcov/internal/policy"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/source"
	"github.com/profcov/profcov/internal/srcpath"
)

// Coverage is what was measured, under the paths that the sources have on this machine.
type Coverage struct {
	Program *cover.Program
	// MacroPaths has the local path of every file that definitions refer to, reported or not.
	MacroPaths []string
	// Used says what it was made from. What only the sources' text can tell is still zero.
	Used render.Used
	// Texts has what the snapshots among the inputs know of each file's text, and Commits says where they were saved.
	Texts   map[string][]snapshot.Text
	Commits []string
	// Head returns the commit that is checked out, or "". It is nil if the snapshots say what was measured.
	Head func() string
	// Suite is set if the options ask for tests, and there are any.
	Suite *pertest.Suite
	// EncodeSnapshot is set if the options say that one may be asked for.
	EncodeSnapshot func(context.Context) ([]byte, error)
	// estimates has, by path, the expected code that no binary has.
	estimates map[string]estimate
}

// Report is coverage that is ready to be written. None of its methods changes it, so they may run at the same time.
type Report struct {
	Coverage
	// Problems are those of loading. Every summary starts with them.
	Problems diag.List

	options    *config.Options
	finder     *source.Finder
	rules      *policy.Rules
	repository *srcpath.Repository
	// changes is nil without a diff.
	changes *changes
	// mergeBase is set if git made the diff.
	mergeBase string
	// baseline is nil without one.
	baseline *comparison
	// whole is set by WithoutEmptied, and still has all files. ofEmptied is what those that went brought to light.
	whole     *Report
	ofEmptied []sourceFindings
}

// New returns a report, and what is wrong with the coverage or between it and the diff, which may be nil.
// It keeps the options, which must not change afterwards.
func New(
	coverage Coverage, diff *Diff, finder *source.Finder, rules *policy.Rules, options *config.Options,
) (*Report, diag.List) {
	r := &Report{
		Coverage:   coverage,
		options:    options,
		finder:     finder,
		rules:      rules,
		repository: &srcpath.Repository{Root: finder.Repository()},
	}
	var ofDiff diag.List
	if diff != nil {
		r.mergeBase = diff.base
		r.changes, ofDiff = r.matchDiff(diff)
	}
	return r, append(coverage.explainVersions(), ofDiff...)
}

// paths lists the reported files, in order.
func (r *Report) paths() []string {
	paths := make([]string, r.Program.Len())
	for i := range paths {
		paths[i] = r.Program.Path(i)
	}
	return paths
}

// fromCurrentFolder returns the whole path of what a user typed.
func (r *Report) fromCurrentFolder(typed string) string {
	return srcpath.Resolve(r.finder.Filter.Root, typed)
}

// Find returns the index of the source file that a user means: the one whose path ends most like what they typed.
func (r *Report) Find(typed string) (int, error) {
	paths := r.paths()
	// A path that starts at the current folder says more than its bare name.
	if at, found := slices.BinarySearch(paths, r.fromCurrentFolder(typed)); found {
		return at, nil
	}
	wanted := srcpath.Resolve("", typed)
	endings := srcpath.Endings{}
	for _, candidate := range paths {
		if path.Base(candidate) == path.Base(wanted) {
			endings.Add(candidate)
		}
	}
	closest := endings.Closest(wanted)
	switch {
	case len(closest) == 0:
		return 0, diag.Errorf(diag.NoSource, "no binary has code from a file of that name").In(typed).
			WithFix("profcov report --all-files lists the source files")
	case len(closest) > 1:
		return 0, diag.Errorf(diag.NoSource, "%s end like %s", diag.Count(len(closest), "source file"), typed).
			WithItems(closest).WithFix("give more of the path")
	case areDifferentFiles(typed, closest[0]):
		return 0, diag.Errorf(diag.NoSource, "no binary has code from this file").In(typed).
			WithNote("%s is another file", closest[0]).WithFix("if one is a copy of the other, give --map-path")
	}
	return slices.Index(paths, closest[0]), nil
}

// areDifferentFiles reports two paths that both exist, and do not lead to one file.
func areDifferentFiles(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && !os.SameFile(first, second)
}
