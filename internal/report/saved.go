package report

import (
	"context"
	"io"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/snapshot"
	"github.com/profcov/profcov/internal/render"
)

// snapshotWriter is the renderer of --save. It has no use for the views of files, which come after exclusions.
type snapshotWriter struct {
	out    io.Writer
	encode func() ([]byte, error)
}

func (r *Report) newSnapshotWriter(ctx context.Context, out io.Writer) render.Renderer {
	return &snapshotWriter{out: out, encode: func() ([]byte, error) { return r.EncodeSnapshot(ctx) }}
}

func (*snapshotWriter) AppendFile(dst []byte, _ *render.File) []byte { return dst }

func (*snapshotWriter) WriteFile([]byte) error { return nil }

func (w *snapshotWriter) Finish(*render.Summary) error {
	data, err := w.encode()
	if err != nil {
		return err
	}
	_, err = w.out.Write(data)
	return err
}

// explainVersions warns of the reported files of which the snapshots had different text.
func (c *Coverage) explainVersions() diag.List {
	d := diag.Warnf(diag.SourcesDiffer, "the snapshots were built from different text of some sources, "+
		"so the counts of different lines are added up").WithFix("add up only the shards of one commit")
	if len(c.Commits) > 1 {
		d.WithNote("they are from %s", diag.Count(len(c.Commits), "commit"))
	}
	for index := range c.Program.Len() {
		if path := c.Program.Path(index); len(c.Texts[path]) > 1 {
			d.Items = append(d.Items, path)
		}
	}
	return d.IfAny()
}

// editedSinceSaved returns the first line with counts whose code is not what a snapshot had there, or 0.
// So a marker or another comment can be added to a line without saving again.
func editedSinceSaved(f *render.File, texts []snapshot.Text) (line uint32) {
	if len(texts) == 0 {
		return 0
	}
	sum := f.Source.Sum()
	if slices.ContainsFunc(texts, func(text snapshot.Text) bool { return text.Sum == sum }) {
		return 0
	}
	saved, present := texts[0].Digest, f.Source.Digest()
	for _, line := range f.Lines {
		if saved.Line(line.Number) != present.Line(line.Number) {
			return line.Number
		}
	}
	return 0
}

// addedSinceSaved returns the first changed line whose code no snapshot had there, or 0. It finds what positions
// cannot under gcov and LCOV, such as a statement in the place of a comment.
func addedSinceSaved(f *render.File, texts []snapshot.Text) (line uint32) {
	if len(texts) == 0 {
		return 0
	}
	present := f.Source.Digest()
	for number := range uint32(len(f.Changed)) {
		code := present.Line(number)
		hasIt := func(text snapshot.Text) bool { return text.Line(number) == code }
		if f.Changed.Has(number) && code != 0 && !slices.ContainsFunc(texts, hasIt) {
			return number
		}
	}
	return 0
}

// differInCode reports texts of a file that differ in more than comments.
func differInCode(texts []snapshot.Text) bool {
	return slices.ContainsFunc(texts, func(text snapshot.Text) bool { return !slices.Equal(text.Lines, texts[0].Lines) })
}

// savedCuts returns what stands in for the text of a file that is missing or has changed.
func savedCuts(texts []snapshot.Text) []snapshot.Cut {
	if len(texts) != 1 {
		return nil
	}
	return texts[0].Cuts
}
