package htmlout

import (
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/render"
)

// changedLines adds, if there is a diff, what it leaves untested: a link to each stop, the files with the most first.
func (s *Site) changedLines(m *markup, summary *render.Summary) {
	if summary.Patch == nil {
		return
	}
	var files []int
	stops := 0
	for i := range summary.Files {
		if len(s.facts[i].stops) > 0 || len(summary.Files[i].Untested) > 0 {
			files = append(files, i)
			stops += len(s.facts[i].stops)
		}
	}
	slices.SortStableFunc(files, func(a, b int) int { return cmp.Compare(len(s.facts[b].stops), len(s.facts[a].stops)) })

	m.raw(`<section id=changes class="box whole"><h2>`)
	if stops > 0 {
		m.printf("%s to test in this change", counted(stops, "place"))
	} else {
		m.raw("This change")
	}
	m.printf("</h2> %s", patchSentence(*summary.Patch))
	if len(files) > 0 {
		m.raw("<div><ul>")
		for _, i := range files {
			m.stopLinks(href(s.names[i]), &summary.Files[i], s.facts[i].stops)
		}
		m.raw("</ul></div>")
	}
	m.raw("</section>\n")
}

func patchSentence(patch cover.Tally) string {
	switch {
	case patch.Total == 0:
		return "No changed line has code that was measured."
	case patch.Covered == patch.Total:
		return "Every changed line ran."
	}
	return grouped(patch.Total-patch.Covered) + " of " + counted(patch.Total, "changed line") + " never ran."
}

// stopLinks adds the item of one file. A file whose source is missing has no lines to link to.
func (m *markup) stopLinks(page string, file *render.FileTotals, stops []stop) {
	const mostLinks = 24
	if len(stops) == 0 {
		m.printf("<li><a href=\"%s\">%s</a>", page, file.Relative)
		m.printf(" <span>never ran: %s</span>\n", render.Ranges(file.Untested))
		return
	}
	m.printf(`<li><a href="%s#L%d">%s</a>`, page, stops[0].First, file.Relative)
	m.printf(" <span>%s</span>", counted(len(stops), "place"))
	for _, stop := range stops[:min(len(stops), mostLinks)] {
		lines := render.Ranges([]render.LineRange{stop.LineRange})
		if stop.isPartial {
			m.printf(` <a class=partly title="Ran in part" href="%s#L%d">◐ %s</a>`, page, stop.First, lines)
		} else {
			m.printf(` <a class=never title="Never ran" href="%s#L%d">✕ %s</a>`, page, stop.First, lines)
		}
	}
	if len(stops) > mostLinks {
		m.printf(` <a href="%s#L%d">and %s more</a>`, page, stops[mostLinks].First, grouped(len(stops)-mostLinks))
	}
	m.raw("\n")
}
