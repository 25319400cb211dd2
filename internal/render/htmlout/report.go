// Package htmlout writes a static site: an index, and a page for each source file.
package htmlout

import (
	"context"
	"embed"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/fileio"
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
	namesScript  = "profcov-names.js"
)

// Options say what the pages show.
type Options struct {
	// Title heads the index, and Footer ends every page.
	Title, Footer string
	TabSize       int
	Watermarks    render.Watermarks
	// Hidden marks the metrics that get no figures.
	Hidden                                                         [cover.Metrics]bool
	Counts, Branches, MCDC, Expansions, Instantiations, RegionRows bool
	// BinaryCounts shows 1 for every count above 0.
	BinaryCounts   bool
	BranchPercents bool
}

// Everything returns the options of profcov's own report.
func Everything() Options {
	return Options{Title: "Coverage", TabSize: 4, Watermarks: render.UsualWatermarks(), Counts: true, Branches: true, MCDC: true, Expansions: true, Instantiations: true}
}

// Code is what pages need beyond the file that they show.
type Code struct {
	Names *symtab.Table
	// Spell returns a symbol, or what a user's demangler makes of it.
	Spell func(name string) string
	// Paths says where the files that definitions refer to are on this machine.
	Paths []string
}

// pages makes the text of pages, on any number of goroutines.
type pages struct {
	*Options
	*Code
	// macroFiles loads the text of each path once.
	macroFiles []func() *styledSource
	workers    []page
}

func newPages(options *Options, code *Code, workers int) *pages {
	p := &pages{Options: options, Code: code, macroFiles: make([]func() *styledSource, len(code.Paths)), workers: make([]page, workers)}
	for file, path := range code.Paths {
		p.macroFiles[file] = sync.OnceValue(func() *styledSource { return readStyled(path) })
	}
	for i := range p.workers {
		p.workers[i].pages = p
	}
	return p
}

// Site is the renderer of a folder. Until Commit, an older report there is untouched.
type Site struct {
	*pages
	folder string
	isNew  bool
	// names has the page of each file, from the folder, and files what is waiting to get those names.
	names []string
	files fileio.Batch
}

// NewSite prepares a page for each of some source files, which are named as the index will name them.
func NewSite(ctx context.Context, folder string, sources []string, options *Options, code *Code) *Site {
	_, err := os.Stat(filepath.Join(folder, pageFolder))
	return &Site{pages: newPages(options, code, par.Workers(ctx)), folder: folder, isNew: err != nil, names: pageNames(sources)}
}

// AppendFile writes a page itself, so that pages are written in parallel. It appends nothing.
func (s *Site) AppendFile(dst []byte, file *render.File) []byte {
	p, name := &s.workers[file.Worker], s.names[file.Index]
	root := strings.Repeat("../", strings.Count(name, "/"))
	s.files.Add(s.pathOf(name), func(write func([]byte)) {
		p.markup, p.write = p.markup[:0], write
		p.head(name, root, path.Base(file.Relative), namesScript, sourceScript)
		p.file(file, root+indexName)
		p.foot(s.Footer)
		write(p.markup)
	})
	return dst
}

func (s *Site) pathOf(name string) string { return filepath.Join(s.folder, filepath.FromSlash(name)) }

func (s *Site) add(name string, data []byte) {
	s.files.Add(s.pathOf(name), func(write func([]byte)) { write(data) })
}

// WriteFile stops the report once a page has failed.
func (s *Site) WriteFile([]byte) error { return s.files.Err() }

// Finish adds the style sheet, the scripts and the index.
func (s *Site) Finish(summary *render.Summary) error {
	for _, name := range [...]string{styleSheet, indexScript, sourceScript, namesScript} {
		s.add(name, asset(name))
	}
	s.add(indexName, s.index(summary))
	return s.files.Err()
}

func asset(name string) []byte {
	data, _ := assets.ReadFile("assets/" + name) // Every test of a page needs these.
	return data
}

// Commit replaces the older report.
func (s *Site) Commit() error {
	if err := s.files.Commit(); err != nil || s.isNew {
		return err
	}
	return s.removeStalePages()
}

// Discard abandons the report. It does nothing after Commit.
func (s *Site) Discard() { s.files.Discard() }

// Document is the renderer of one page that holds all files and needs no script.
type Document struct {
	*pages
	out io.Writer
}

// NewDocument writes the start of the page. A failure shows in the writes that follow.
func NewDocument(ctx context.Context, out io.Writer, options *Options, code *Code) *Document {
	var m markup
	m.printf("<!DOCTYPE html>\n<html lang=en><meta charset=utf-8><title>%s</title><style>\n", options.Title)
	m.raw(string(asset(styleSheet)) + "</style>\n")
	_, _ = out.Write(m)
	return &Document{newPages(options, code, par.Workers(ctx)), out}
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
