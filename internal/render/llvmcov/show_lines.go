package llvmcov

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/cover/llvmview"
)

const (
	numberWidth = 5
	countWidth  = 7
)

// line is a source line with the segment that reaches it from above and those that start on it.
type line struct {
	number  uint32
	text    string
	carried *cover.Segment
	own     []cover.Segment
	count   uint64
	hasCode bool
}

// advance takes the line's segments and returns the rest.
func (l *line) advance(segments []cover.Segment) []cover.Segment {
	if len(l.own) > 0 {
		l.carried = &l.own[len(l.own)-1]
	}
	if len(segments) == 0 {
		l.carried = nil
	}
	l.own = segments[:cover.LeadingOnLine(segments, l.number)]
	if l.count, l.hasCode = cover.LineCount(l.carried, l.own); !l.hasCode {
		l.count = 0
	}
	return segments[len(l.own):]
}

func (p *shower) margin(depth int) {
	for range depth {
		p.text("  |")
	}
}

func (p *shower) spaces(n int) {
	for range n {
		p.dst = append(p.dst, ' ')
	}
}

func (p *shower) columnsWidth() int {
	if p.LineCounts {
		return numberWidth + 1 + countWidth + 1
	}
	return numberWidth + 1
}

// indent goes to where the source text starts.
func (p *shower) indent(depth int) {
	p.margin(depth)
	p.spaces(p.columnsWidth())
}

func (p *shower) divider(depth int) {
	p.margin(depth)
	p.text("  " + strings.Repeat("-", p.columnsWidth()+4) + "\n")
}

// shortCount keeps three digits, rounding down: 1.23k.
func shortCount(count uint64) string {
	digits := strconv.FormatUint(count, 10)
	if len(digits) <= 3 {
		return digits
	}
	whole := (len(digits)-1)%3 + 1
	return strings.TrimSuffix(digits[:whole]+"."+digits[whole:3], ".") + string(" kMGTPE"[(len(digits)-1)/3])
}

func (p *shower) count(count uint64) string {
	if p.BinaryCounters || p.SingleByte {
		count = min(count, 1)
	}
	return shortCount(count)
}

func (p *shower) line(l *line, highlighted uint32, depth int) {
	p.margin(depth)
	number := strconv.FormatUint(uint64(l.number), 10)
	p.spaces(numberWidth - len(number))
	if p.text(number[:min(len(number), numberWidth)] + "|"); p.LineCounts {
		count, tint, starts := "", plain, 0
		if l.hasCode {
			count = p.count(l.count)
		}
		for i := range l.own {
			if l.own[i].StartsRegion() {
				starts++
			}
		}
		if starts > 1 {
			tint = magenta
		}
		p.spaces(countWidth - len(count))
		p.text(p.paint(tint, count) + "|")
	}
	if p.sourceText(l, highlighted); p.RegionMarkers {
		p.markers(l, depth)
	}
}

func (p *shower) sourceText(l *line, highlighted uint32) {
	tint, at := plain, 0
	if s := l.carried; s != nil && !s.IsGap && s.HasCount && s.Count == 0 {
		tint = onRed
	}
	for i := 0; p.Color && i < len(l.own); i++ {
		s := &l.own[i]
		end := max(at, min(int(s.At.Column())-1, len(l.text)))
		p.text(p.paint(tint, l.text[at:end]))
		switch at = end; {
		case (!s.IsGap || tint == onRed) && s.HasCount && s.Count == 0:
			tint = onRed
		case uint32(at+1) == highlighted:
			tint = onCyan
		default:
			tint = plain
		}
	}
	p.text(p.paint(tint, l.text[at:]))
	p.text("\n")
}

// markers points at the regions whose counts differ from the line's. The last segment is never one.
func (p *shower) markers(l *line, depth int) {
	differs := func(s cover.Segment) bool { return s.IsEntry && s.Count != l.count }
	candidates := l.own[:max(0, len(l.own)-1)]
	if !slices.ContainsFunc(candidates, func(s cover.Segment) bool { return differs(s) && s.HasCount }) {
		return
	}
	p.indent(depth)
	column := 1
	for _, s := range candidates {
		if differs(s) {
			// A column is never this far out unless it stands for the end of the line.
			p.spaces(min(int(s.At.Column())-column, 1<<16))
			marker := "^" + shortCount(s.Count)
			p.text(marker)
			column = int(s.At.Column()) + len(marker)
		}
	}
	p.text("\n")
}

func (p *shower) branch(r llvmview.Region, depth int) {
	p.margin(depth)
	if p.printf("  Branch (%d:%d): [", r.Start.Line(), r.Start.Column()); !r.IsLive() {
		p.text("Folded - Ignored]\n")
		return
	}
	counts := r.Counts()
	for side, label := range [2]string{"True", "False"} {
		switch total := float64(counts[0]) + float64(counts[1]); {
		case r.Folded()[side]:
			p.text("Folded")
		case p.BranchCounts:
			p.text(label + ": " + p.count(counts[side]))
		case total == 0:
			p.text(label + ": 0.00%")
		default:
			p.printf("%s: %.2f%%", label, float64(counts[side])/total*100)
		}
		p.text([2]string{", ", "]\n"}[side])
	}
}

func (p *shower) decision(d llvmview.Decision, depth int) {
	row := func(format string, args ...any) {
		p.margin(depth)
		p.printf(format+"\n", args...)
	}
	row("---> MC/DC Decision Region (%d:%d) to (%d:%d)", d.Start.Line(), d.Start.Column(), d.End.Line(), d.End.Column())
	row("")
	row("  Number of Conditions: %d", len(d.Conditions))
	cells := make([]string, len(d.Conditions))
	for i, c := range d.Conditions {
		cells[i] = fmt.Sprint("C", i+1)
		row("     Condition %s --> (%d:%d)", cells[i], c.Start.Line(), c.Start.Column())
	}
	row("")
	row("  Executed MC/DC Test Vectors:")
	if row(""); len(d.Vectors) == 0 {
		row("     None.")
	} else {
		row("     %s    Result", strings.Join(cells, ", "))
	}
	for n, vector := range d.Vectors {
		for i, value := range vector.Values {
			if cells[i] = string(value.Letter()); d.Conditions[i].Folded() {
				cells[i] = "C"
			}
		}
		row("  %d { %s  = %s      }", n+1, strings.Join(cells, ",  "), map[bool]string{false: "F", true: "T"}[vector.Result])
	}
	row("")
	for i, c := range d.Conditions {
		switch {
		case c.Folded():
			row("  C%d-Pair: constant folded", i+1)
		case c.Pair.Found():
			row("  C%d-Pair: covered: (%d,%d)", i+1, c.Pair[0]+1, c.Pair[1]+1)
		default:
			row("  C%d-Pair: not covered", i+1)
		}
	}
	percent, tint := llvmview.Percent(d.Tally()), plain
	if percent < 100 {
		tint = onRed
	}
	row("  MC/DC Coverage for Decision: %s", p.paint(tint, fmt.Sprintf("%.2f%%", percent)))
	row("")
}
