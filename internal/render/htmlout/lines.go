package htmlout

import (
	"math"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/render"
)

// The classes of a line. One that ran in full has none, but has a count.
const (
	classNeverRan = "z"
	classPartial  = "y"
	classExcluded = "e"
	// classChanged comes with any of the others.
	classChanged = "g"
)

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
			p.keepWanted(&d)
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

// line renders a row, which holds nothing but the line's text. The style sheet shows its count, and the script
// adds its link and its button. The branches that the row stores as numbers are taken out of d.
func (p *page) line(f *render.File, d *details) {
	rule := f.ExcludedBy[d.Number]
	// What a rule took from a line may be the very part of a macro that never ran.
	inMacros := p.markMacros(d, d.Count > 0 && rule == "")
	inText := p.markUncovered(d)
	sides := cover.TallyOf(d.Outcomes)
	var class string
	switch {
	case d.HasCode && d.Count == 0:
		class = classNeverRan
	case inText || inMacros || sides.Covered < sides.Total || d.lacksPair():
		class = classPartial
	case !d.HasCode && f.Excluded.Has(d.Number):
		class = classExcluded
	}
	if d.HasCode || class == classPartial {
		p.changedStops.see(d.Number, class, f.Changed.Has(d.Number))
	}

	p.raw("<p id=L")
	p.number(uint64(d.Number))
	if f.Changed.Has(d.Number) {
		p.raw(` class="` + classChanged + " " + class + `"`)
	} else if class != "" {
		p.raw(" class=")
		p.raw(class)
	}
	if d.Count > 0 {
		p.lineCount(d.Count)
	}
	if f.Change != nil && d.HasCode {
		p.markChange(f.Change, d.Number)
	}
	if rule != "" {
		p.printf(` data-cut title="Left out by %s"`, rule)
	} else if f.Estimated.Has(d.Number) {
		p.raw(` data-estimated title="Never built; this line is estimated"`)
	}
	if p.hasScript && !p.BranchPercents && len(d.Outcomes) > 0 && arePlain(d.Outcomes) {
		p.plainBranches(d)
		d.Outcomes = nil
	}
	if len(p.macros) > 0 {
		p.raw(" data-m=")
		p.markup = append(p.markup, p.macros...)
	}
	p.raw(">")
	p.code(&p.source, d.Number)
	p.raw("\n")
}

// lineCount adds the attributes of a line that ran.
func (p *page) lineCount(count uint64) {
	if !p.Counts {
		p.raw(` data-n=""`)
		return
	}
	p.raw(" data-n=")
	p.markup = p.appendCount(p.markup, count)
	if p.isShortened(count) {
		p.raw(" data-exact=")
		p.number(count)
	}
}

// markMacros styles the macros of a line, and lists them in p.macros. If warns is set, it also marks those
// of which a part never ran, and reports whether there are any.
func (p *page) markMacros(d *details, warns bool) (found bool) {
	p.macros = p.macros[:0]
	for _, use := range d.uses {
		macro := p.excerpts.ofMacro(use.Pieces)
		p.macros = p.excerpts.appendUse(p.macros, &p.source, use.Site, macro)
		style := macroUse
		if warns && p.excerpts.hasUncovered(macro) {
			style |= hidesUncovered
			found = true
		}
		from := p.source.Offset(d.Number, use.Site.Start)
		to := p.source.Offset(d.Number, use.Site.End)
		p.source.mark(d.Number, from, to, style)
	}
	return found
}

// markUncovered styles the parts of a line that never ran, and reports whether there are any.
// A line that never ran has none, since its class marks it as a whole.
func (p *page) markUncovered(d *details) (found bool) {
	if d.Count == 0 {
		return false
	}
	for _, stretch := range d.Uncovered {
		if p.source.mark(d.Number, stretch.From, stretch.To, uncovered) {
			found = true
		}
	}
	return found
}
