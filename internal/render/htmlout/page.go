package htmlout

import (
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/render/highlight"
)

// page renders source files on one goroutine. Its methods add to its markup.
type page struct {
	*pageMaker
	markup
	// write takes the markup of a Site's page as it grows. It is nil in a Document.
	write func([]byte)

	// hasScript is set if the page's script will build what is stored as numbers.
	hasScript bool

	// The rest is about the current file, and its storage is reused for the next.
	source   styledSource
	excerpts excerpts
	pieces   []cover.Piece
	outcomes []cover.Outcome
	symbols  []string
	tallies  lineTallies
	// members are those of the current function, and sortedMembers points into them.
	members       []member
	sortedMembers []*member
	// macros has the numbers that describe the macros of the current line.
	macros []byte

	changedStops stopFinder
}

// spill keeps the text of a large page within the processor's cache.
func (p *page) spill() {
	if len(p.markup) >= 64<<10 && p.write != nil {
		p.write(p.markup)
		p.markup = p.markup[:0]
	}
}

// A browser lays out only the chunks of a long file that are in view. The style sheet knows their height.
const (
	chunkLines = 100
	longFile   = 1500
)

// file renders a source file. It has no links, and needs no script, if indexLink is empty.
func (p *page) file(f *render.File, indexLink string) {
	p.changedStops = stopFinder{}
	p.hasScript = indexLink != ""
	p.raw("<header class=file><h1>")
	p.breadcrumbs(f.Relative, indexLink)
	p.raw("</h1>")
	if indexLink != "" {
		p.identity(p.Options)
	}
	p.figures(p.Options, &f.Sums, f.Patch)
	p.raw("</header>\n")
	p.sourceNotice(f)
	p.fileWarnings(f)
	p.fileChange(f)

	p.raw("<div class=columns>")
	p.functionList(f)
	if f.Source != nil {
		p.source = styledSource{File: f.Source, styles: highlight.Classify(f.Path, f.Source.Text, p.source.styles)}
		p.excerpts.reset(p.pageMaker, f.File, &p.source)
		p.lines(f)
		p.excerpts.appendTo(&p.markup)
	}
	p.raw("</div>\n")
}

func (p *page) sourceNotice(f *render.File) {
	switch {
	case f.Source == nil:
		p.printf("<p class=notice><b>The source is missing.</b> "+
			"%s cannot be read, so this page has only its totals and functions.</p>\n", f.Path)
	case f.Misfit:
		p.raw("<p class=notice><b>The source has changed.</b> " +
			"This text does not fit what was compiled, so counts may stand beside the wrong lines.</p>\n")
	}
}

// breadcrumbs links each folder of a path to its place in the index.
func (p *page) breadcrumbs(name, indexLink string) {
	if indexLink == "" {
		p.text(name)
		return
	}
	p.printf(`<a href="%s">%s</a>`, indexLink, p.Title)
	end := 0
	for part := range strings.SplitAfterSeq(name, "/") {
		end += len(part)
		if end == len(name) {
			p.printf("<b>%s</b>", part)
		} else if part != "/" {
			p.printf(`<a href="%s#%s">%s</a>`, indexLink, href(name[:end]), strings.TrimSuffix(part, "/"))
		}
	}
}

// count has the exact number in a tooltip where it is shortened.
func (p *page) count(count uint64) {
	p.raw("<b")
	if p.isShortened(count) {
		p.raw(" title=")
		p.number(count)
	}
	p.raw(">")
	p.markup = p.appendCount(p.markup, count)
	p.raw("</b>")
}
