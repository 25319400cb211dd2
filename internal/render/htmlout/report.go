// Package htmlout writes coverage as HTML: a Site, which has an index and a page for each
// source file, in a folder or bundled into one file; or a Document, which has all files on one page.
//
// The markup is terse, with one-letter classes and no optional tags, because a large report
// has millions of lines. What opens on demand is stored as numbers (see excerpts), and the
// scripts in assets build its text. So a change to a class or an id is a change to them too.
package htmlout

import (
	"context"
	"embed"
	"io"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/symtab"
)

//go:embed assets
var assets embed.FS

const (
	styleSheet   = "profcov.css"
	indexScript  = "profcov-index.js"
	sourceScript = "profcov-source.js"
)

// Options say what the pages show. They must not change while a report is written.
type Options struct {
	// Compared is that of the render.Baseline, which a source page needs before there is a summary.
	Compared [cover.Metrics]bool
	// Title heads the index, and Footer ends every page.
	Title, Footer string
	Identity
	TabSize    int
	Watermarks render.Watermarks
	// Hidden marks the metrics that get no figures.
	Hidden [cover.Metrics]bool

	// Counts puts its count beside each line.
	Counts bool
	// These add to the details that open below a line.
	Branches, MCDC, Expansions, Instantiations, RegionRows bool
	// BinaryCounts shows 1 for every count above 0.
	BinaryCounts bool
	// BranchPercents adds its share to the count of each side of a branch.
	BranchPercents bool
}

// Everything returns the options of profcov's own report.
func Everything() Options {
	return Options{
		Title:          "Coverage",
		TabSize:        4,
		Watermarks:     render.UsualWatermarks(),
		Counts:         true,
		Branches:       true,
		MCDC:           true,
		Expansions:     true,
		Instantiations: true,
	}
}

// Code is what pages need beyond the file that they show. Many goroutines read it at once.
type Code struct {
	Names *symtab.Table
	// Spell returns a symbol, or what a user's demangler makes of it.
	Spell func(name string) string
	// Paths says where the files that definitions refer to are on this machine.
	Paths []string
	// Tests has the names of those that the shares of files refer to.
	Tests []string
	// Problems are those known before any page is written.
	Problems diag.List
}

// pageMaker is what a Site and a Document share: the settings, and a page for each goroutine.
type pageMaker struct {
	*Options
	*Code
	// macroFiles loads the text of each of Paths once. The result is nil if it cannot be read.
	macroFiles []func() *styledSource
	// workers is indexed by render.File's Worker.
	workers []page
	// knownWarnings has those of Problems.
	knownWarnings warningsByPath
}

func newPageMaker(options *Options, code *Code, workers int) *pageMaker {
	maker := &pageMaker{
		Options:    options,
		Code:       code,
		macroFiles: make([]func() *styledSource, len(code.Paths)),
		workers:    make([]page, workers),

		knownWarnings: groupWarnings(code.Problems),
	}
	for file, path := range code.Paths {
		maker.macroFiles[file] = sync.OnceValue(func() *styledSource { return readStyled(path) })
	}
	for i := range maker.workers {
		maker.workers[i].pageMaker = maker
	}
	return maker
}

// Site is the render.Renderer of an index and a page for each source. Until Commit, an older report is untouched.
// Its owner must end it with Commit or Discard.
type Site struct {
	*pageMaker
	store
	// names has the page of each source file, as a path within the site.
	names []string
	// facts is filled in as the pages are written.
	facts []pageFacts
}

// store keeps the files of a Site: a folder, or a bundle.
type store interface {
	// appendPage takes the page that produce writes, on the goroutine of a worker.
	// What it appends to dst comes back to WriteFile, in the order of the sources.
	appendPage(dst []byte, worker int, name string, produce func(write func([]byte))) []byte
	WriteFile(fragment []byte) error
	// add takes any other file, after all pages. A failure shows in finish.
	add(name string, data []byte)
	finish(summary *render.Summary) error

	// Check refuses to replace a page that profcov did not write.
	Check() error
	// Commit replaces the older report.
	Commit() error
	// Discard abandons the report. It does nothing after Commit.
	Discard()
}

// NewSite prepares a page in a folder for each of some source files, which are named as the index will name them.
// It waits for any other run that is writing into the folder, since each would remove the other's files as stale.
func NewSite(ctx context.Context, folder string, sources []string, options *Options, code *Code) *Site {
	site := newSite(ctx, sources, options, code)
	site.store = openFolder(ctx, folder, site.names)
	return site
}

// newSite returns a site that still lacks its store.
func newSite(ctx context.Context, sources []string, options *Options, code *Code) *Site {
	return &Site{
		pageMaker: newPageMaker(options, code, par.Workers(ctx)),
		names:     pageNames(sources),
		facts:     make([]pageFacts, len(sources)),
	}
}

// AppendFile renders the page of a source.
func (s *Site) AppendFile(dst []byte, file *render.File) []byte {
	p := &s.workers[file.Worker]
	name := s.names[file.Index]
	root := strings.Repeat("../", strings.Count(name, "/"))
	return s.appendPage(dst, file.Worker, name, func(write func([]byte)) {
		p.markup = p.markup[:0]
		p.write = write
		p.head(name, root, s.windowTitle(path.Base(file.Relative)), sourceScript)
		p.file(file, root+indexName)
		s.facts[file.Index] = pageFacts{path: file.Path, stops: p.changedStops.stops}
		p.tests(file, root)
		p.foot(s.Footer)
		write(p.markup)
	})
}

// Finish adds the style sheet, the scripts and the index.
func (s *Site) Finish(summary *render.Summary) error {
	s.add(styleSheet, styles())
	s.add(indexScript, joinScript("index/*.js"))
	s.add(sourceScript, joinScript("source-*.js"))
	s.addTestFiles()
	s.add(indexName, s.index(summary))
	return s.finish(summary)
}

func asset(name string) []byte {
	data, _ := assets.ReadFile("assets/" + name) // The names are constants, and the files embedded.
	return data
}

// styles joins the parts of the style sheet, so that a page loads one file.
func styles() []byte {
	return slices.Concat(asset("base.css"), asset("index.css"), asset("source.css"))
}

// Document is the renderer of one page that holds all files and needs no script.
type Document struct {
	*pageMaker
	out io.Writer
}

// NewDocument writes the start of the page. A failure shows in the writes that follow.
func NewDocument(ctx context.Context, out io.Writer, options *Options, code *Code) *Document {
	var m markup
	m.printf("<!DOCTYPE html>\n<html lang=en><meta charset=utf-8><title>%s</title><style>\n", options.Title)
	m.raw(string(styles()) + "</style>\n")
	_, _ = out.Write(m)
	return &Document{pageMaker: newPageMaker(options, code, par.Workers(ctx)), out: out}
}

// AppendFile renders a file.
func (d *Document) AppendFile(dst []byte, file *render.File) []byte {
	p := &d.workers[file.Worker]
	p.markup = dst
	p.file(file, "")
	return p.markup
}

// WriteFile adds a file.
func (d *Document) WriteFile(fragment []byte) error {
	_, err := d.out.Write(fragment)
	return err
}

// Finish ends the page.
func (d *Document) Finish(*render.Summary) error {
	var m markup
	m.foot(d.Footer)
	return d.WriteFile(m)
}
