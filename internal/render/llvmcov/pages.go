package llvmcov

import (
	"context"

	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/source"
	"github.com/profcov/profcov/internal/srcpath"
)

// WritePages sends the files, with LLVM's numbers, through a renderer of profcov's own.
// Local says where each path is on this machine. A file whose text cannot be read is rendered
// without it, and reported to show.Omit.
func WritePages(ctx context.Context, renderer render.Renderer, s *Selection, show *Show, local []string) error {
	rows, total := s.Summarize(ctx, s.Files, show.Functions)
	summary := &render.Summary{Files: make([]render.FileTotals, len(rows)), Totals: total.Totals}
	viewers := s.Viewers(par.Workers(ctx))
	texts := make([]source.File, par.Workers(ctx))
	readErrors := make([]error, len(rows))

	renderFile := func(worker, i int, fragment *[]byte) {
		id := s.Files[i]
		viewer := &viewers[worker]
		summary.Files[i] = render.FileTotals{Relative: srcpath.Resolve("", s.Paths[id]), Sums: rows[i].Totals}
		file := &render.File{
			File:       viewer.AsFile(id, viewer.Chosen(id, show.Functions)),
			FileTotals: &summary.Files[i],
			Index:      i,
			Worker:     worker,
		}
		file.Path = local[id]
		readErrors[i] = texts[worker].Read(file.Path)
		if readErrors[i] == nil {
			file.Source = &texts[worker]
			file.Misfit = file.Source.Misfit(file.File) != 0
		}
		*fragment = renderer.AppendFile((*fragment)[:0], file)
	}
	err := par.Ordered(ctx, len(rows), renderFile, func(i int, fragment *[]byte) error {
		if readErrors[i] != nil {
			show.Omit(s.uncovered(s.Files[i], readErrors[i]))
		}
		return renderer.WriteFile(*fragment)
	})
	if err != nil {
		return err
	}
	return renderer.Finish(summary)
}
