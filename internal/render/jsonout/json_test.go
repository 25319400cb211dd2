package jsonout

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/render/rendertest"
)

func TestDocument(t *testing.T) {
	first, names := rendertest.File(t, "a<b>.c")
	second, _ := rendertest.File(t, `"quoted".c`)
	var out strings.Builder
	if err := rendertest.Render(&Renderer{Out: &out, Names: names}, first, second); err != nil {
		t.Fatal(err)
	}
	if text := out.String(); !json.Valid([]byte(text)) || strings.Contains(text, "null") {
		t.Errorf("invalid, or has null for an empty list:\n%s", text)
	}
	rendertest.Contains(t, out.String(),
		`"path":"/project/a<b>.c"`,
		`"sides":[{"side":"true","count":0},{"side":"false","count":3}]`,
		`"instantiations":[{"symbol":"_Z1fi","count":3}]`,
		`"lines":{"covered":6,"total":8}`)
	if rendertest.Render(&Renderer{Out: rendertest.FullDisk{}, Names: names}, first) == nil {
		t.Error("a failed write went unreported")
	}
}
