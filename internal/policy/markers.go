package policy

import (
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/markers"
)

// findMarked obeys LCOV_EXCL_LINE and its like.
func findMarked(s *Subject, cut *Cut) {
	marked := markers.Find(s.Text.Text)
	cut.lines = marked.Lines
	cut.branchLines = marked.Branches
	if len(marked.Unpaired) > 0 {
		cut.Warn(diag.Warnf(diag.MarkerUnpaired, "an exclusion marker without its partner excludes nothing").
			WithItems(marked.Unpaired).WithFix("give each START its STOP"))
	}
}
