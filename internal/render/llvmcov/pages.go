package llvmcov

import (
	"context"
	"slices"

	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/source"
	"github.com/profcov/profcov/internal/srcpath"
)

// WritePages sends the files, with LLVM's numbers, through a renderer of profcov's own. Local says where each path is on this machine.
func WritePages(ctx context.Context, renderer render.Renderer, s *Selection, show *Show, local []string) (unread []error, err error) {
	rows, total := s.Summarize(ctx, s.Files, show.Functions)
	summary := &render.Summary{Files: make([]render.FileTotals, len(rows)), Totals: total.Totals}
	viewers, sources, errs := s.Viewers(par.Workers(ctx)), make([]source.File, par.Workers(ctx)), make([]error, len(rows))
	err = par.Ordered(ctx, len(rows), func(worker, i int, fragment *[]byte) {
		id, viewer, name := s.Files[i], &viewers[worker], srcpath.Resolve("", s.Paths[s.Files[i]])
		summary.Files[i] = render.FileTotals{Relative: name, Sums: rows[i].Totals}
		file := &render.File{File: viewer.AsFile(id, viewer.Chosen(id, show.Functions)), FileTotals: &summary.Files[i], Index: i, Worker: worker}
		if file.Path, errs[i] = local[id], sources[worker].Read(local[id]); errs[i] == nil {
			file.Source, file.Misfit = &sources[worker], sources[worker].Misfit(file.File) != 0
		}
		*fragment = renderer.AppendFile((*fragment)[:0], file)
	}, func(_ int, fragment *[]byte) error { return renderer.WriteFile(*fragment) })
	if err == nil {
		err = renderer.Finish(summary)
	}
	return slices.DeleteFunc(errs, func(err error) bool { return err == nil }), err
}
