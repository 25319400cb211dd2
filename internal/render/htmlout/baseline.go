package htmlout

import (
	"cmp"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/render"
)

// changeTable is the part of the index that compares with a baseline.
type changeTable struct {
	*markup
	// metrics are those that can be compared.
	metrics []cover.Metric
}

// changes adds a row for the total, each component and each file that changed.
func (s *Site) changes(m *markup, summary *render.Summary) {
	baseline := summary.Baseline
	if baseline == nil {
		return
	}
	m.printf(`<details id=baseline class="box whole" open><summary><h2>Change from the baseline</h2> %s</summary>`,
		baseline.Lines.Sentence())
	m.raw("<div><table class=tallies><thead><tr><th scope=col>In percentage points")
	table := changeTable{markup: m}
	for metric := range cover.Metrics {
		if baseline.Compared[metric] && summary.Totals[metric].Total > 0 {
			table.metrics = append(table.metrics, metric)
			m.printf("<th scope=col>%s", render.Title(metric))
		}
	}
	m.raw("<th scope=col>Lines lost<th scope=col>Gained")
	m.raw("<th scope=col>New, not&nbsp;covered<th scope=col>Covered, deleted<tbody>")

	m.raw("\n<tr><th scope=row><b>Total</b>")
	table.cells(&baseline.Totals, &summary.Totals, baseline.Lines)
	for _, component := range summary.Components {
		m.printf("\n<tr><th scope=row><b>%s</b>", component.Name)
		table.cells(&component.Before, &component.Sums, render.LineChanges{})
	}
	for _, i := range changedFiles(summary) {
		file := &summary.Files[i]
		m.printf("\n<tr><th scope=row><a href=\"%s\">%s</a> %s", href(s.names[i]), file.Relative, remarkOn(file.Change))
		table.cells(&file.Change.Before, &file.Sums, lineChangesOf(file.Change))
	}
	for _, file := range baseline.Deleted {
		m.printf("\n<tr><th scope=row>%s (no longer in the report)", file.Relative)
		table.cells(&file.Before, new(cover.Totals), render.LineChanges{Lost: file.Lost.Count, Deleted: file.Deleted.Count})
	}
	m.raw("</table></div></details>\n")
}

func (m *markup) missedLimits(limits []render.Limit) {
	for _, limit := range limits {
		switch {
		case limit.Unmeasured:
			m.printf("<p class=notice><b>Limit missed:</b> %s: not measured in full.</p>\n", limit.Subject())
		case !limit.Passed:
			m.printf("<p class=notice><b>Limit missed:</b> %s: %s; %s allowed.</p>\n",
				limit.Subject(), limit.Found, limit.Bound())
		}
	}
}

// changedFiles returns the indexes of the files that have something to show, those that lost the most lines first.
func changedFiles(summary *render.Summary) (indexes []int) {
	for i := range summary.Files {
		file := &summary.Files[i]
		if file.Change != nil && (file.DiffersFrom(summary.Baseline) || hasNews(file.Change)) {
			indexes = append(indexes, i)
		}
	}
	lost := func(i int) int { return summary.Files[i].Change.Lost.Count }
	slices.SortStableFunc(indexes, func(a, b int) int { return cmp.Compare(lost(b), lost(a)) })
	return indexes
}

// hasNews reports a change that a file's figures need not show, such as one line lost and another gained.
func hasNews(change *render.FileChange) bool {
	return lineChangesOf(change) != render.LineChanges{} || remarkOn(change) != ""
}

func lineChangesOf(change *render.FileChange) (lines render.LineChanges) {
	lines.Add(change)
	return lines
}

func remarkOn(change *render.FileChange) string {
	switch {
	case change.Unmatched:
		return "(its lines could not be compared)"
	case change.IsNew:
		return "(new)"
	case change.RenamedFrom != "":
		return "(was " + change.RenamedFrom + ")"
	}
	return ""
}

// classOfChange colours what render.Change returns. It is empty if nothing changed.
func classOfChange(change string) string {
	switch {
	case strings.HasPrefix(change, "-"):
		return "worse"
	case strings.HasPrefix(change, "+"):
		return "better"
	}
	return ""
}

// cells ends a row. It leaves a count of 0 blank.
func (t changeTable) cells(before, after *cover.Totals, lines render.LineChanges) {
	for _, metric := range t.metrics {
		change := render.Change(before[metric], after[metric])
		if class := classOfChange(change); class != "" {
			t.printf("<td class=%s>%s", class, change)
		} else {
			t.printf("<td>%s", change)
		}
	}
	for _, count := range []int{lines.Lost, lines.Gained, lines.UncoveredNew, lines.Deleted} {
		t.raw("<td>")
		if count > 0 {
			t.raw(grouped(count))
		}
	}
}

// fileChange says how a file differs from the baseline, if it does, with a link to the first lost line.
func (p *page) fileChange(f *render.File) {
	if f.Change == nil || !f.DiffersFrom(&render.Baseline{Compared: p.Compared}) && !hasNews(f.Change) {
		return
	}
	p.printf("<p id=baseline><b>Change from the baseline</b> %s", remarkOn(f.Change))
	for metric := range cover.Metrics {
		if change := render.Change(f.Change.Before[metric], f.Sums[metric]); change != "" && p.Compared[metric] {
			p.printf(" <span>%s %s</span>", render.Title(metric), change)
		}
	}
	if !f.Change.Unmatched {
		p.printf(" <span>%s</span>", lineChangesOf(f.Change).Sentence())
	}
	if lost := f.Change.Lost; lost.Count > 0 && f.Source != nil {
		p.printf(" <a href=#L%d>Go to the first of %s</a>", lost.Ranges[0].First, diag.Count(lost.Count, "lost line"))
	}
	p.raw("</p>\n")
}

// markChange adds an attribute to a line with code that lost or gained coverage.
func (p *page) markChange(change *render.FileChange, number uint32) {
	switch {
	case isWithin(change.Lost.Ranges, number):
		p.raw(" data-change=lost")
	case isWithin(change.Gained.Ranges, number):
		p.raw(" data-change=gained")
	}
}

// isWithin takes ranges that are in order.
func isWithin(ranges []render.LineRange, number uint32) bool {
	at, _ := slices.BinarySearchFunc(ranges, number, func(r render.LineRange, n uint32) int {
		return cmp.Compare(r.Last, n)
	})
	return at < len(ranges) && ranges[at].First <= number
}
