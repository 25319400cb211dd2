package htmlout

import (
	"math"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/render/highlight"
	"github.com/profcov/profcov/internal/symtab"
)

// page renders source files on one goroutine. Its methods add to its markup.
type page struct {
	*pageMaker
	markup
	// write takes the markup of a Site's page as it grows. It is nil in a Document.
	write func([]byte)

	// The rest is about the current file, and its storage is reused for the next.
	source   styledSource
	excerpts excerpts
	pieces   []cover.Piece
	members  []member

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

// file renders a source file. It has no links or controls if indexLink is empty.
func (p *page) file(f *render.File, indexLink string) {
	p.changedStops = stopFinder{}
	p.raw("<header class=file><h1>")
	p.breadcrumbs(f.Relative, indexLink)
	p.raw("</h1>")
	p.figures(p.Options, &f.Sums, f.Patch)
	if indexLink != "" && f.Source != nil {
		p.controls(f)
	}
	p.raw("</header>\n")
	p.sourceNotice(f)
	p.fileWarnings(f)
	p.fileChange(f)

	p.raw("<div class=columns>")
	p.functionList(f)
	if f.Source != nil {
		p.source = styledSource{File: f.Source, styles: highlight.Classify(f.Path, f.Source.Text, p.source.styles)}
		p.excerpts.reset(p.pageMaker, &p.source)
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
		p.raw("<a ")
		if function.Count == 0 {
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

// name demangles a symbol. It leaves a long one to the page's script, if there is one, since
// those take most of the time.
func (p *page) name(symbol string) {
	const longestCheap = 64
	symbol = p.Spell(symbol)
	if len(symbol) <= longestCheap || p.write == nil {
		symbol = symtab.DemangleSymbol(symbol)
	}
	p.text(symbol)
}

// count has the exact number in a tooltip where it is shortened.
func (p *page) count(count uint64) {
	p.raw("<b")
	if count >= 1e6 && !p.BinaryCounts {
		p.raw(" title=")
		p.number(count)
	}
	p.raw(">")
	p.markup = p.appendCount(p.markup, count)
	p.raw("</b>")
}

// lines renders the whole text, each line followed by its details.
func (p *page) lines(f *render.File) {
	p.printf(`<main class="source tab%d`, min(p.TabSize, 8))
	if f.Source.Len() > longFile {
		p.raw(" long")
	}
	p.raw(`"><div>`)
	functions := f.Functions
	uses := p.macroUses(f)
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
		d.functions = render.TakeUpTo(&functions, line.Number, lineOfFunction)
		d.regions = render.TakeUpTo(&regions, line.Number, lineOfRegion)
		d.uses = render.TakeUpTo(&uses, line.Number, lineOfUse)
		if !d.isEmpty() {
			d.keepWanted(p.Options)
		}
		p.line(f, &d)
		if !d.isEmpty() {
			p.details(&d)
		}
		p.spill()
	}
	p.raw("</div></main>\n")
}

func lineOfFunction(f *cover.Function) uint32 { return f.Start.Line() }
func lineOfRegion(r *cover.CodeRegion) uint32 { return r.Start.Line() }
func lineOfUse(u *cover.Use) uint32           { return u.Site.Start.Line() }

// macroUses lists the macros that the file's functions use, in the order of the text.
func (p *page) macroUses(f *render.File) []cover.Use {
	if !p.Expansions {
		return nil
	}
	p.pieces = p.pieces[:0]
	for i := range f.Functions {
		for _, c := range f.Functions[i].Compiled {
			if len(c.Shape.Parts) > 1 {
				p.pieces = append(p.pieces, cover.Piece{Compiled: c, Part: c.Shape.Main})
			}
		}
	}
	return cover.UsesIn(p.pieces)
}

// The classes of a line.
const (
	classNeverRan = "z"
	classPartial  = "y"
	classCovered  = "h"
	classExcluded = "e"
	// classChanged comes with any of the others.
	classChanged = "g"
)

// line renders a line's number, its count, the button that opens its details, and its text.
func (p *page) line(f *render.File, d *details) {
	sides := cover.TallyOf(d.Outcomes)
	hasUncoveredText := p.markText(d)
	var class string
	switch {
	case d.HasCode && d.Count == 0:
		class = classNeverRan
	case hasUncoveredText || sides.Covered < sides.Total || d.lacksPair():
		class = classPartial
	case d.HasCode:
		class = classCovered
	case f.Excluded.Has(d.Number):
		class = classExcluded
	}
	p.changedStops.see(d.Number, class, f.Changed.Has(d.Number))

	p.raw("<p id=L")
	p.number(uint64(d.Number))
	if f.Changed.Has(d.Number) {
		p.raw(` class="` + classChanged + " " + class + `"`)
	} else if class != "" {
		p.raw(" class=")
		p.raw(class)
	}
	if f.Change != nil && d.HasCode {
		p.markChange(f.Change, d.Number)
	}
	if rule := f.ExcludedBy[d.Number]; rule != "" {
		p.raw(` data-cut title="Left out by `)
		p.text(rule)
		p.raw(`"`)
	} else if f.Estimated.Has(d.Number) {
		p.raw(` data-estimated title="Never built; this line is estimated"`)
	}
	p.raw("><a>")
	p.number(uint64(d.Number))
	p.raw("</a>")
	if d.HasCode && p.Counts {
		p.count(d.Count)
	}
	if !d.isEmpty() {
		p.badge(d, sides)
	}
	p.code(&p.source, d.Number)
	p.raw("\n")
}

// markText styles the macros of a line, and the parts that never ran. It reports whether there
// are such parts. A line that never ran has none, since its class marks it as a whole.
func (p *page) markText(d *details) (hasUncovered bool) {
	for _, use := range d.uses {
		from := p.source.Offset(d.Number, use.Site.Start)
		to := p.source.Offset(d.Number, use.Site.End)
		p.source.mark(d.Number, from, to, macroUse)
	}
	if d.Count == 0 {
		return false
	}
	for _, stretch := range d.Uncovered {
		if p.source.mark(d.Number, stretch.From, stretch.To, uncovered) {
			hasUncovered = true
		}
	}
	return hasUncovered
}
