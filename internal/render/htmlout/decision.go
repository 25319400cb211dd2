package htmlout

import (
	"fmt"
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/render"
)

// mostVectors limits the columns of test vectors that ran and are in no pair.
const mostVectors = 32

// column is a test vector. Those that ran come first, and are numbered as they are in the decision.
type column struct {
	cover.Vector
	index int
}

// columnsOf also returns, for each condition, the indexes of the vectors that it lacks.
func columnsOf(d *cover.Decision) (columns []column, needs [][]int) {
	paired := map[int]bool{}
	for _, c := range d.Conditions {
		paired[c.Pair[0]], paired[c.Pair[1]] = true, true
	}
	for i, vector := range d.Vectors {
		if i < mostVectors || paired[i] {
			columns = append(columns, column{vector, i})
		}
	}
	vectors, needs := slices.Clip(d.Vectors), make([][]int, len(d.Conditions))
	for i := range d.Conditions {
		for _, missing := range d.MissingVectors(i) {
			at := slices.IndexFunc(vectors, func(v cover.Vector) bool { return cover.CompareVectors(v, missing) == 0 })
			if at < 0 {
				at, vectors, columns = len(vectors), append(vectors, missing), append(columns, column{missing, len(vectors)})
			}
			if at >= len(d.Vectors) {
				needs[i] = append(needs[i], at)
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
			if p.raw("<td"); columns[i].index >= len(d.Vectors) {
				p.raw(" class=missing")
			}
			p.raw(">")
			cell(&columns[i])
		}
	}
	p.printf("<table class=mcdc><thead><tr><th>MC/DC %s", render.Fraction(d.Tally()))
	row(func(c *column) { p.number(uint64(c.index + 1)) })
	if p.raw("<td>"); len(d.Vectors) > mostVectors {
		p.printf("%d tests ran", len(d.Vectors))
	}
	p.raw("<tbody>")
	for id := range d.Conditions {
		p.raw("<tr><th>")
		p.quote(d.Conditions[id].Place, fmt.Sprint("condition ", id+1))
		row(func(c *column) { p.markup = append(p.markup, c.Values[id].Letter()) })
		p.verdict(d, &d.Conditions[id], needs[id])
	}
	if len(columns) > 0 {
		p.raw("<tfoot><tr><th>result")
		row(func(c *column) { p.raw(map[bool]string{true: "T", false: "F"}[c.Result]) })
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
