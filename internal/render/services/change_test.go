package services

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/render/rendertest"
)

func lineTotals(covered, total int) cover.Totals {
	return cover.Totals{cover.Lines: {Covered: covered, Total: total}}
}

// linesAt takes the first and the last line of each range.
func linesAt(bounds ...uint32) (lines render.Lines) {
	for i := 0; i < len(bounds); i += 2 {
		lines.Ranges = append(lines.Ranges, render.LineRange{First: bounds[i], Last: bounds[i+1]})
		lines.Count += int(bounds[i+1]-bounds[i]) + 1
	}
	return lines
}

// worsened is a summary with every kind of change, in a file of that name.
func worsened(name string) *render.Summary {
	change := &render.FileChange{
		Before: lineTotals(15, 20), Lost: linesAt(2, 2, 5, 8), UncoveredNew: linesAt(12, 13), Gained: linesAt(20, 20),
	}
	return &render.Summary{
		Files:      []render.FileTotals{{Relative: name, Sums: lineTotals(10, 20), Change: change}},
		Totals:     lineTotals(10, 20),
		Components: []render.Group{{Name: "Core", Sums: lineTotals(10, 20), Before: lineTotals(15, 20)}},
		Baseline: &render.Baseline{
			Totals:   lineTotals(20, 25),
			Compared: [cover.Metrics]bool{cover.Lines: true},
			Deleted:  []render.DeletedFile{{Relative: "old.c", Deleted: linesAt(1, 5)}},
			Limits:   []render.Limit{{Metric: render.LostLines, Most: "0", Found: "5 lines"}},
		},
	}
}

func markdownOf(t *testing.T, summary *render.Summary) string {
	t.Helper()
	var out strings.Builder
	if err := (Markdown{Out: &out}).Finish(summary); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestCommentLeadsWithWhatToActOn(t *testing.T) {
	rest := markdownOf(t, worsened("a|<b>.c"))
	const name = "<code>a&#124;&#60;b&#62;.c</code>"
	for _, part := range []string{
		"## Coverage: ❌ 50.0% of lines (-30.00 points)\n",
		"- lost lines: 5 lines; at most 0 allowed\n",
		"### 5 lines lost coverage", "| " + name + " | 5 | 2, 5-8 |\n",
		"### 2 new lines not covered", "| " + name + " | 2 | 12-13 |\n",
		"1 line gained coverage: 1 in " + name,
		"5 covered lines deleted or edited: 5 in <code>old.c</code>",
		"| Lines | 10 | 20 | 50.0% | -30.00 |\n",
		"| Core | 50.0% (10/20) **-25.00** |",
		"Files whose coverage changed", "| " + name + " | 50.0% (10/20) **-25.00** |\n",
	} {
		_, after, found := strings.Cut(rest, part)
		if !found {
			t.Fatalf("no %q in what is left:\n%s", part, rest)
		}
		rest = after
	}
}

func TestLostLinesOfAFileThatLeftTheReportAreListed(t *testing.T) {
	summary := worsened("a.c")
	summary.Baseline.Deleted = []render.DeletedFile{{Relative: "unbuilt.c", Lost: linesAt(1, 9)}}
	rendertest.Contains(t, markdownOf(t, summary), "### 14 lines lost", "| <code>unbuilt.c</code> | 9 | 1-9 |")
	var out strings.Builder
	if err := (GitHub{Out: &out}).Finish(summary); err != nil {
		t.Fatal(err)
	}
	rendertest.Contains(t, out.String(), "::warning file=unbuilt.c,line=1,endLine=9,")
}

func TestCommentClaimsNothingOfLinesThatWereNotCompared(t *testing.T) {
	summary := worsened("a.c")
	summary.Files[0].Change = &render.FileChange{Unmatched: true}
	text := markdownOf(t, summary)
	rendertest.Contains(t, text, "The lines of 1 file could not be compared")
	if strings.Contains(text, "No line lost") {
		t.Errorf("it claims too much:\n%s", text)
	}
}

func TestCommentFitsAndSaysWhatItCut(t *testing.T) {
	long := strings.Repeat("[é", 150)
	summary := worsened(long)
	for i := range 1000 {
		summary.Files = append(summary.Files, summary.Files[0])
		summary.Components = append(summary.Components, render.Group{Name: fmt.Sprint("part ", i)})
		warning := diag.Warnf(diag.NoSource, "%s", long).WithItems([]string{long, long})
		summary.Problems = append(summary.Problems, warning)
	}
	text := markdownOf(t, summary)
	cut := len(summary.Files) - strings.Count(text, "| 2, 5-8 |")
	rendertest.Contains(t, text, "### 5005 lines lost", fmt.Sprintf("And %d files more, with %d lines.", cut, 5*cut),
		"components more.", "more, in the log.", "</sub>")

	summary.Used.Settings = strings.Repeat(long, 1000)
	withoutEnd := markdownOf(t, summary)
	rendertest.Contains(t, withoutEnd, "### 5005 lines lost", "The rest was cut")
	for _, text := range []string{text, withoutEnd} {
		if length := utf8.RuneCountInString(text); length > 65536 {
			t.Errorf("it has %d characters", length)
		}
	}
}

func TestAnnotationsAreEscapedAndTheLongestComeFirst(t *testing.T) {
	summary := worsened("a,b:c%0A\r\né.c")
	summary.Files = append(summary.Files,
		render.FileTotals{Relative: "new.c", Patch: cover.Tally{Total: 3}, Untested: linesAt(7, 9).Ranges})
	var out strings.Builder
	if err := (GitHub{Out: &out}).Finish(summary); err != nil {
		t.Fatal(err)
	}
	want := strings.ReplaceAll(
		`::warning file=NAME,line=5,endLine=8,title=Lost coverage::Lines 5-8 ran in the baseline, and no longer do.
::warning file=NAME,line=2,endLine=2,title=Lost coverage::This line ran in the baseline, and no longer does.
::notice file=new.c,line=7,endLine=9,title=New code is not covered::Lines 7-9 never ran.
::notice file=NAME,line=12,endLine=13,title=New code is not covered::Lines 12-13 never ran.
`, "NAME", "a%2Cb%3Ac%250A%0D%0Aé.c")
	if out.String() != want {
		t.Errorf("got:\n%swant:\n%s", &out, want)
	}
	if (GitHub{Out: rendertest.FullDisk{}}).Finish(summary) == nil {
		t.Error("a failed write went unreported")
	}
}

func TestAnnotationsWithNothingToCompareGetANote(t *testing.T) {
	if problems := (GitHub{}).Review(&render.Summary{}); len(problems) != 1 || problems[0].Severity != diag.Note {
		t.Errorf("without a diff: %v", problems)
	}
	if problems := (GitHub{}).Review(&render.Summary{Patch: new(cover.Tally)}); len(problems) != 0 {
		t.Errorf("with a diff: %v", problems)
	}
}
