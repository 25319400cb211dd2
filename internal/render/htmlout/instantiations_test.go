package htmlout

import (
	"fmt"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/render/rendertest"
	"github.com/profcov/profcov/internal/symtab"
)

// pageWithSymbols renders a file whose first function was compiled under some symbols.
func pageWithSymbols(t *testing.T, symbols ...string) string {
	t.Helper()
	file, _ := rendertest.File(t, "a.c")
	names := symtab.NewTable()
	file.Functions = file.Functions[:1]
	file.Functions[0].Instantiations = nil
	for _, hash := range names.AddNames(symbols) {
		instantiation := cover.Instantiation{NameHash: hash, Count: 1}
		file.Functions[0].Instantiations = append(file.Functions[0].Instantiations, instantiation)
	}
	names.Resolve(t.Context())
	options := Everything()
	var out strings.Builder
	document := NewDocument(t.Context(), &out, &options, &Code{Names: names, Spell: symtab.WithoutFile})
	if err := rendertest.Render(document, file); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestCopiesAreNoInstantiations(t *testing.T) {
	for _, symbols := range [][]string{{"a.c:half", "b.c:half"}, {"_ZN1AC1Ev", "_ZN1AC2Ev"}} {
		if strings.Contains(pageWithSymbols(t, symbols...), "<ul class=instantiations") {
			t.Errorf("%q are listed", symbols)
		}
	}
}

func TestLongListNamesThePlainestInstantiations(t *testing.T) {
	symbols := []string{"_Z1fIiEvv"}
	for i := range 99 {
		symbols = append(symbols, fmt.Sprintf("_Z1fI240T%0239dEvv", i))
	}
	rendertest.Contains(t, pageWithSymbols(t, symbols...), "data-total=100 data-incomplete=0><li><b>1</b>f&lt;int>",
		"<li class=more>and 99 more")
}
