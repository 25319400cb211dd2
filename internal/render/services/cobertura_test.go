package services

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/render/rendertest"
)

func TestCoberturaSuitsItsReaders(t *testing.T) {
	// The file has a branch of which one side was taken, on line 2.
	for name, c := range map[string]struct {
		alter func(*render.File)
		want  []string
	}{
		"a class's name has no separator": {
			alter: func(f *render.File) { f.Relative = "src/<a$b>.c" },
			want:  []string{`<class name="src._a_b_.c" filename="src/&lt;a$b&gt;.c"`},
		},
		"a method's line has the branches too": {
			alter: func(f *render.File) { f.Functions[0].Start = cover.At(2, 1) },
			want:  []string{`<lines><line number="2" hits="3" branch="true" condition-coverage="50% (1/2)"/></lines>`},
		},
		"hits fit in 31 bits": {
			alter: func(f *render.File) {
				f.Lines[0].Count = 1 << 31
				f.Functions[0].Count = 1 << 40
			},
			want: []string{`<lines><line number="1" hits="2147483647"`, "\n" + `<line number="1" hits="2147483647"`},
		},
		"a taken branch leaves a line that never ran": {
			alter: func(f *render.File) { f.Lines[1].Count = 0 },
			want: []string{
				`<line number="2" hits="0" branch="false"/>`,
				`<line number="3" hits="3" branch="true" condition-coverage="50% (1/2)"/>`,
			},
		},
		"an unreached branch leaves a line that ran": {
			alter: func(f *render.File) { f.Outcomes[1].Count = 0 },
			want: []string{
				`<line number="2" hits="3" branch="false"/>`,
				`<line number="4" hits="0" branch="true" condition-coverage="0% (0/2)"/>`,
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			file, names := rendertest.File(t, "a.c")
			c.alter(file)
			var out strings.Builder
			if err := rendertest.Render(&Cobertura{Out: &out, Names: names, Time: time.Unix(7, 0)}, file); err != nil {
				t.Fatal(err)
			}
			rendertest.Contains(t, out.String(), append(c.want, `timestamp="7000"`)...)
		})
	}
}

func TestCoberturaWarnsPastGitLabsLimit(t *testing.T) {
	summary := &render.Summary{Files: []render.FileTotals{{Relative: "a.c"}}}
	var empty strings.Builder
	if err := (&Cobertura{Out: &empty, classes: [][]byte{nil}}).Finish(summary); err != nil {
		t.Fatal(err)
	}
	for size, want := range map[int]bool{10 << 20: false, 10<<20 + 1: true} {
		c := Cobertura{Out: io.Discard, classes: [][]byte{make([]byte, size-empty.Len())}}
		if got := c.Review(summary).Has(diag.OutputLarge); got != want {
			t.Errorf("a warning at %d bytes: %t", size, got)
		}
	}
}
