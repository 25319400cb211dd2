package llvmcov

import (
	"fmt"
	"strings"

	"github.com/profcov/profcov/internal/cover/llvmview"
)

// row prints one line of an inset.
func (p *showPrinter) row(depth int, format string, args ...any) {
	p.margin(depth)
	p.printf(format, args...)
	p.text("\n")
}

func (p *showPrinter) branch(r llvmview.Region, depth int) {
	sides := "Folded - Ignored"
	if r.IsLive() {
		sides = p.side(r, 0, "True") + ", " + p.side(r, 1, "False")
	}
	p.row(depth, "  Branch (%d:%d): [%s]", r.Start.Line(), r.Start.Column(), sides)
}

// side describes one side of a branch, by its count or by its share of both.
func (p *showPrinter) side(r llvmview.Region, side int, label string) string {
	counts := r.Counts()
	total := float64(counts[0]) + float64(counts[1])
	switch {
	case r.Folded()[side]:
		return "Folded"
	case p.BranchCounts:
		return label + ": " + p.count(counts[side])
	case total == 0:
		return label + ": 0.00%"
	}
	return fmt.Sprintf("%s: %.2f%%", label, float64(counts[side])/total*100)
}

// decision prints four paragraphs: the conditions, the vectors that ran, each condition's
// independence pair, and the share of conditions that have one.
func (p *showPrinter) decision(d llvmview.Decision, depth int) {
	p.row(depth, "---> MC/DC Decision Region (%d:%d) to (%d:%d)",
		d.Start.Line(), d.Start.Column(), d.End.Line(), d.End.Column())
	p.row(depth, "")
	p.row(depth, "  Number of Conditions: %d", len(d.Conditions))
	for i, c := range d.Conditions {
		p.row(depth, "     Condition C%d --> (%d:%d)", i+1, c.Start.Line(), c.Start.Column())
	}
	p.row(depth, "")
	p.vectors(d, depth)
	p.row(depth, "")
	p.pairs(d, depth)

	percent := llvmview.Percent(d.Tally())
	tint := plain
	if percent < 100 {
		tint = onRed
	}
	p.row(depth, "  MC/DC Coverage for Decision: %s", p.paint(tint, fmt.Sprintf("%.2f%%", percent)))
	p.row(depth, "")
}

func (p *showPrinter) vectors(d llvmview.Decision, depth int) {
	p.row(depth, "  Executed MC/DC Test Vectors:")
	p.row(depth, "")
	if len(d.Vectors) == 0 {
		p.row(depth, "     None.")
		return
	}
	cells := make([]string, len(d.Conditions))
	for i := range cells {
		cells[i] = fmt.Sprint("C", i+1)
	}
	p.row(depth, "     %s    Result", strings.Join(cells, ", "))
	for n, vector := range d.Vectors {
		for i, value := range vector.Values {
			cells[i] = string(value.Letter())
			if d.Conditions[i].Folded() {
				cells[i] = "C"
			}
		}
		result := "F"
		if vector.Result {
			result = "T"
		}
		p.row(depth, "  %d { %s  = %s      }", n+1, strings.Join(cells, ",  "), result)
	}
}

func (p *showPrinter) pairs(d llvmview.Decision, depth int) {
	for i, c := range d.Conditions {
		switch {
		case c.Folded():
			p.row(depth, "  C%d-Pair: constant folded", i+1)
		case c.Pair.Found():
			p.row(depth, "  C%d-Pair: covered: (%d,%d)", i+1, c.Pair[0]+1, c.Pair[1]+1)
		default:
			p.row(depth, "  C%d-Pair: not covered", i+1)
		}
	}
}
