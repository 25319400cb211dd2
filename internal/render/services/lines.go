package services

import "github.com/profcov/profcov/internal/render"

// isAboutChange reports a summary that was made with a diff or a baseline.
func isAboutChange(s *render.Summary) bool { return s.Patch != nil || s.Baseline != nil }

// changeOf returns how a file differs from the baseline. Without one, all its lists are empty.
func changeOf(f *render.FileTotals) *render.FileChange {
	if f.Change == nil {
		return new(render.FileChange)
	}
	return f.Change
}

func lostLines(f *render.FileTotals) render.Lines { return changeOf(f).Lost }

// uncoveredNewLines returns the new lines of a file that never ran. The diff and the baseline mostly agree on them.
// But only the diff takes moved code for new, and only the baseline sees code that was not built before,
// so the one that finds more is taken.
func uncoveredNewLines(f *render.FileTotals) render.Lines {
	ofDiff := render.Lines{Count: f.Patch.Total - f.Patch.Covered, Ranges: f.Untested}
	ofBaseline := changeOf(f).UncoveredNew
	if ofBaseline.Count > ofDiff.Count {
		return ofBaseline
	}
	return ofDiff
}
