package htmlout

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/render/rendertest"
	"github.com/profcov/profcov/internal/symtab"
)

func TestPagesShowTheChangeFromABaseline(t *testing.T) {
	file, names := rendertest.File(t, "a.c")
	line := func(n uint32) render.Lines {
		return render.Lines{Count: 1, Ranges: []render.LineRange{{First: n, Last: n}}}
	}
	before := cover.Totals{cover.Lines: {Covered: 4, Total: 5}, cover.BranchSides: {Covered: 4, Total: 4}}
	file.Change = &render.FileChange{Before: before, RenamedFrom: "<i>.c", Lost: line(4), Gained: line(1)}
	options := Everything()
	options.Compared[cover.Lines] = true
	summary := &render.Summary{
		Files:      []render.FileTotals{*file.FileTotals},
		Totals:     file.Sums,
		Components: []render.Group{{Name: "Core", Sums: file.Sums, Before: before}},
		Baseline: &render.Baseline{
			Totals: before, Compared: options.Compared, Lines: lineChangesOf(file.Change),
			Deleted: []render.DeletedFile{{Relative: "old.c", Lost: line(2), Deleted: line(1)}},
			Limits:  []render.Limit{{Metric: render.LostLines, Most: "0", Found: "1 line"}},
		},
	}
	folder := t.TempDir()
	site := NewSite(t.Context(), folder, []string{"a.c"}, &options, &Code{Names: names, Spell: symtab.WithoutFile})
	defer site.Discard()
	for _, err := range []error{site.WriteFile(site.AppendFile(nil, file)), site.Finish(summary), site.Commit()} {
		if err != nil {
			t.Fatal(err)
		}
	}

	for name, want := range map[string][]string{
		indexName: {
			"lost lines: 1 line; at most 0 allowed", "<b>Total</b><td class=worse>-5.00<td>1<td>1<td><td>\n",
			"<b>Core</b><td class=worse>-5.00<td><td>",
			"a.c</a> (was &lt;i>.c)<td class=worse>-5.00<td>1<td>1", "old.c (no longer in the report)<td><td>1<td><td><td>1",
		},
		pageFolder + "/a.c.html": {
			"<span>Lines -5.00</span>", "<p id=L1 data-n=3 data-change=gained>", "<p id=L3 data-n=3>",
			"<p id=L4 class=z data-change=lost>",
		},
	} {
		text, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			t.Fatal(err)
		}
		rendertest.Contains(t, string(text), want...)
		if strings.Contains(string(text), "-50.00") {
			t.Errorf("%s has a change of branches, which cannot be compared", name)
		}
	}
}
