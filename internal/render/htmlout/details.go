package htmlout

import (
	"fmt"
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
	if !o.RegionRows || !slices.ContainsFunc(d.regions, func(r cover.CodeRegion) bool { return r.Count != d.Count }) {
		d.regions = nil
	}
}

func (d *details) isEmpty() bool {
	return len(d.Outcomes)+len(d.Decisions)+len(d.functions)+len(d.regions)+len(d.uses) == 0
}

func (d *details) lacksPair() bool {
	return slices.ContainsFunc(d.Decisions, func(decision cover.Decision) bool {
		t := decision.Tally()
		return t.Covered < t.Total
	})
}

func (p *page) badge(d *details, sides cover.Tally) {
	switch {
	case sides.Total > 0:
		if p.raw("<button"); sides.Covered < sides.Total {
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

// details starts open where it says which test is missing, except in a long file. Its script adds the macros when it is opened.
func (p *page) details(d *details) {
	if p.raw("<aside"); d.Count > 0 && d.lacksPair() && p.source.Len() <= longFile {
		p.raw(" class=open")
	}
	if len(d.uses) > 0 {
		p.markup = append(p.excerpts.appendUses(append(p.markup, " data-macros=["...), &p.source, d.uses), ']')
	}
	if p.raw(">"); len(d.Outcomes)+len(d.regions) > 0 {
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
			p.raw(outcome.Side.String())
			continue
		}
		p.raw("<td>" + outcome.Side.String() + " ")
		if p.count(outcome.Count); p.BranchPercents {
			p.printf(" (%.2f%%)", 100*float64(outcome.Count)/total)
		}
	}
}

// decision has a row for each condition, and a column for each test vector: those that ran, and then those that are missing.
func (p *page) decision(d *cover.Decision) {
	vectors, needs := slices.Clone(d.Vectors), make([][]int, len(d.Conditions))
	for i := range d.Conditions {
		for _, missing := range d.MissingVectors(i) {
			at := slices.IndexFunc(vectors, func(v cover.Vector) bool { return cover.CompareVectors(v, missing) == 0 })
			if at < 0 {
				at, vectors = len(vectors), append(vectors, missing)
			}
			if at >= len(d.Vectors) {
				needs[i] = append(needs[i], at)
			}
		}
	}
	row := func(cell func(i int)) {
		for i := range vectors {
			if p.raw("<td"); i >= len(d.Vectors) {
				p.raw(" class=missing")
			}
			p.raw(">")
			cell(i)
		}
	}
	p.printf("<table class=mcdc><thead><tr><th>MC/DC %s", render.Fraction(d.Tally()))
	row(func(i int) { p.number(uint64(i + 1)) })
	p.raw("<td><tbody>")
	for id := range d.Conditions {
		p.raw("<tr><th>")
		p.quote(d.Conditions[id].Place, fmt.Sprint("condition ", id+1))
		row(func(i int) { p.markup = append(p.markup, vectors[i].Values[id].Letter()) })
		p.verdict(d, &d.Conditions[id], needs[id])
	}
	if len(vectors) > 0 {
		p.raw("<tfoot><tr><th>result")
		row(func(i int) { p.raw(map[bool]string{true: "T", false: "F"}[vectors[i].Result]) })
		p.raw("<td>")
	}
	p.raw("</table>")
}

func (p *page) verdict(d *cover.Decision, c *cover.Condition, needs []int) {
	switch {
	case c.Constant:
		p.raw("<td>constant")
	case c.Pair.Found():
		p.printf("<td>✓ shown by %d and %d", c.Pair[0]+1, c.Pair[1]+1)
	case c.Covered():
		p.raw("<td>✓ " + render.MaskingVerdict(c))
	case d.Masking:
		p.raw("<td class=w>" + render.MaskingVerdict(c))
	case len(needs) == 1:
		p.printf("<td class=w>test %d is missing", needs[0]+1)
	case len(needs) == 2:
		p.printf("<td class=w>tests %d and %d are missing", min(needs[0], needs[1])+1, max(needs[0], needs[1])+1)
	default:
		p.raw("<td class=w>no test can show it")
	}
}
