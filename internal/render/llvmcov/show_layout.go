package llvmcov

import (
	"strconv"
	"strings"
)

// A row of show is its margins, the line's number, its count if counts are shown, and its text:
//
//	|   12|  1.23k|  return x;
const (
	numberWidth = 5
	countWidth  = 7
)

func (p *showPrinter) margin(depth int) {
	for range depth {
		p.text("  |")
	}
}

// spaces writes nothing if n is negative.
func (p *showPrinter) spaces(n int) {
	for range n {
		p.dst = append(p.dst, ' ')
	}
}

// gutterWidth is the room between the margins and the source text.
func (p *showPrinter) gutterWidth() int {
	if p.LineCounts {
		return numberWidth + 1 + countWidth + 1
	}
	return numberWidth + 1
}

// indent goes to where the source text starts.
func (p *showPrinter) indent(depth int) {
	p.margin(depth)
	p.spaces(p.gutterWidth())
}

func (p *showPrinter) divider(depth int) {
	p.margin(depth)
	p.text("  " + strings.Repeat("-", p.gutterWidth()+4) + "\n")
}

// shortCount keeps three digits, rounding down: 1.23k, 12.3k, 123k.
func shortCount(count uint64) string {
	digits := strconv.FormatUint(count, 10)
	if len(digits) <= 3 {
		return digits
	}
	thousands := (len(digits) - 1) / 3
	unit := "kMGTPE"[thousands-1 : thousands]
	whole := len(digits) - 3*thousands
	if whole == 3 {
		return digits[:3] + unit
	}
	return digits[:whole] + "." + digits[whole:3] + unit
}

func (p *showPrinter) count(count uint64) string {
	if p.BinaryCounters || p.SingleByte {
		count = min(count, 1)
	}
	return shortCount(count)
}

// line prints the row of a source line, and that of its markers.
func (p *showPrinter) line(l *line, macroColumn uint32, depth int) {
	p.margin(depth)
	number := strconv.FormatUint(uint64(l.number), 10)
	p.cell(number[:min(len(number), numberWidth)], numberWidth, plain)
	if p.LineCounts {
		p.countCell(l)
	}
	p.sourceText(l, macroColumn)
	if p.RegionMarkers {
		p.markers(l, depth)
	}
}

// cell prints one column of the gutter, aligned to the right.
func (p *showPrinter) cell(text string, width int, tint color) {
	p.spaces(width - len(text))
	p.text(p.paint(tint, text))
	p.text("|")
}

func (p *showPrinter) countCell(l *line) {
	count := ""
	if l.hasCode {
		count = p.count(l.count)
	}
	tint := plain
	if l.hasSeveralRegions() {
		tint = magenta
	}
	p.cell(count, countWidth, tint)
}

func (p *showPrinter) sourceText(l *line, macroColumn uint32) {
	if !p.Color {
		p.text(l.text)
		p.text("\n")
		return
	}
	stretches := l.stretches(macroColumn)
	for i, s := range stretches {
		to := len(l.text)
		if i+1 < len(stretches) {
			to = stretches[i+1].from
		}
		p.text(p.paint(s.tint, l.text[s.from:to]))
	}
	p.text("\n")
}

// markers prints a caret and a count below each marked stretch. One that is too long for its
// stretch pushes the rest to the right.
func (p *showPrinter) markers(l *line, depth int) {
	// A column is never this far out unless it stands for the end of the line.
	const widestSpace = 1 << 16
	marked := l.marked()
	if len(marked) == 0 {
		return
	}
	p.indent(depth)
	column := 1
	for _, segment := range marked {
		marker := "^" + shortCount(segment.Count)
		start := int(segment.At.Column())
		p.spaces(min(start-column, widestSpace))
		p.text(marker)
		column = start + len(marker)
	}
	p.text("\n")
}
