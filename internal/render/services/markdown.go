package services

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/render"
)

// Markdown writes a summary for a job's page or a pull request.
type Markdown struct{ Out io.Writer }

const (
	// longestComment is the number of characters that GitHub takes.
	longestComment = 65536

	// These keep the lists short enough to read.
	mostRows    = 50
	mostRanges  = 20
	mostNotices = 10
	mostRunes   = 200
)

// AppendFile adds nothing.
func (Markdown) AppendFile(dst []byte, _ *render.File) []byte { return dst }

// WriteFile adds nothing.
func (Markdown) WriteFile([]byte) error { return nil }

// Finish writes the document. If that is too long for a comment, all its lists are shortened alike.
func (m Markdown) Finish(s *render.Summary) error {
	c := comment{Summary: s, mostRows: mostRows, mostComponents: len(s.Components)}
	c.write()
	for !c.fits() && c.mostRows > 1 {
		c.mostRows = c.mostRows * 3 / 4
		c.mostComponents = c.mostRows
		c.write()
	}
	if !c.fits() {
		c.cutEnd()
	}
	_, err := m.Out.Write(c.text)
	return err
}

// comment is the document, with its lists cut to some length.
type comment struct {
	*render.Summary
	mostRows, mostComponents int
	text                     []byte
}

func (c *comment) printf(format string, args ...any) { c.text = fmt.Appendf(c.text, format, args...) }

// fits counts in UTF-16, which never gives less than a count of characters.
func (c *comment) fits() bool { return len(utf16.Encode(bytes.Runes(c.text))) <= longestComment }

// cutEnd is the last resort, for what is in no list, such as thousands of exclusion rules. It keeps whole lines.
func (c *comment) cutEnd() {
	const notice = "\n\nThe rest was cut to fit a comment.\n"
	end := bytes.LastIndexByte(c.text[:longestComment-len(notice)], '\n')
	c.text = append(c.text[:max(end, 0)], notice...)
}

// write replaces the text. What a reviewer must act on comes first.
func (c *comment) write() {
	c.text = c.text[:0]
	c.writeVerdict()
	c.writeLost()
	c.writeUncoveredNew()
	c.writeGainedAndDeleted()
	c.writeTotals()
	c.writeComponents()
	c.writeProblems()
	c.writeChangedFiles()
	c.writeFiles()
	if sentences := c.footnotes(); len(sentences) > 0 {
		c.printf("\n<sub>%s</sub>\n", inert(strings.Join(sentences, " ")))
	}
}

func (c *comment) footnotes() []string {
	sentences := c.Used.ForReviewers()
	if c.Baseline == nil {
		return sentences
	}
	baseline := "the baseline"
	if c.Baseline.Commit != "" {
		baseline += fmt.Sprintf(" of commit %.12s", c.Baseline.Commit)
	}
	return append(sentences, "Changes are in percentage points, from "+baseline+".")
}

func firstOf[T any](list []T, n int) []T { return list[:min(len(list), n)] }

// writeCut says how many items a list leaves out, if any.
func (c *comment) writeCut(count int, noun string) {
	if count > 0 {
		c.printf("\nAnd %s more.\n", diag.Count(count, noun))
	}
}

// writeTotals has a row for each metric that was measured or has a threshold.
func (c *comment) writeTotals() {
	head := "| Metric | Covered | Total | Coverage |"
	rule := "|:--|--:|--:|--:|"
	if c.Baseline != nil {
		head += " Change |"
		rule += "--:|"
	}
	if len(c.Checks) > 0 {
		head += " Threshold |"
		rule += ":--|"
	}
	c.printf("\n%s\n%s\n", head, rule)
	for metric := range cover.Metrics {
		verdict := verdictOn(metric.String(), c.Checks)
		c.writeTotal(render.Title(metric), c.Totals[metric], c.totalChange(metric), verdict)
	}
	if c.Patch != nil {
		c.writeTotal("Patch", *c.Patch, "", verdictOn("patch", c.Checks))
	}
	for _, check := range c.Checks {
		if check.Component == "" && (check.EachFile || strings.HasPrefix(check.Metric, "patch-")) {
			c.writeTotal(check.Subject(), check.Tally, "", verdictOf(check))
		}
	}
}

func (c *comment) writeTotal(title string, t cover.Tally, change, verdict string) {
	if t.Total == 0 && verdict == "" {
		return
	}
	c.printf("| %s | %d | %d | %s |", title, t.Covered, t.Total, render.Percent(t))
	if c.Baseline != nil {
		c.printf(" %s |", change)
	}
	if len(c.Checks) > 0 {
		c.printf("%s |", verdict)
	}
	c.printf("\n")
}

func (c *comment) writeComponents() {
	if len(c.Components) == 0 {
		return
	}
	metrics := []cover.Metric{cover.Lines, cover.Functions, cover.BranchSides}
	if c.Baseline != nil {
		metrics = c.measured()
	}
	head, rule := columnsOf(metrics)
	c.printf("\n| Component |%s Thresholds |\n|:--|%s:--|\n", head, rule)
	for _, component := range firstOf(c.Components, c.mostComponents) {
		var verdicts []string
		for _, check := range c.Checks {
			if check.Component == component.Name {
				verdicts = append(verdicts, check.Metric+verdictOf(check))
			}
		}
		c.printf("| %s |", inert(component.Name))
		c.writeFigures(metrics, &component.Before, &component.Sums)
		c.printf(" %s |\n", strings.Join(verdicts, ", "))
	}
	c.writeCut(len(c.Components)-c.mostComponents, "component")
}

// measured lists the metrics that the report has.
func (c *comment) measured() (metrics []cover.Metric) {
	for metric := range cover.Metrics {
		if c.Totals[metric].Total > 0 {
			metrics = append(metrics, metric)
		}
	}
	return metrics
}

// columnsOf returns the metrics' part of the first two lines of a table.
func columnsOf(metrics []cover.Metric) (head, rule string) {
	for _, metric := range metrics {
		head += " " + render.Title(metric) + " |"
		rule += "--:|"
	}
	return head, rule
}

func (c *comment) writeFigures(metrics []cover.Metric, before, after *cover.Totals) {
	for _, metric := range metrics {
		c.printf(" %s |", c.figureWithChange(metric, before, after))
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

// writeFiles lists the files that have lines, those that miss the most first.
func (c *comment) writeFiles() {
	var files []*render.FileTotals
	for i := range c.Files {
		if c.Files[i].Sums[cover.Lines].Total > 0 {
			files = append(files, &c.Files[i])
		}
	}
	missed := func(f *render.FileTotals) int { return f.Sums[cover.Lines].Total - f.Sums[cover.Lines].Covered }
	slices.SortStableFunc(files, func(a, b *render.FileTotals) int { return missed(b) - missed(a) })
	c.writeFileTable("Files, by lines not covered", files)
}

// writeFileTable writes a table that is folded away until the reader opens it.
func (c *comment) writeFileTable(title string, files []*render.FileTotals) {
	metrics := c.measured()
	head, rule := columnsOf(metrics)
	c.printf("\n<details><summary>%s</summary>\n\n| File |%s\n|:--|%s\n", title, head, rule)
	for _, file := range firstOf(files, c.mostRows) {
		change := changeOf(file)
		name := code(file.Relative)
		if change.IsNew {
			name += " (new)"
		}
		c.printf("| %s |", name)
		c.writeFigures(metrics, &change.Before, &file.Sums)
		c.printf("\n")
	}
	c.writeCut(len(files)-c.mostRows, "file")
	c.printf("\n</details>\n")
}

// writeProblems shows what the reader of a green job would never look for in its log.
func (c *comment) writeProblems() {
	problems := slices.DeleteFunc(slices.Clone(c.Problems), func(d *diag.Diagnostic) bool {
		return d.Severity == diag.Note || d.Code == diag.BelowThreshold
	})
	// They shrink in step with the tables.
	most := max(1, mostNotices*c.mostRows/mostRows)
	for _, d := range firstOf(problems, most) {
		c.printf("\n> **%s** %s\n", d.Severity, code(d.Error()))
		for _, item := range firstOf(d.Items, most) {
			c.printf("> - %s\n", code(item))
		}
		wasShortened := most < mostNotices
		if len(d.Items) > most && (wasShortened || isAboutChange(c.Summary)) {
			c.printf("> - and %d more\n", len(d.Items)-most)
		}
	}
	if len(problems) > most {
		c.printf("\n> And %d more, in the log.\n", len(problems)-most)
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
