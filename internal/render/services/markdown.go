package services

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/render"
)

// Markdown writes a summary for a job's page or a pull request.
type Markdown struct{ Out io.Writer }

// These keep it within the 65,536 characters of a GitHub comment.
const (
	mostRows    = 50
	mostRanges  = 20
	mostNotices = 10
	mostRunes   = 200
)

// AppendFile adds nothing.
func (Markdown) AppendFile(dst []byte, _ *render.File) []byte { return dst }

// WriteFile adds nothing.
func (Markdown) WriteFile([]byte) error { return nil }

// Finish writes the document.
func (m Markdown) Finish(s *render.Summary) error {
	out := bufio.NewWriter(m.Out)
	fmt.Fprintf(out, "## Coverage: %s of lines", render.Percent(s.Totals[cover.Lines]))
	if s.Patch != nil && s.Patch.Total > 0 {
		fmt.Fprintf(out, ", %s of the patch", render.Percent(*s.Patch))
	}
	writeTotals(out, s)
	writeComponents(out, s)
	writeChanges(out, s)
	writeProblems(out, s.Problems)
	writeFiles(out, s)
	if sentences := s.Used.ForReviewers(); len(sentences) > 0 {
		fmt.Fprintf(out, "\n<sub>%s</sub>\n", inert(strings.Join(sentences, " ")))
	}
	return out.Flush()
}

// writeTotals has a row for each metric that was measured or has a threshold.
func writeTotals(out io.Writer, s *render.Summary) {
	head := "| Metric | Covered | Total | Coverage |"
	rule := "|:--|--:|--:|--:|"
	if len(s.Checks) > 0 {
		head += " Threshold |"
		rule += ":--|"
	}
	fmt.Fprintf(out, "\n\n%s\n%s\n", head, rule)
	row := func(title, metric string, t cover.Tally) {
		verdict := verdictOn(metric, s.Checks)
		if t.Total == 0 && verdict == "" {
			return
		}
		fmt.Fprintf(out, "| %s | %d | %d | %s |", title, t.Covered, t.Total, render.Percent(t))
		if len(s.Checks) > 0 {
			fmt.Fprint(out, verdict+" |")
		}
		fmt.Fprintln(out)
	}
	for metric := range cover.Metrics {
		row(render.Title(metric), metric.String(), s.Totals[metric])
	}
	if s.Patch != nil {
		row("Patch", "patch", *s.Patch)
	}
	for _, check := range s.Checks {
		if check.Component == "" && (check.EachFile || strings.HasPrefix(check.Metric, "patch-")) {
			fmt.Fprintf(out, "| %s | %d | %d | %s |%s |\n",
				check.Subject(), check.Covered, check.Total, render.Percent(check.Tally), verdictOf(check))
		}
	}
}

func writeComponents(out io.Writer, s *render.Summary) {
	if len(s.Components) == 0 {
		return
	}
	fmt.Fprint(out, "\n| Component | Lines | Functions | Branches | Thresholds |\n|:--|--:|--:|--:|:--|\n")
	for _, c := range s.Components {
		var verdicts []string
		for _, check := range s.Checks {
			if check.Component == c.Name {
				verdicts = append(verdicts, check.Metric+verdictOf(check))
			}
		}
		fmt.Fprintf(out, "| %s | %s | %s | %s | %s |\n", inert(c.Name), figure(c.Sums[cover.Lines]),
			figure(c.Sums[cover.Functions]), figure(c.Sums[cover.BranchSides]), strings.Join(verdicts, ", "))
	}
}

// inert writes the punctuation of a user's text as character references, so that none of it is markup.
func inert(text string) string {
	var safe strings.Builder
	for _, r := range diag.Printable(text) {
		if strings.ContainsRune("\\`*_[]<>&|~$@#:!", r) {
			fmt.Fprintf(&safe, "&#%d;", r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// verdictOn fills the cell of a metric's last threshold. It returns "" if there is none.
func verdictOn(metric string, checks []render.Check) string {
	for _, check := range slices.Backward(checks) {
		if check.Subject() == metric {
			return verdictOf(check)
		}
	}
	return ""
}

func verdictOf(check render.Check) string {
	switch {
	case check.Passed:
		return " ✅ meets " + check.Least + "%"
	case check.Total == 0, check.Unmeasured:
		return " ❌ **not measured**"
	}
	return " ❌ **below " + check.Least + "%**"
}

func writeChanges(out io.Writer, s *render.Summary) {
	if s.Patch == nil {
		return
	}
	if s.Patch.Total == 0 {
		fmt.Fprint(out, "\nNo changed line has code.\n")
		return
	}
	fmt.Fprint(out, "\n| Changed file | Patch | Lines not covered |\n|:--|--:|:--|\n")
	patch := func(f *render.FileTotals) cover.Tally { return f.Patch }
	writeRows(out, s.Files, patch, func(f *render.FileTotals) string {
		ranges := render.Ranges(f.Untested[:min(len(f.Untested), mostRanges)])
		if len(f.Untested) > mostRanges {
			ranges += ", …"
		}
		return figure(f.Patch) + " | " + ranges + " |"
	})
}

func writeFiles(out io.Writer, s *render.Summary) {
	head := "| File |"
	rule := "|:--|"
	var metrics []cover.Metric
	for metric := range cover.Metrics {
		if s.Totals[metric].Total > 0 {
			metrics = append(metrics, metric)
			head += " " + render.Title(metric) + " |"
			rule += "--:|"
		}
	}
	fmt.Fprintf(out, "\n<details><summary>Files, by lines not covered</summary>\n\n%s\n%s\n", head, rule)
	lines := func(f *render.FileTotals) cover.Tally { return f.Sums[cover.Lines] }
	writeRows(out, s.Files, lines, func(f *render.FileTotals) (cells string) {
		for _, metric := range metrics {
			cells += figure(f.Sums[metric]) + " | "
		}
		return strings.TrimSpace(cells)
	})
	fmt.Fprint(out, "\n</details>\n")
}

// writeRows lists the files that have something to count, those that miss the most first.
func writeRows(
	out io.Writer, files []render.FileTotals,
	tally func(*render.FileTotals) cover.Tally, cells func(*render.FileTotals) string,
) {
	files = slices.DeleteFunc(slices.Clone(files), func(f render.FileTotals) bool { return tally(&f).Total == 0 })
	missed := func(f *render.FileTotals) int { return tally(f).Total - tally(f).Covered }
	slices.SortStableFunc(files, func(a, b render.FileTotals) int { return missed(&b) - missed(&a) })
	for i := range min(len(files), mostRows) {
		fmt.Fprintf(out, "| %s | %s\n", code(files[i].Relative), cells(&files[i]))
	}
	if len(files) > mostRows {
		fmt.Fprintf(out, "\nAnd %s more.\n", diag.Count(len(files)-mostRows, "file"))
	}
}

// writeProblems shows what the reader of a green job would never look for in its log.
func writeProblems(out io.Writer, problems diag.List) {
	problems = slices.DeleteFunc(slices.Clone(problems), func(d *diag.Diagnostic) bool {
		return d.Severity == diag.Note || d.Code == diag.BelowThreshold
	})
	for _, d := range problems[:min(len(problems), mostNotices)] {
		fmt.Fprintf(out, "\n> **%s** %s\n", d.Severity, code(d.Error()))
		for _, item := range d.Items[:min(len(d.Items), mostNotices)] {
			fmt.Fprintf(out, "> - %s\n", code(item))
		}
	}
	if len(problems) > mostNotices {
		fmt.Fprintf(out, "\n> And %d more, in the log.\n", len(problems)-mostNotices)
	}
}

func figure(t cover.Tally) string {
	if t.Total == 0 {
		return "-"
	}
	return fmt.Sprintf("%s (%s)", render.Percent(t), render.Fraction(t))
}

// code keeps text from becoming markup, a link or a mention. It uses HTML, since backticks could
// not hold a | in a table and out of one alike.
func code(text string) string {
	var result strings.Builder
	runes := []rune(diag.Printable(text))
	if len(runes) > mostRunes {
		runes = append(runes[:mostRunes], '…')
	}
	for i, r := range runes {
		inWord := i > 0 && i+1 < len(runes) && unicode.IsLetter(runes[i-1]) && unicode.IsLetter(runes[i+1])
		if strings.ContainsRune("<>&|`*[]\\~$!", r) || r == '_' && !inWord {
			fmt.Fprintf(&result, "&#%d;", r)
		} else {
			result.WriteRune(r)
		}
	}
	return "<code>" + result.String() + "</code>"
}
