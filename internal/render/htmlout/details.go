package htmlout

import (
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/render"
)

// details is what can be opened below a line.
type details struct {
	*render.Line
	functions []cover.Function
	regions   []cover.CodeRegion
	uses      []cover.Use
}

// keepWanted drops what the options leave out, and what would only repeat the line's count.
func (p *page) keepWanted(d *details) {
	o := p.Options
	if !o.Branches {
		d.Outcomes = nil
	}
	p.outcomes = p.appendBranchesToShow(p.outcomes[:0], d)
	d.Outcomes = p.outcomes
	if !o.MCDC {
		d.Decisions = nil
	}
	if !o.Instantiations || !slices.ContainsFunc(d.functions, p.hasSeveralSymbols) {
		d.functions = nil
	}
	differs := func(r cover.CodeRegion) bool { return r.Count != d.Count }
	if !o.RegionRows || !slices.ContainsFunc(d.regions, differs) {
		d.regions = nil
	}
}

// isEmpty reports a line that needs no aside. Its macros are stored in its row.
func (d *details) isEmpty() bool {
	return len(d.Outcomes)+len(d.Decisions)+len(d.functions)+len(d.regions) == 0
}

// lacksPair reports a condition on the line that MC/DC has not covered.
func (d *details) lacksPair() bool {
	return slices.ContainsFunc(d.Decisions, func(decision cover.Decision) bool {
		t := decision.Tally()
		return t.Covered < t.Total
	})
}

// details starts open where it says which test is missing, except in a long file.
func (p *page) details(d *details) {
	p.raw("<aside")
	if d.Count > 0 && d.lacksPair() && p.source.Len() <= longFile {
		p.raw(" class=open")
	}
	p.raw(">")
	if len(d.Outcomes) > 0 {
		p.branchTable(d.Outcomes)
	}
	if len(d.regions) > 0 {
		p.regionTable(d.regions)
	}
	for i := range d.Decisions {
		p.decision(&d.Decisions[i])
	}
	for i := range d.functions {
		if p.hasSeveralSymbols(d.functions[i]) {
			p.instantiations(&d.functions[i])
		}
	}
	p.raw("</aside>\n")
}

func (p *page) regionTable(regions []cover.CodeRegion) {
	p.raw("<table class=regions>")
	for _, region := range regions {
		p.raw("<tr><th>")
		// A region may be all of a function, so its start must do.
		text := p.source.Excerpt(region.Span)
		if region.InMacro {
			p.quote(quotation{macro: text}, "region")
		} else {
			p.quote(quotation{text: text}, "region")
		}
		p.raw("<td>")
		p.count(region.Count)
	}
	p.raw("</table>")
}
