package table

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/render"
)

func TestTableFitsTheTerminalAndNeverRoundsUpToFull(t *testing.T) {
	var totals cover.Totals
	for metric := range totals {
		totals[metric] = cover.Tally{Covered: 99999, Total: 100000}
	}
	summary := &render.Summary{Totals: totals, Files: []render.FileTotals{
		{Relative: strings.Repeat("folder/", 20) + "é.c", Sums: totals},
		{Relative: "b.c"},
	}}
	for _, width := range []int{60, 80, 120, 200} {
		var text strings.Builder
		if err := Write(&text, summary, Options{Width: width}); err != nil {
			t.Fatal(err)
		}
		for line := range strings.SplitSeq(text.String(), "\n") {
			if utf8.RuneCountInString(line) > width {
				t.Errorf("wider than %d: %s", width, line)
			}
		}
		if !strings.Contains(text.String(), "é.c") || !strings.Contains(text.String(), " 99.9%") {
			t.Errorf("width %d:\n%s", width, &text)
		}
	}
}
