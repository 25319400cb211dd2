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

func isTemplate(f cover.Function) bool { return len(f.Instantiations) > 1 }

// keepWanted drops what the options leave out, and what would only repeat the line's count.
func (d *details) keepWanted(o *Options) {
	if !o.Branches {
		d.Outcomes = nil
	}
	if !o.MCDC {
		d.Decisions = nil
	}
	if !o.Instantiations || !slices.ContainsFunc(d.functions, isTemplate) {
		d.functions = nil
	}
	differs := func(r cover.CodeRegion) bool { return r.Count != d.Count }
	if !o.RegionRows || !slices.ContainsFunc(d.regions, differs) {
		d.regions = nil
	}
}

func (d *details) isEmpty() bool {
	return len(d.Outcomes)+len(d.Decisions)+len(d.functions)+len(d.regions)+len(d.uses) == 0
}

// lacksPair reports a condition on the line that MC/DC has not covered.
func (d *details) lacksPair() bool {
	return slices.ContainsFunc(d.Decisions, func(decision cover.Decision) bool {
		t := decision.Tally()
		return t.Covered < t.Total
	})
}

// badge is the button that opens a line's details. It says the most telling thing about them.
func (p *page) badge(d *details, sides cover.Tally) {
	switch {
	case sides.Total > 0:
		p.raw("<button")
		if sides.Covered < sides.Total {
			p.raw(" class=w")
		}
		p.raw(` title="Branch sides taken">`)
		p.number(uint64(sides.Covered))
		p.raw("/")
		p.number(uint64(sides.Total))
	case d.functions != nil:
		n := 0
		for i := range d.functions {
			n += len(d.functions[i].Instantiations)
		}
		p.raw("<button title=Instantiations>×")
		p.number(uint64(n))
	default:
		p.raw("<button title=Details>…")
	}
	p.raw("</button>")
}

// details starts open where it says which test is missing, except in a long file.
// The page's script adds the macros when it is opened.
func (p *page) details(d *details) {
	p.raw("<aside")
	if d.Count > 0 && d.lacksPair() && p.source.Len() <= longFile {
		p.raw(" class=open")
	}
	if len(d.uses) > 0 {
		p.raw(" data-macros=[")
		p.markup = p.excerpts.appendUses(p.markup, &p.source, d.uses)
		p.raw("]")
	}
	p.raw(">")
	if len(d.Outcomes)+len(d.regions) > 0 {
		p.raw("<table class=branches>")
		for branch := range cover.Branches(d.Outcomes) {
			p.branch(branch)
		}
		for _, region := range d.regions {
			p.raw("<tr><th>")
			p.quote(region.Place, "region")
			p.raw("<td>")
			p.count(region.Count)
		}
		p.raw("</table>")
	}
	for i := range d.Decisions {
		p.decision(&d.Decisions[i])
	}
	for i := range d.functions {
		if isTemplate(d.functions[i]) {
			p.instantiations(&d.functions[i])
		}
	}
	p.raw("</aside>\n")
}

// quote shows the text of a place or, for gcov's and LCOV's, which have no columns, a noun.
func (p *page) quote(place cover.Place, noun string) {
	text := p.source.Excerpt(place.Span)
	if text == "" {
		p.raw(noun)
		return
	}
	if place.InMacro {
		p.raw("in ")
	}
	p.raw("<code>")
	p.text(text)
	p.raw("</code>")
}

func (p *page) branch(outcomes []cover.Outcome) {
	p.raw("<tr><th>")
	p.quote(outcomes[0].Place, "branch")
	var total float64
	for _, outcome := range outcomes {
		total += float64(outcome.Count)
	}
	for _, outcome := range outcomes {
		if outcome.Count == 0 {
			p.raw("<td class=w>never ")
			p.raw(outcome.Label())
			continue
		}
		p.raw("<td>" + outcome.Label() + " ")
		p.count(outcome.Count)
		if p.BranchPercents {
			p.printf(" (%.2f%%)", 100*float64(outcome.Count)/total)
		}
	}
}
