package services

import (
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/render"
)

// isAboutChange reports a summary that was made with a diff or a baseline.
func isAboutChange(s *render.Summary) bool { return s.Patch != nil || s.Baseline != nil }

// changeOf returns how a file differs from the baseline. Without one, all its lists are empty.
func changeOf(f *render.FileTotals) *render.FileChange {
	if f.Change == nil {
		return new(render.FileChange)
	}
	return f.Change
}

// fileLines is a file with the lines that a list is about.
type fileLines struct {
	path  string
	patch cover.Tally
	render.Lines
}

// filesWith returns the files that have such lines.
func filesWith(files []render.FileTotals, linesOf func(*render.FileTotals) render.Lines) (list []fileLines) {
	for i := range files {
		file := &files[i]
		if lines := linesOf(file); lines.Count > 0 {
			list = append(list, fileLines{path: file.Relative, patch: file.Patch, Lines: lines})
		}
	}
	return list
}

// lostLines includes those of the files that still exist, but have left the report.
func lostLines(s *render.Summary) []fileLines {
	if s.Baseline == nil {
		return nil
	}
	lost := filesWith(s.Files, func(f *render.FileTotals) render.Lines { return changeOf(f).Lost })
	for _, file := range s.Baseline.Deleted {
		if file.Lost.Count > 0 {
			lost = append(lost, fileLines{path: file.Relative, Lines: file.Lost})
		}
	}
	return lost
}

func uncoveredNewLines(s *render.Summary) []fileLines { return filesWith(s.Files, uncoveredNewIn) }

// uncoveredNewIn returns the new lines of a file that never ran. The diff and the baseline mostly agree on them.
// But only the diff takes moved code for new, and only the baseline sees code that was not built before,
// so the one that finds more is taken.
func uncoveredNewIn(f *render.FileTotals) render.Lines {
	ofDiff := render.Lines{Count: f.Patch.Total - f.Patch.Covered, Ranges: f.Untested}
	ofBaseline := changeOf(f).UncoveredNew
	if ofBaseline.Count > ofDiff.Count {
		return ofBaseline
	}
	return ofDiff
}
