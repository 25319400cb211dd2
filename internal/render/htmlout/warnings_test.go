package htmlout

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/render/rendertest"
)

func TestWarningsConcernTheFilesThatTheyName(t *testing.T) {
	ours := []string{"/r/my src/a.c", "/r/my src/a.c, at line 3", "A::f(): /r/my src/a.c:3 differs", "my src/a.c:3 f"}
	others := []string{"/r/lib/my src/a.c", "/r/my src/a.cpp", "a.c"}
	grouped := groupWarnings(diag.List{
		diag.Warnf(diag.SourceChanged, "by item").WithItems(slices.Concat(ours, others)),
		diag.Warnf(diag.MarkerUnpaired, "by file").In("/r/my src/a.c").WithItems([]string{"line 7"}),
		diag.New(diag.Note, diag.DiffUnmatched, "no warning").WithItems([]string{"my src/a.c"}),
	})
	var items []string
	for _, warning := range grouped.concerning("/r/my src/a.c", "my src/a.c") {
		items = append(items, warning.Items...)
	}
	slices.Sort(items)
	if want := slices.Sorted(slices.Values(append(ours, "line 7"))); !slices.Equal(items, want) {
		t.Errorf("%q, want %q", items, want)
	}
}

func TestPagesListEveryWarning(t *testing.T) {
	var problems diag.List
	for i := range 9 {
		problems = append(problems, diag.Warnf(diag.ProfileEmpty, "empty").In(fmt.Sprintf("<%d>.profraw", i)))
	}
	var m markup
	m.warnings(problems, "the inputs")
	rendertest.Contains(t, string(m), "9 warnings", "&lt;0>.profraw", "&lt;8>.profraw")
	if strings.Contains(string(m), "doctor") {
		t.Error("a reader who has only the pages cannot run doctor")
	}
}
