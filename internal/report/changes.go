package report

import (
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/patch"
	"github.com/profcov/profcov/internal/srcpath"
)

// changes is a diff, tied to the files of a report.
type changes struct {
	// byPath has the added lines of each reported file.
	byPath map[string][]patch.Line
	// missesSources is set if a part of the change may have code, and is not measured. A warning names it.
	missesSources bool
}

// diffMatcher ties one diff to a report, and notes what it cannot.
type diffMatcher struct {
	report       *Report
	diff         *Diff
	counterparts *counterparts

	byPath map[string][]patch.Line
	unseen unseen
	// anyKnown is set once a file of the diff is found here. If none is, it is most likely of another project.
	anyKnown bool
}

// matchDiff finds the reported files for each changed one, and names the changes that it cannot measure.
func (r *Report) matchDiff(diff *Diff) (*changes, diag.List) {
	m := diffMatcher{report: r, diff: diff, byPath: map[string][]patch.Line{}}
	originals := map[string]bool{}
	maps.Copy(originals, diff.tracked)
	places := make([]string, len(diff.files))
	for i, file := range diff.files {
		places[i] = file.Path
		if !diff.tracked[file.Path] {
			places[i] = r.placeChanged(file.Path)
		}
		originals[places[i]] = true
	}
	m.counterparts = r.newCounterparts(originals)

	for i, file := range diff.files {
		m.addFile(places[i], file)
	}
	for _, gap := range diff.gaps {
		m.addSubmodule(gap.Folder, gap.Reason)
	}
	for _, relative := range diff.overlooked {
		m.addOmitted(relative, "is marked assume-unchanged or skip-worktree")
	}
	m.addUntracked()
	m.unseen.isForeign = len(diff.files) > 0 && !m.anyKnown

	return &changes{byPath: m.byPath, missesSources: m.unseen.mayHaveCode()}, m.explain()
}

func (m *diffMatcher) addFile(relative string, file patch.File) {
	local := m.report.inRepository(relative)
	m.anyKnown = m.anyKnown || exists(local) || m.diff.tracked[relative] || file.Omitted != 0
	switch {
	case file.Omitted == patch.Submodule:
		m.addSubmodule(relative, "is in the diff only as a commit")
	case file.Omitted == patch.Binary:
		m.addOmitted(relative, "is in the diff as a binary file")
	case !isLinkText(local, file.Added):
		m.addLines(relative, file.Added)
	}
}

func (m *diffMatcher) addLines(relative string, added []patch.Line) {
	local := m.report.inRepository(relative)
	reported := m.counterparts.of(relative, local)
	for _, path := range reported {
		m.byPath[path] = append(m.byPath[path], added...)
	}
	verdict := m.report.verdictOn(relative)
	if len(reported) > 0 || verdict == srcpath.Filtered {
		m.anyKnown = true
		return
	}
	switch {
	case kindOf(relative) == otherFile:
		m.unseen.others = append(m.unseen.others, relative)
	case !mayAddCode(local, added):
		m.unseen.codeless = append(m.unseen.codeless, relative)
	case verdict == srcpath.Toolchain:
		m.anyKnown = true
		m.unseen.toolchain = append(m.unseen.toolchain, relative)
	default:
		m.unseen.unbuilt = append(m.unseen.unbuilt, relative)
	}
}

// addOmitted notes a file whose changed lines are not known, if it is reported or should be.
func (m *diffMatcher) addOmitted(relative, reason string) {
	isWanted := kindOf(relative) != otherFile && m.report.verdictOn(relative) != srcpath.Filtered
	if isWanted || len(m.counterparts.of(relative, m.report.inRepository(relative))) > 0 {
		m.unseen.omitted = append(m.unseen.omitted, relative+" "+reason)
	}
}

// addSubmodule notes a folder whose changes are not known, unless the filters leave out all its sources.
func (m *diffMatcher) addSubmodule(folder, reason string) {
	isWanted := slices.ContainsFunc(slices.Concat(sourceExtensions, headerExtensions), func(extension string) bool {
		return m.report.verdictOn(folder+"/*"+extension) != srcpath.Filtered
	})
	for relative := range m.counterparts.byRelative {
		isWanted = isWanted || strings.HasPrefix(relative, folder+"/")
	}
	if isWanted {
		m.unseen.submodules = append(m.unseen.submodules, folder+" "+reason)
	}
}

// addUntracked notes the reported files that git knows nothing of, since all their lines may be new.
func (m *diffMatcher) addUntracked() {
	candidates := map[string]string{}
	for relative, reported := range m.counterparts.byRelative {
		if m.diff.isUntracked(m.report.repository.Target(reported)) && m.byPath[reported] == nil {
			candidates[reported] = relative
		}
	}
	m.dropCopies(candidates)
	for _, relative := range candidates {
		if m.report.isInBuildFolder(relative) {
			m.unseen.generated = append(m.unseen.generated, relative)
		} else {
			m.unseen.untracked = append(m.unseen.untracked, relative)
		}
	}
}

// dropCopies removes the reported paths that are copies of a tracked file of the same name.
func (m *diffMatcher) dropCopies(candidates map[string]string) {
	names := map[string]bool{}
	for reported := range candidates {
		names[path.Base(reported)] = true
	}
	for tracked := range m.diff.tracked {
		if !names[path.Base(tracked)] {
			continue
		}
		for _, reported := range m.counterparts.of(tracked, m.report.inRepository(tracked)) {
			delete(candidates, reported)
		}
	}
}

// buildMarkers are files that build systems put at the top of their own folders.
var buildMarkers = []string{"CMakeCache.txt", "CACHEDIR.TAG", "build.ninja", "config.status"}

// isInBuildFolder reports a file below a folder, other than the repository's root, that a build system has marked.
func (r *Report) isInBuildFolder(relative string) bool {
	for folder := path.Dir(relative); folder != path.Dir(folder); folder = path.Dir(folder) {
		for _, marker := range buildMarkers {
			if exists(r.inRepository(folder + "/" + marker)) {
				return true
			}
		}
	}
	return false
}

// inRepository returns the whole path of a file in the repository.
func (r *Report) inRepository(relative string) string {
	return srcpath.Resolve(r.repository.Root, relative)
}

func (r *Report) verdictOn(relative string) srcpath.Verdict {
	return r.finder.Filter.Judge(r.inRepository(relative), map[string]bool{})
}

// placeChanged returns a diff's path within the repository.
// The path may start at the current folder, and may have a prefix such as b/.
func (r *Report) placeChanged(name string) string {
	prefix, rest, hasPrefix := strings.Cut(name, "/")
	for _, candidate := range []string{name, rest} {
		for _, folder := range []string{r.repository.Root, r.finder.Root, r.finder.Filter.Root} {
			local := srcpath.Resolve(folder, candidate)
			if folder != "" && candidate != "" && exists(local) {
				return r.repository.Relative(local)
			}
		}
	}
	if hasPrefix && len(prefix) == 1 {
		return rest
	}
	return name
}

func exists(local string) bool {
	_, err := os.Lstat(local)
	return err == nil
}

// isLinkText reports the diff of a link itself, whose one line is where it leads.
func isLinkText(local string, added []patch.Line) bool {
	target, err := os.Readlink(local)
	return err == nil && len(added) == 1 && added[0].Text == target
}
