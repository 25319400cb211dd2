package llvmcov

import (
	"fmt"
	"io"
	"slices"

	"github.com/profcov/profcov/internal/cover/llvmview"
)

// WriteGroups says how many instantiations each function has, as -dump does before a report.
// It does not report failed writes, so give it a writer that remembers its first error.
func WriteGroups(out io.Writer, s *Selection) {
	for _, file := range s.Files {
		for _, group := range s.Groups(file) {
			first := group[0]
			label := s.Name(first)
			if slices.ContainsFunc(group, func(f *llvmview.Function) bool { return f.NameHash != first.NameHash }) {
				start := first.Shape.Entry().Start
				label = fmt.Sprintf("Definition at line %d, column %d", start.Line(), start.Column())
			}
			fmt.Fprintf(out, "InstantiationGroup: %s with size = %d\n", label, len(group))
		}
	}
}
