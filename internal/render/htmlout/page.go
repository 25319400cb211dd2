package htmlout

import (
	"math"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/render/highlight"
	"github.com/profcov/profcov/internal/symtab"
)

// page renders source files on one goroutine, reusing its storage.
type page struct {
	*pages
	markup
	source   styledSource
	excerpts excerpts
	pieces   []cover.Piece
	members  []member
	// write is nil for a part of a Document.
	write func([]byte)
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

// file has no links or controls if index, the link to the index, is empty.
func (p *page) file(f *render.File, index string) {
	p.raw("<header class=file><h1>")
	p.breadcrumbs(f.Relative, index)
	p.raw("</h1>")
	p.figures(p.Options, &f.Sums, f.Patch)
	if index != "" && f.Source != nil {
		p.controls(f)
	}
	p.raw("</header>\n")
	if f.Source == nil {
		p.printf("<p class=notice><b>The source is missing.</b> %s cannot be read, so this page has only its totals and functions.</p>\n", f.Path)
	} else if f.Misfit {
		p.raw("<p class=notice><b>The source has changed.</b> This text does not fit what was compiled, so counts may stand beside the wrong lines.</p>\n")
	}
	p.raw("<div class=columns>")
	if p.functionList(f); f.Source != nil {
		p.source = styledSource{f.Source, highlight.Classify(f.Path, f.Source.Text, p.source.styles)}
		p.excerpts.reset(p.pages, &p.source)
		p.lines(f)
		p.excerpts.appendTo(&p.markup)
	}
	p.raw("</div>\n")
}

func (p *page) breadcrumbs(name, index string) {
	if index == "" {
		p.text(name)
		return
	}
	p.printf(`<a href="%s">%s</a>`, index, p.Title)
	end := 0
	for part := range strings.SplitAfterSeq(name, "/") {
		if end += len(part); end == len(name) {
			p.printf("<b>%s</b>", part)
		} else if part != "/" {
			p.printf(`<a href="%s#%s">%s</a>`, index, href(name[:end]), part[:len(part)-1])
		}
	}
}

func (p *page) controls(f *render.File) {
	p.raw(`<nav class=controls aria-label="This file"><span id=position role=status></span>` +
		`<button id=previous title="Previous uncovered code">Previous <kbd>p</kbd></button>` +
		`<button id=next title="Next uncovered code">Next <kbd>n</kbd></button>` +
		`<button id=details aria-pressed=false title="Show all branches and decisions">Branches <kbd>b</kbd></button>` +
		`<button id=functions aria-pressed=true>Functions <kbd>f</kbd></button>`)
	if len(f.Changed) > 0 {
		p.raw(`<button id=changed aria-pressed=false title="Stop only at changed lines">Changed <kbd>c</kbd></button>`)
	}
	p.raw("</nav>")
}

func (p *page) functionList(f *render.File) {
	p.raw(`<nav class=functions aria-label=Functions><div>`)
	for i := range f.Functions {
		if i%chunkLines == chunkLines-1 {
			p.raw("</div><div>")
		}
		function := &f.Functions[i]
		if p.raw("<a "); function.Count == 0 {
			p.raw("class=z ")
		}
		p.raw("href=#L")
		p.number(uint64(function.Start.Line()))
		p.raw(">")
		p.count(function.Count)
		p.raw("<span>")
		p.name(function.Symbol(p.Names))
		p.raw("</span></a>\n")
	}
	p.raw("</div></nav>")
}

// name leaves a long symbol to the page's script, if there is one, since those take most of the time.
func (p *page) name(symbol string) {
	const longestCheap = 64
	if symbol = p.Spell(symbol); len(symbol) <= longestCheap || p.write == nil {
		symbol = symtab.DemangleSymbol(symbol)
	}
	p.text(symbol)
}

func (p *page) count(count uint64) {
	if p.raw("<b"); count >= 1e6 && !p.BinaryCounts {
		p.raw(" title=")
		p.number(count)
	}
	p.markup = append(p.appendCount(append(p.markup, '>'), count), "</b>"...)
}

func (p *page) lines(f *render.File) {
	p.printf(`<main class="source tab%d`, min(p.TabSize, 8))
	if f.Source.Len() > longFile {
		p.raw(" long")
	}
	p.raw(`"><div>`)
	functions, uses := f.Functions, p.macroUses(f)
	var regions []cover.CodeRegion
	if p.RegionRows {
		regions = f.SortRegions()
	}
	var d details
	for line := range render.ByLine(f.File, f.Source, 1, math.MaxUint32) {
		if line.Number%chunkLines == 0 {
			p.raw("</div><div>")
		}
		d.Line = line
		d.functions = render.TakeUpTo(&functions, line.Number, func(f *cover.Function) uint32 { return f.Start.Line() })
		d.regions = render.TakeUpTo(&regions, line.Number, func(r *cover.CodeRegion) uint32 { return r.Start.Line() })
		d.uses = render.TakeUpTo(&uses, line.Number, func(u *cover.Use) uint32 { return u.Site.Start.Line() })
		if !d.isEmpty() {
			d.keepWanted(p.Options)
		}
		if p.line(f, &d); !d.isEmpty() {
			p.details(&d)
		}
		p.spill()
	}
	p.raw("</div></main>\n")
}

func (p *page) macroUses(f *render.File) []cover.Use {
	p.pieces = p.pieces[:0]
	for i := 0; p.Expansions && i < len(f.Functions); i++ {
		for _, c := range f.Functions[i].Compiled {
			if len(c.Shape.Parts) > 1 {
				p.pieces = append(p.pieces, cover.Piece{Compiled: c, Part: c.Shape.Main})
			}
		}
	}
	return cover.UsesIn(p.pieces)
}

// line has the class z if it never ran, y if only part of it did, h if all did, e if a marker excludes it, and g if it is changed.
func (p *page) line(f *render.File, d *details) {
	sides := cover.TallyOf(d.Outcomes)
	isPartial := sides.Covered < sides.Total || d.lacksPair()
	// A line that never ran is marked as a whole.
	for i := 0; d.Count > 0 && i < len(d.Uncovered); i++ {
		isPartial = p.source.mark(d.Number, d.Uncovered[i].From, d.Uncovered[i].To, uncovered) || isPartial
	}
	for _, use := range d.uses {
		p.source.mark(d.Number, f.Source.Offset(d.Number, use.Site.Start), f.Source.Offset(d.Number, use.Site.End), macroUse)
	}
	var class string
	switch {
	case d.HasCode && d.Count == 0:
		class = "z"
	case isPartial:
		class = "y"
	case d.HasCode:
		class = "h"
	case f.Excluded.Has(d.Number):
		class = "e"
	}
	p.raw("<p id=L")
	start := len(p.markup)
	p.number(uint64(d.Number))
	number := borrowed(p.markup[start:])
	if f.Changed.Has(d.Number) {
		p.raw(` class="g ` + class + `"`)
	} else if class != "" {
		p.raw(" class=")
		p.raw(class)
	}
	p.raw("><a>")
	p.raw(number)
	if p.raw("</a>"); d.HasCode && p.Counts {
		p.count(d.Count)
	}
	if !d.isEmpty() {
		p.badge(d, sides)
	}
	p.code(&p.source, d.Number)
	p.raw("\n")
}
