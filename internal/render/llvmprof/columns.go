package llvmprof

import (
	"fmt"
	"io"
	"strings"
)

// columns lays out a table. It holds the offset at which each column starts.
type columns []int

// row writes a line with one cell for each column. A cell that is too wide pushes on the next, and at least one space
// stays between them. Only the last cell may hold more than ASCII.
func (c columns) row(w io.Writer, cells ...any) {
	var line strings.Builder
	for i, cell := range cells {
		if c[i] > 0 {
			line.WriteString(strings.Repeat(" ", max(c[i]-line.Len(), 1)))
		}
		fmt.Fprint(&line, cell)
	}
	fmt.Fprintln(w, line.String())
}

// ratio returns part/whole, or 0 if the whole is 0.
func ratio(part, whole uint64) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// percent gives part/whole with that many decimals. A share of nothing is spelled as C's printf does.
func percent(part, whole uint64, decimals int) string {
	if whole == 0 {
		return "-nan%"
	}
	return fmt.Sprintf("%.*f%%", decimals, 100*ratio(part, whole))
}
