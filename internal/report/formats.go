package report

import (
	"cmp"
	"io"
	"slices"
	"time"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/render/jsonout"
	"github.com/profcov/profcov/internal/render/lcovout"
	"github.com/profcov/profcov/internal/render/services"
	"github.com/profcov/profcov/internal/version"
)

// Format is a way to write a report.
type Format struct {
	// Name is also the name of its flag.
	Name, Description string
	// NeedsNames is set if it has the names of functions.
	NeedsNames bool
	// showsText is set if it has the text of the sources, so that a missing one deserves a warning.
	showsText bool
	// newRenderer is nil for HTML, which may be a folder, and for the snapshot.
	newRenderer func(io.Writer, *Report) render.Renderer
}

const (
	// HTML is the name of the format that is a folder or one file.
	HTML = "html"
	// Snapshot is the name of the format that keeps all coverage, before any exclusion.
	Snapshot = "save"
)

// Formats lists all formats. A new one is a render.Renderer and a row here, from which it gets its flag.
func Formats() []Format {
	return []Format{
		{Name: HTML, Description: "pages to browse", NeedsNames: true, showsText: true},
		{Name: "lcov", Description: "an LCOV tracefile", NeedsNames: true, newRenderer: newLCOV},
		{Name: "lcov2", Description: "an LCOV tracefile for genhtml 2", NeedsNames: true, newRenderer: newLCOV2},
		{Name: "json", Description: "JSON", NeedsNames: true, newRenderer: newJSON},
		{Name: "cobertura", Description: "Cobertura XML", NeedsNames: true, newRenderer: newCobertura},
		{Name: "sonar", Description: "SonarQube's generic coverage XML", newRenderer: newSonar},
		{Name: "codecov", Description: "Codecov's JSON", newRenderer: newCodecov},
		{Name: "markdown", Description: "a summary in Markdown", newRenderer: newMarkdown},
		{Name: "github", Description: "annotations for GitHub Actions", newRenderer: newGitHub},
		{Name: Snapshot, Description: "a snapshot, to add to others or to compare with,", NeedsNames: true},
	}
}

// FormatNamed returns the format of a name, if there is one.
func FormatNamed(name string) (Format, bool) {
	formats := Formats()
	at := slices.IndexFunc(formats, func(f Format) bool { return f.Name == name })
	if at < 0 {
		return Format{}, false
	}
	return formats[at], true
}

// reviewer is a renderer that can find fault with its output once it has all files.
type reviewer interface {
	Review(*render.Summary) diag.List
}

// review returns the warnings about outputs, in time for --strict to keep them from being written.
func review(drafts []draft, summary *render.Summary) (problems diag.List) {
	for _, d := range drafts {
		if r, canReview := d.Renderer.(reviewer); canReview {
			problems = append(problems, r.Review(summary)...)
		}
	}
	return problems
}

func newLCOV(w io.Writer, r *Report) render.Renderer {
	return &lcovout.Renderer{Out: w, Names: r.Program.Names, Tests: r.lcovTestNames()}
}

func newLCOV2(w io.Writer, r *Report) render.Renderer {
	return &lcovout.Renderer{Out: w, Names: r.Program.Names, Tests: r.lcovTestNames(), ForVersion2: true}
}

func newJSON(w io.Writer, r *Report) render.Renderer {
	return &jsonout.Renderer{Out: w, Names: r.Program.Names}
}

func newCobertura(w io.Writer, r *Report) render.Renderer {
	return &services.Cobertura{
		Out:        w,
		Names:      r.Program.Names,
		Repository: r.repository.Root,
		Version:    version.String(),
		Time:       cmp.Or(r.options.Time, time.Now()),
	}
}

func newSonar(w io.Writer, _ *Report) render.Renderer    { return &services.Sonar{Out: w} }
func newCodecov(w io.Writer, _ *Report) render.Renderer  { return &services.Codecov{Out: w} }
func newGitHub(w io.Writer, _ *Report) render.Renderer   { return &services.GitHub{Out: w} }
func newMarkdown(w io.Writer, _ *Report) render.Renderer { return &services.Markdown{Out: w} }
