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
	// Page is left out if it follows from the name.
	Page string `json:"page,omitempty"`
	// Sums has what is covered and the total, for each column.
	Sums [][2]int `json:"sums"`
	// Stops counts those among the changed lines, and Lost the lines that only the baseline covers.
	Stops int `json:"stops,omitempty"`
	Lost  int `json:"lost,omitempty"`
	// Warnings has the message of each that concerns the file.
	Warnings []string `json:"warnings,omitempty"`
}

// The script fills these.
const (
	folderHead = `<nav id=way-up aria-label=Folder></nav><dl id=folder-totals class=cards></dl>`
	overview   = `<div id=overview>
<section><header><h2>Largest gaps</h2><span>missed lines</span><button id=all-gaps>See all</button></header>
<ol id=gaps></ol></section>
<section aria-hidden=true><header><h2>Map</h2><span>area is lines; the stronger shade is missed</span>
<div class=legend><span class=low>under %[1]g%%</span><span class=medium>under %[2]g%%</span>
<span class=high>%[2]g%% or more</span></div></header><div id=map></div></section></div>
`
	fileTable = `<div class=tools>
<input id=search type=search placeholder="Search files  ( / )" aria-label="Search files" autocomplete=off
spellcheck=false>
<div class=switch role=group aria-label=Layout><button id=as-tree>Tree</button><button id=as-list>List</button></div>
<span id=found role=status></span></div>
<table id=files class=tallies aria-label=Files></table><p id=nothing hidden></p>
`
)

// index renders the first page. Without scripts it has a plain list in place of the map and the table.
// What has the class "whole" is about all files, and is hidden while the page shows one folder.
func (s *Site) index(summary *render.Summary) []byte {
	var patch cover.Tally
	if summary.Patch != nil {
		patch = *summary.Patch
	}
	columns := s.columns(&summary.Totals, patch.Total > 0)

	var m markup
	m.head(indexName, "", s.windowTitle(""), indexScript)
	m.printf("<header class=index><h1>%s</h1>", s.Title)
	m.identity(s.Options)
	m.raw("</header>\n<main class=index>" + folderHead + `<dl class="cards whole">`)
	for _, column := range columns {
		m.card(column.title, column.pick(&summary.Totals, patch), column.change(summary), s.Watermarks)
	}
	m.raw("</dl>\n")
	m.missedThresholds(summary.Checks)
	if summary.Baseline != nil {
		m.missedLimits(summary.Baseline.Limits)
	}
	m.warnings(summary.Problems, "the inputs")
	s.changedLines(&m, summary)
	s.changes(&m, summary)
	m.components(columns, summary.Components, s.Watermarks)
	m.printf(overview, s.Watermarks[0], s.Watermarks[1])
	m.raw(fileTable)

	m.raw("<noscript><ul class=plain>")
	for i := range summary.Files {
		file := &summary.Files[i]
		m.printf("<li><b>%s</b> <a href=\"%s\">%s</a>\n",
			render.Percent(file.Sums[cover.Lines]), href(s.names[i]), file.Relative)
	}
	m.raw("</ul></noscript></main>\n")

	// Marshal escapes <, so that no name can end the script.
	data, _ := json.Marshal(s.indexData(summary, columns))
	m.raw("<script type=application/json id=data>" + string(data) + "</script>\n")
	m.foot(strings.Join(append(summary.Used.Sentences(), s.Footer), " "))
	return m
}

// card shows a total, and its change from the baseline if that is not empty.
func (m *markup) card(title string, t cover.Tally, change string, watermarks render.Watermarks) {
	if t.Total == 0 {
		return
	}
	m.printf("<div class=%s><dt>%s<dd><b>%s</b>", gradeClasses[watermarks.Grade(t)], title, render.Percent(t))
	if class := classOfChange(change); class != "" {
		m.printf(`<small class=%s title="Percentage points, against the baseline">%s</small>`, class, change)
	}
	m.bar(t)
	m.printf("<span>%s of %s missed</span></div>", grouped(t.Total-t.Covered), grouped(t.Total))
}

// components has a row for each component, under the same columns as the files.
func (m *markup) components(columns []indexColumn, components []render.Group, watermarks render.Watermarks) {
	if len(components) == 0 {
		return
	}
	m.raw(`<table id=components class="tallies whole"><thead><tr><th scope=col>Component`)
	for _, column := range columns {
		m.printf("<th scope=col><div><span>missed</span><span>%s</span></div>", column.title)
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
	class := gradeClasses[watermarks.Grade(t)]
	if t.Covered == t.Total {
		class += " full"
	}
	m.printf(`<td class="%s"><div><span>%s<small> of %s</small></span><b>%s</b></div>`,
		class, grouped(t.Total-t.Covered), grouped(t.Total), render.Percent(t))
	m.bar(t)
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

// change is that of the column's total from the baseline, or empty if they cannot be compared.
func (c indexColumn) change(summary *render.Summary) string {
	if c.isPatch || summary.Baseline == nil || !summary.Baseline.Compared[c.metric] {
		return ""
	}
	return render.Change(summary.Baseline.Totals[c.metric], summary.Totals[c.metric])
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

func (s *Site) indexData(summary *render.Summary, columns []indexColumn) *indexData {
	files := summary.Files
	warnings := groupWarnings(summary.Problems)
	data := &indexData{Watermarks: s.Watermarks, Files: make([]indexFile, len(files))}
	if columns[0].isPatch {
		data.Lines = 1
	}
	for _, column := range columns {
		data.Columns = append(data.Columns, column.title)
	}
	for i := range files {
		file := &files[i]
		row := indexFile{Name: file.Relative, Stops: len(s.facts[i].stops)}
		if page := href(s.names[i]); page != pageFolder+"/"+file.Relative+".html" {
			row.Page = page
		}
		for _, column := range columns {
			t := column.pick(&file.Sums, file.Patch)
			row.Sums = append(row.Sums, [2]int{t.Covered, t.Total})
		}
		if file.Change != nil {
			row.Lost = file.Change.Lost.Count
		}
		for _, warning := range warnings.concerning(s.facts[i].path, file.Relative) {
			row.Warnings = append(row.Warnings, warning.Message)
		}
		data.Files[i] = row
	}
	return data
}
