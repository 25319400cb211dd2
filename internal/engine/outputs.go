package engine

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/render/htmlout"
	"github.com/profcov/profcov/internal/render/jsonout"
	"github.com/profcov/profcov/internal/render/lcovout"
	"github.com/profcov/profcov/internal/render/services"
	"github.com/profcov/profcov/internal/symtab"
)

// Format is a way to write a report.
type Format struct {
	Name, Description string
	// NeedsNames is set if it has the names of functions.
	NeedsNames bool
	// newRenderer is nil for HTML, which is a folder.
	newRenderer func(io.Writer, *Report) render.Renderer
}

// IsFolder reports the format that is many files.
func (f *Format) IsFolder() bool { return f.newRenderer == nil }

// HTML is the format that is a folder.
func HTML() Format { return Format{"html", "pages to browse", true, nil} }

// Formats lists all formats.
func Formats() []Format {
	return []Format{
		HTML(),
		{"lcov", "an LCOV tracefile", true, func(w io.Writer, r *Report) render.Renderer { return &lcovout.Renderer{Out: w, Names: r.Program.Names} }},
		{"json", "JSON", true, func(w io.Writer, r *Report) render.Renderer { return &jsonout.Renderer{Out: w, Names: r.Program.Names} }},
		{"cobertura", "Cobertura XML", true, func(w io.Writer, r *Report) render.Renderer {
			return &services.Cobertura{Out: w, Names: r.Program.Names, Repository: r.repository.Root, Version: Version(), Time: time.Now()}
		}},
		{"sonar", "SonarQube's generic coverage XML", false, func(w io.Writer, _ *Report) render.Renderer { return &services.Sonar{Out: w} }},
		{"codecov", "Codecov's JSON", false, func(w io.Writer, _ *Report) render.Renderer { return &services.Codecov{Out: w} }},
		{"markdown", "a summary in Markdown", false, func(w io.Writer, _ *Report) render.Renderer { return &services.Markdown{Out: w} }},
	}
}

// Output is a format with its destination. A Path of "-" is the writer that Publish gets.
type Output struct {
	Format
	Path string
}

// CheckOutputs finds the faults that can be known before there is a report.
func CheckOutputs(outputs []Output) (err error) {
	for _, out := range outputs {
		if out.IsFolder() {
			err = htmlout.CheckFolder(out.Path)
		}
	}
	return err
}

type unfinished interface {
	Commit() error
	Discard()
}

// Publish writes all outputs in one pass. If --strict objects to a source, it replaces none of them.
func (r *Report) Publish(ctx context.Context, outputs []Output, stdout io.Writer) error {
	if err := r.checkOutputs(); err != nil {
		return err
	}
	var renderers []render.Renderer
	var files []unfinished
	for _, out := range outputs {
		if out.IsFolder() {
			site := r.newSite(ctx, out.Path)
			r.showsText = true
			if err := site.CheckFolder(); err != nil {
				return err
			}
			defer site.Discard()
			files, renderers = append(files, site), append(renderers, site)
			continue
		}
		file, err := fileio.Create(out.Path, stdout)
		if err != nil {
			return err
		}
		defer file.Discard()
		files, renderers = append(files, file), append(renderers, out.newRenderer(file, r))
	}
	if err := r.write(ctx, renderers); err != nil || r.Refused() {
		return err
	}
	for _, file := range files {
		if err := file.Commit(); err != nil {
			return err
		}
	}
	return nil
}

// Copy returns a report that can be published by itself. Publish completes a summary, so it serves once.
func (r *Report) Copy() *Report {
	copied := *r
	copied.Summary.Problems = slices.Clone(r.Summary.Problems)
	return &copied
}

// Refused reports that --strict has turned down the result.
func (r *Report) Refused() bool {
	return slices.ContainsFunc(r.Summary.Problems, func(d *diag.Diagnostic) bool { return d.Code == diag.Strict })
}

func (r *Report) newSite(ctx context.Context, folder string) *htmlout.Site {
	sources := make([]string, r.Program.Len())
	for i := range sources {
		sources[i] = r.repository.Relative(r.Program.Path(i))
	}
	options := htmlout.Everything()
	options.Footer = "Made by profcov " + Version() + "."
	return htmlout.NewSite(ctx, folder, sources, &options, &htmlout.Code{Names: r.Program.Names, Spell: symtab.WithoutFile, Paths: r.Paths})
}
