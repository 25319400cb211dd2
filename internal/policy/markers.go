package policy

import (
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/markers"
)

// findMarked obeys LCOV_EXCL_LINE and its like.
func findMarked(s *Subject, cut *Cut) {
	marked := markers.Find(s.Text.Text)
	cut.lines = marked.Lines
	cut.branchLines = marked.Branches
	cut.unreachable = marked.Unreachable
	if len(marked.ExceptionBranches) > 0 {
		markExceptionBranches(s, cut, marked.ExceptionBranches.Has)
	}
	for _, line := range marked.Functions {
		if function := functionAt(s, line); function != cover.None {
			cut.WholeFunction(function)
		}
	}
	if len(marked.Unpaired) > 0 {
		cut.Warn(diag.Warnf(diag.MarkerUnpaired, "an exclusion marker without its partner excludes nothing").
			WithItems(marked.Unpaired).WithFix("give each START its STOP"))
	}
}

// functionAt returns the innermost function that has a line in its head or body, or cover.None.
func functionAt(s *Subject, line uint32) int {
	for i, extent := range slices.Backward(s.Extents()) {
		if line <= extent.End.Line() && (extent.Start.Line() <= line || s.Text.HeadLine(extent.Start) <= line) {
			return i
		}
	}
	return cover.None
}
