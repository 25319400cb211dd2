package htmlout

import (
	"encoding/json"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/render"
)

// indexData is what the script of the index builds its table and its map from.
type indexData struct {
	Columns    []string   `json:"columns"`
	Watermarks [2]float64 `json:"watermarks"`
	// Lines is the column that the map shows.
	Lines int         `json:"lines"`
	Files []indexFile `json:"files"`
}

type indexFile struct {
	Name string `json:"name"`
	Page string `json:"page"`
	// Sums has what is covered and the total, for each column.
	Sums [][2]int `json:"sums"`
}

const indexTools = `<section id=map aria-hidden=true></section>
<div class=tools><input id=search type=search placeholder="Search files  ( / )" aria-label="Search files" ` +
	`autocomplete=off spellcheck=false>
<span id=found role=status></span>` +
	`<span class=legend aria-hidden=true>Area is lines; colour is coverage: 0% <i></i> 100%</span></div>
<table id=files class=tallies></table>
`

// index renders the first page. Its script fills the map and the table; without scripts it has a plain list.
func (s *Site) index(summary *render.Summary) []byte {
	var patch cover.Tally
	if summary.Patch != nil {
		patch = *summary.Patch
	}
	var m markup
	m.head(indexName, "", s.Title, indexScript)
	m.printf("<header class=index><h1>%s</h1>", s.Title)
	m.figures(s.Options, &summary.Totals, patch)
	m.raw("</header>\n<main class=index>")
	m.missedThresholds(summary.Checks)
	m.warnings(summary.Problems, "the inputs")
	s.changes(&m, summary)
	columns := s.columns(&summary.Totals, patch.Total > 0)
	m.components(columns, summary.Components, s.Watermarks)
	m.raw(indexTools)

	m.raw("<noscript><ul class=plain>")
	for i := range summary.Files {
		file := &summary.Files[i]
		m.printf("<li><b>%s</b> <a href=\"%s\">%s</a>\n",
			render.Percent(file.Sums[cover.Lines]), href(s.names[i]), file.Relative)
	}
	m.raw("</ul></noscript></main>\n")

	// Marshal escapes <, so that no name can end the script.
	data, _ := json.Marshal(s.indexData(summary.Files, columns))
	m.raw("<script type=application/json id=data>" + string(data) + "</script>\n")
	m.foot(strings.Join(append(summary.Used.Sentences(), s.Footer), " "))
	return m
}

// components has a row for each component, under the same columns as the files.
func (m *markup) components(columns []indexColumn, components []render.Group, watermarks render.Watermarks) {
	if len(components) == 0 {
		return
	}
	m.raw(`<table id=components class=tallies><thead><tr><th scope=col>Component`)
	for _, column := range columns {
		m.printf("<th scope=col>%s", column.title)
	}
	m.raw("<tbody>\n")
	for _, component := range components {
		m.printf("<tr><th scope=row>%s", component.Name)
		for _, column := range columns {
			m.tallyCell(column.pick(&component.Sums, component.Changed[cover.Lines]), watermarks)
		}
		m.raw("\n")
	}
	m.raw("</table>\n")
}

// tallyCell has the markup that the script gives to the cells of files, so that both share their style.
func (m *markup) tallyCell(t cover.Tally, watermarks render.Watermarks) {
	if t.Total == 0 {
		m.raw("<td>")
		return
	}
	m.printf("<td class=%s><div><span>%s</span><b>%s</b></div>",
		gradeClasses[watermarks.Grade(t)], render.Fraction(t), render.Percent(t))
	m.printf("<progress aria-hidden=true value=%d max=%d></progress>", t.Covered, t.Total)
}

func (m *markup) missedThresholds(checks []render.Check) {
	for _, check := range checks {
		switch {
		case check.Unmeasured:
			m.printf("<p class=notice><b>Threshold missed:</b> %s was not measured in full.</p>\n", check.Subject())
		case !check.Passed:
			m.printf("<p class=notice><b>Threshold missed:</b> %s is at %s, and must reach %s%%.</p>\n",
				check.Subject(), render.Percent(check.Tally), check.Least)
		}
	}
}

// indexColumn is a column of the index's tables: the changed lines, or a metric.
type indexColumn struct {
	title   string
	isPatch bool
	metric  cover.Metric
}

func (c indexColumn) pick(sums *cover.Totals, patch cover.Tally) cover.Tally {
	if c.isPatch {
		return patch
	}
	return sums[c.metric]
}

// columns has one for the patch if there is one, for lines, and for each other metric that is shown.
func (s *Site) columns(totals *cover.Totals, hasPatch bool) (columns []indexColumn) {
	if hasPatch {
		columns = append(columns, indexColumn{title: "Changed", isPatch: true})
	}
	for metric := range cover.Metrics {
		if metric == cover.Lines || totals[metric].Total > 0 && !s.Hidden[metric] {
			columns = append(columns, indexColumn{title: render.Title(metric), metric: metric})
		}
	}
	return columns
}

func (s *Site) indexData(files []render.FileTotals, columns []indexColumn) *indexData {
	data := &indexData{Watermarks: s.Watermarks, Files: make([]indexFile, len(files))}
	if columns[0].isPatch {
		data.Lines = 1
	}
	for _, column := range columns {
		data.Columns = append(data.Columns, column.title)
	}
	for i := range files {
		data.Files[i] = indexFile{Name: files[i].Relative, Page: href(s.names[i])}
		for _, column := range columns {
			t := column.pick(&files[i].Sums, files[i].Patch)
			data.Files[i].Sums = append(data.Files[i].Sums, [2]int{t.Covered, t.Total})
		}
	}
	return data
}
