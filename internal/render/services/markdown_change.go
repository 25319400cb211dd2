package services

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/render"
)

// writeVerdict writes the heading, and what became of the gate.
// Its first words tell an earlier output from other files.
func (c *comment) writeVerdict() {
	failures := c.failures()
	hasGate := len(c.Checks) > 0 || len(c.limits()) > 0
	mark := "✅ "
	switch {
	case !hasGate || !isAboutChange(c.Summary):
		mark = ""
	case len(failures) > 0:
		mark = "❌ "
	}
	c.printf("## Coverage: %s%s of lines", mark, render.Percent(c.Totals[cover.Lines]))
	switch change := c.totalChange(cover.Lines); change {
	case "":
	case "0":
		c.printf(" (no change)")
	default:
		c.printf(" (%s points)", change)
	}
	if c.Patch != nil && c.Patch.Total > 0 {
		c.printf(", %s of the patch", render.Percent(*c.Patch))
	}
	c.printf("\n")

	switch {
	case mark == "":
	case len(failures) == 0:
		c.printf("\n**The gate passes.**\n")
	default:
		c.printf("\n**The gate fails.**\n\n")
		for _, failure := range firstOf(failures, c.mostRows) {
			c.printf("- %s\n", failure)
		}
		c.writeCut(len(failures)-c.mostRows, "failure")
	}
}

func (c *comment) limits() []render.Limit {
	if c.Baseline == nil {
		return nil
	}
	return c.Baseline.Limits
}

// failures describes each limit and threshold that did not pass.
func (c *comment) failures() (failures []string) {
	for _, limit := range c.limits() {
		switch {
		case limit.Passed:
		case limit.Unmeasured:
			failures = append(failures, limit.Subject()+": not measured in full")
		default:
			failures = append(failures, fmt.Sprintf("%s: %s; %s allowed", limit.Subject(), limit.Found, limit.Bound()))
		}
	}
	for _, check := range c.Checks {
		subject := inert(check.Subject())
		switch {
		case check.Passed:
		case check.Unmeasured:
			failures = append(failures, subject+": not measured in full")
		case check.EachFile:
			below := diag.Count(check.Total-check.Covered, "file")
			failures = append(failures, fmt.Sprintf("%s: %s below %s%%", subject, below, check.Least))
		default:
			failures = append(failures, fmt.Sprintf("%s: %s is below %s%%", subject, figure(check.Tally), check.Least))
		}
	}
	return failures
}

// change is the difference in points, or "" if the metric cannot be compared.
func (c *comment) change(metric cover.Metric, before, after *cover.Totals) string {
	if c.Baseline == nil || !c.Baseline.Compared[metric] {
		return ""
	}
	return render.Change(before[metric], after[metric])
}

func (c *comment) totalChange(metric cover.Metric) string {
	if c.Baseline == nil {
		return ""
	}
	return c.change(metric, &c.Baseline.Totals, &c.Totals)
}

// figureWithChange fills the cell of a metric, as in "75.0% (3/4) **-25.00**".
func (c *comment) figureWithChange(metric cover.Metric, before, after *cover.Totals) string {
	change := c.change(metric, before, after)
	if change == "" || change == "0" {
		return figure(after[metric])
	}
	return figure(after[metric]) + " **" + change + "**"
}

func countLines(list []fileLines) (count int) {
	for _, file := range list {
		count += file.Count
	}
	return count
}

// splitByLines returns the n files with the most lines, and the rest.
func splitByLines(list []fileLines, n int) (most, rest []fileLines) {
	list = slices.Clone(list)
	slices.SortStableFunc(list, func(a, b fileLines) int { return b.Count - a.Count })
	most = firstOf(list, n)
	return most, list[len(most):]
}

func (c *comment) writeLost() {
	if c.Baseline == nil {
		return
	}
	var unmatched int
	for i := range c.Files {
		if changeOf(&c.Files[i]).Unmatched {
			unmatched++
		}
	}
	lost := lostLines(c.Summary)
	switch {
	case len(lost) > 0:
		c.printf("\n### %s lost coverage\n", diag.Count(countLines(lost), "line"))
		c.writeRanges("| File | Lost | Lines |", lost, countCell)
	case unmatched == 0:
		c.printf("\nNo line lost coverage.\n")
	}
	if unmatched > 0 {
		c.printf("\nThe lines of %s could not be compared with the baseline.\n", diag.Count(unmatched, "file"))
	}
}

func (c *comment) writeUncoveredNew() {
	uncovered := uncoveredNewLines(c.Summary)
	switch {
	case len(uncovered) > 0:
		c.printf("\n### %s not covered\n", diag.Count(countLines(uncovered), "new line"))
		if c.Patch == nil {
			c.writeRanges("| File | Not covered | Lines |", uncovered, countCell)
		} else {
			c.writeRanges("| Changed file | Patch | Lines not covered |", uncovered, patchCell)
		}
	case c.Patch == nil:
	case c.Patch.Total == 0:
		c.printf("\nNo changed line has code.\n")
	default:
		c.printf("\nNo new line is left uncovered, of the %d measured.\n", c.Patch.Total)
	}
}

func countCell(file fileLines) string { return fmt.Sprint(file.Count) }
func patchCell(file fileLines) string { return figure(file.patch) }

// writeRanges has a row for each file, with its path, a cell of the caller's, and its lines.
func (c *comment) writeRanges(head string, list []fileLines, cell func(fileLines) string) {
	c.printf("\n%s\n|:--|--:|:--|\n", head)
	shown, rest := splitByLines(list, c.mostRows)
	for _, file := range shown {
		ranges := render.Ranges(firstOf(file.Ranges, mostRanges))
		if cut := len(file.Ranges) - mostRanges; cut > 0 {
			ranges += ", and " + diag.Count(cut, "range") + " more"
		}
		c.printf("| %s | %s | %s |\n", code(file.path), cell(file), ranges)
	}
	if len(rest) > 0 {
		c.printf("\nAnd %s more, with %s.\n", diag.Count(len(rest), "file"), diag.Count(countLines(rest), "line"))
	}
}

// writeGainedAndDeleted has a sentence for each, since neither asks anything of the author.
func (c *comment) writeGainedAndDeleted() {
	if c.Baseline == nil {
		return
	}
	gained := filesWith(c.Files, func(f *render.FileTotals) render.Lines { return changeOf(f).Gained })
	c.writeBriefly(diag.Count(countLines(gained), "line")+" gained coverage", gained)

	deleted := filesWith(c.Files, func(f *render.FileTotals) render.Lines { return changeOf(f).Deleted })
	for _, file := range c.Baseline.Deleted {
		if file.Deleted.Count > 0 {
			deleted = append(deleted, fileLines{path: file.Relative, Lines: file.Deleted})
		}
	}
	c.writeBriefly(diag.Count(countLines(deleted), "covered line")+" deleted or edited", deleted)
}

func (c *comment) writeBriefly(title string, list []fileLines) {
	const mostFiles = 5
	if len(list) == 0 {
		return
	}
	shown, rest := splitByLines(list, mostFiles)
	var items []string
	for _, file := range shown {
		items = append(items, fmt.Sprintf("%d in %s", file.Count, code(file.path)))
	}
	if len(rest) > 0 {
		items = append(items, fmt.Sprintf("and %d in %s more", countLines(rest), diag.Count(len(rest), "file")))
	}
	c.printf("\n%s: %s.\n", title, strings.Join(items, ", "))
}

// writeChangedFiles lists the files whose figures are not the baseline's, those that fell the furthest first.
func (c *comment) writeChangedFiles() {
	if c.Baseline == nil {
		return
	}
	var changed []*render.FileTotals
	for i := range c.Files {
		if c.Files[i].DiffersFrom(c.Baseline) {
			changed = append(changed, &c.Files[i])
		}
	}
	if len(changed) == 0 {
		return
	}
	slices.SortStableFunc(changed, func(a, b *render.FileTotals) int { return linePoints(a).Cmp(linePoints(b)) })
	c.writeFileTable("Files whose coverage changed", changed)
}

func linePoints(f *render.FileTotals) *big.Rat {
	if points := render.Points(f.Change.Before[cover.Lines], f.Sums[cover.Lines]); points != nil {
		return points
	}
	return new(big.Rat)
}
