package htmlout

import (
	"regexp"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/render"
)

// warningsByPath has, under each path that some warnings name, those warnings with only the items about that path.
type warningsByPath map[string]diag.List

func onlyWarnings(problems diag.List) diag.List {
	return slices.DeleteFunc(slices.Clone(problems), func(d *diag.Diagnostic) bool { return d.Severity != diag.Warning })
}

func groupWarnings(problems diag.List) warningsByPath {
	grouped := warningsByPath{}
	for _, warning := range onlyWarnings(problems) {
		if warning.File != "" {
			grouped[warning.File] = append(grouped[warning.File], warning)
		}
		itemsOf := map[string][]string{}
		for _, item := range warning.Items {
			path := pathIn(item)
			itemsOf[path] = append(itemsOf[path], item)
		}
		delete(itemsOf, warning.File)
		for path, items := range itemsOf {
			narrowed := *warning
			narrowed.Items = items
			grouped[path] = append(grouped[path], &narrowed)
		}
	}
	return grouped
}

var afterPath = regexp.MustCompile(`:\d+\b|, at line \d| may be `)

// pathIn returns the part of a diagnostic's item where a path would be. That is a.c in each of "a.c",
// "a.c, at line 3", "a.c:3 main", "a.c may be b/a.c" and "main: a.c:3 has another hash".
func pathIn(item string) string {
	item = afterPath.Split(item, 2)[0]
	if at := strings.LastIndex(item, ": "); at >= 0 {
		return item[at+len(": "):]
	}
	return item
}

// concerning returns the warnings that name a source file by either of its paths.
func (w warningsByPath) concerning(path, relative string) diag.List {
	if path == relative {
		return w[path]
	}
	return slices.Concat(w[path], w[relative])
}

// warnings repeats what the terminal showed, since the reader of a page may never see that. For the same
// reason it leaves out no warning. The subject ends the phrase "2 warnings about".
func (m *markup) warnings(problems diag.List, subject string) {
	warnings := onlyWarnings(problems)
	if len(warnings) == 0 {
		return
	}
	m.printf(`<details class="notice warnings"><summary><b>%s</b> about %s: %s</summary><ul>`,
		diag.Count(len(warnings), "warning"), subject, gistOf(warnings))
	for _, warning := range warnings {
		m.warning(warning)
	}
	m.raw("</ul></details>\n")
}

func gistOf(warnings diag.List) string {
	if len(warnings) == 1 {
		return warnings[0].Message
	}
	return warnings[0].Message + "; and more"
}

func (m *markup) warning(d *diag.Diagnostic) {
	const mostItems = 200
	m.printf("<li><b>%s</b> <code>%s</code>", d.Error(), string(d.Code))
	if len(d.Items) > 0 {
		m.raw("<pre>")
		for _, item := range d.Items[:min(len(d.Items), mostItems)] {
			m.printf("%s\n", item)
		}
		if hidden := len(d.Items) - mostItems; hidden > 0 {
			m.printf("and %d more\n", hidden)
		}
		m.raw("</pre>")
	}
	for _, note := range d.Notes {
		m.printf("<div>Note: %s</div>", note)
	}
	if d.Fix != "" {
		m.printf("<div>For whoever makes this report: %s</div>", d.Fix)
	}
}

// fileWarnings adds to a source page the warnings that concern its file.
func (p *page) fileWarnings(f *render.File) {
	p.warnings(slices.Concat(p.knownWarnings.concerning(f.Path, f.Relative), f.Problems), "this file")
}
