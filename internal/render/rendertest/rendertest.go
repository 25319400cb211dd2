// Package rendertest gives the tests of the output formats one small file to render.
package rendertest

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/source"
	"github.com/profcov/profcov/internal/symtab"
)

// Text is the source of File.
const Text = `int f(int x) {
  return x ? 1 : 2;
}
int g() { return 0 < 1; }
`

// File returns the coverage of Text, under a name, after three calls of f(0) and none of g.
// The table has the names of the functions.
func File(t testing.TB, name string) (*render.File, *symtab.Table) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "source")
	if err := os.WriteFile(path, []byte(Text), 0o666); err != nil {
		t.Fatal(err)
	}
	text := new(source.File)
	if err := text.Read(path); err != nil {
		t.Fatal(err)
	}
	names := symtab.NewTable()
	hashes := names.AddNames([]string{"_Z1fi", "_Z1gv"})
	names.Resolve(t.Context())

	condition := cover.Place{Span: span(2, 10, 2, 11)}
	file := &cover.File{
		Path:  "/project/" + name,
		Lines: []cover.Line{{Number: 1, Count: 3}, {Number: 2, Count: 3}, {Number: 3, Count: 3}, {Number: 4}},
		Functions: []cover.Function{
			{Span: span(1, 14, 3, 2), Count: 3, Instantiations: []cover.Instantiation{{NameHash: hashes[0], Count: 3}}},
			{Span: span(4, 9, 4, 26), Instantiations: []cover.Instantiation{{NameHash: hashes[1]}}},
		},
		Outcomes: []cover.Outcome{
			{Place: condition, Side: cover.SideTrue},
			{Place: condition, Side: cover.SideFalse, Count: 3},
		},
		Uncovered: []cover.Span{span(2, 14, 2, 15), span(4, 9, 4, 26)},
	}
	totals := &render.FileTotals{Relative: name, Sums: file.Totals()}
	return &render.File{File: file, FileTotals: totals, Source: text}, names
}

func span(line, column, endLine, endColumn uint32) cover.Span {
	return cover.Span{Start: cover.At(line, column), End: cover.At(endLine, endColumn)}
}

// Render takes files through a renderer as a report does, and returns the first error.
func Render(renderer render.Renderer, files ...*render.File) error {
	var summary render.Summary
	for i, file := range files {
		file.Index = i
		if err := renderer.WriteFile(renderer.AppendFile(nil, file)); err != nil {
			return err
		}
		summary.Files = append(summary.Files, *file.FileTotals)
		summary.Totals.Add(&file.Sums)
	}
	return renderer.Finish(&summary)
}

// FullDisk is a writer that always fails.
type FullDisk struct{}

func (FullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

// Contains fails the test for each part that the text lacks.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}
