package services

import (
	"io"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/render/rendertest"
)

func TestFormatsKeepCountsAndEscapePaths(t *testing.T) {
	file, names := rendertest.File(t, `src/a&"|.c`)
	for _, format := range []struct {
		name string
		open func(io.Writer) render.Renderer
		want []string
	}{{
		name: "cobertura",
		open: func(out io.Writer) render.Renderer { return &Cobertura{Out: out, Names: names} },
		want: []string{
			`<package name="src" line-rate="0.75" branch-rate="0.5"`,
			`filename="src/a&amp;&#34;|.c"`,
			`<line number="2" hits="3" branch="true" condition-coverage="50% (1/2)"/>`,
		},
	}, {
		name: "sonar",
		open: func(out io.Writer) render.Renderer { return &Sonar{Out: out} },
		want: []string{
			`<file path="src/a&amp;&#34;|.c">`,
			`lineNumber="2" covered="true" branchesToCover="2" coveredBranches="1"`,
			`lineNumber="4" covered="false"`,
		},
	}, {
		name: "codecov",
		open: func(out io.Writer) render.Renderer { return &Codecov{Out: out} },
		want: []string{`"src/a&\"|.c":{"1":3,"2":"1/2","3":3,"4":0}`},
	}, {
		name: "markdown",
		open: func(out io.Writer) render.Renderer { return Markdown{Out: out} },
		want: []string{"| Lines | 3 | 4 | 75.0% |\n", `| <code>src/a&#38;"&#124;.c</code> | 75.0% (3/4) |`},
	}} {
		t.Run(format.name, func(t *testing.T) {
			var out strings.Builder
			if err := rendertest.Render(format.open(&out), file); err != nil {
				t.Fatal(err)
			}
			rendertest.Contains(t, out.String(), format.want...)
			if rendertest.Render(format.open(rendertest.FullDisk{}), file) == nil {
				t.Error("a failed write went unreported")
			}
		})
	}
}

func TestMarkdownShowsAThresholdThatWasNotMeasured(t *testing.T) {
	var out strings.Builder
	summary := &render.Summary{Checks: []render.Check{{Metric: "mcdc", Least: "50"}}}
	if err := (Markdown{Out: &out}).Finish(summary); err != nil {
		t.Fatal(err)
	}
	rendertest.Contains(t, out.String(), "| MC/DC | 0 | 0 | - | ❌ **not measured** |\n")
}
