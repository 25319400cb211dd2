package htmlout

import (
	"fmt"
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/render"
)

// mostVectors limits the columns of test vectors that ran and are in no pair.
const mostVectors = 32

// column is a test vector in the table of a decision.
type column struct {
	cover.Vector
	// index is the vector's place in the decision. The vectors that never ran are numbered after those.
	index     int
	isMissing bool
}

// columnsOf lists the vectors that ran, and then those that would complete the pairs.
// For each condition, needs has the indexes of the missing vectors that would complete its own.
func columnsOf(d *cover.Decision) (columns []column, needs [][]int) {
	paired := map[int]bool{}
	for _, c := range d.Conditions {
		paired[c.Pair[0]] = true
		paired[c.Pair[1]] = true
	}
	for i, vector := range d.Vectors {
		if i < mostVectors || paired[i] {
			columns = append(columns, column{Vector: vector, index: i})
		}
	}
	// Two conditions may need the same vector, which then has one column.
	known := slices.Clip(d.Vectors)
	needs = make([][]int, len(d.Conditions))
	for i := range d.Conditions {
		for _, missing := range d.MissingVectors(i) {
			index := slices.IndexFunc(known, func(v cover.Vector) bool { return cover.CompareVectors(v, missing) == 0 })
			if index < 0 {
				index = len(known)
				known = append(known, missing)
				columns = append(columns, column{Vector: missing, index: index, isMissing: true})
			}
			if index >= len(d.Vectors) {
				needs[i] = append(needs[i], index)
			}
		}
	}
	return columns, needs
}

// decision has a row for each condition, and a column for each test vector.
func (p *page) decision(d *cover.Decision) {
	columns, needs := columnsOf(d)
	row := func(cell func(*column)) {
		for i := range columns {
			p.raw("<td")
			if columns[i].isMissing {
				p.raw(" class=missing")
			}
			p.raw(">")
			cell(&columns[i])
		}
	}
	p.raw("<table class=mcdc>")
	if caveat := render.Caveat(d); caveat != "" {
		p.raw("<caption class=w>")
		p.text(caveat)
		p.raw("</caption>")
	}
	p.printf("<thead><tr><th>MC/DC %s", render.Fraction(d.Tally()))
	row(func(c *column) { p.number(uint64(c.index + 1)) })
	p.raw("<td>")
	if len(d.Vectors) > mostVectors {
		p.printf("%d tests ran", len(d.Vectors))
	}
	p.raw("<tbody>")
	for id := range d.Conditions {
		p.raw("<tr><th>")
		var written cover.Passage
		if d.IsSpelled() {
			written = d.TextOf(id)
		}
		p.quote(p.quotationOf(d.Conditions[id].Place, written.File, written.Span), fmt.Sprint("condition ", id+1))
		row(func(c *column) { p.markup = append(p.markup, c.Values[id].Letter()) })
		p.verdict(d, &d.Conditions[id], needs[id])
	}
	if len(columns) > 0 {
		p.raw("<tfoot><tr><th>result")
		row(func(c *column) {
			if c.Result {
				p.raw("T")
			} else {
				p.raw("F")
			}
		})
		p.raw("<td>")
	}
	p.raw("</table>")
}

// verdict ends the row of a condition: which tests show it, or which are missing.
func (p *page) verdict(d *cover.Decision, c *cover.Condition, needs []int) {
	switch {
	case c.Constant:
		p.raw("<td>constant")
	case c.Pair.Found():
		p.printf("<td>✓ shown by %d and %d", c.Pair[0]+1, c.Pair[1]+1)
	case c.Covered():
		p.raw("<td>✓ " + render.MaskingVerdict(c))
	case d.Unusable:
		p.raw("<td class=w>not measured")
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
