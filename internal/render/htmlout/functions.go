package htmlout

import (
	"sort"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/symtab"
)

// functionList links to each function, and gives its calls and the share of its lines that ran.
func (p *page) functionList(f *render.File) {
	p.symbols = cover.AppendSymbols(p.symbols[:0], f.Functions, p.Names)
	p.tallies.reset(f.Lines)
	p.raw(`<nav class=functions aria-label=Functions><div>`)
	for i, extent := range f.Extents() {
		if i%chunkLines == chunkLines-1 {
			p.raw("</div><div>")
		}
		p.functionLink(&f.Functions[i], p.symbols[i], p.tallies.within(extent))
	}
	p.raw("</div></nav>")
}

func (p *page) functionLink(function *cover.Function, symbol string, lines cover.Tally) {
	name := symtab.Shorten(p.Spell(symbol))
	p.raw("<a ")
	if function.Count == 0 {
		p.raw("class=" + classNeverRan + " ")
		// The lines that it shares with its neighbours may have run.
		lines.Covered = 0
	} else if lines.Covered < lines.Total {
		p.raw("class=" + classPartial + " ")
	}
	p.raw("href=#L")
	p.number(uint64(function.Start.Line()))
	if name.Whole != name.Own {
		p.raw(` title="`)
		p.text(name.Whole)
		p.raw(`"`)
	}
	p.raw(">")
	p.count(function.Count)
	p.raw("<i>")
	if lines.Total > 0 {
		p.number(uint64(100 * lines.Covered / lines.Total))
		p.raw("%")
	}
	p.raw("</i>")
	if name.Scope != "" {
		p.raw("<span>")
		p.text(name.Scope)
		p.raw("</span>::")
	}
	p.text(name.Own)
	p.raw("</a>")
}

// lineTallies counts the lines of any span without reading them, since functions can nest deeply.
type lineTallies struct {
	lines []cover.Line
	// coveredBefore has, for each index into lines and for their end, how many ran before it.
	coveredBefore []int32
}

func (t *lineTallies) reset(lines []cover.Line) {
	t.lines = lines
	t.coveredBefore = append(t.coveredBefore[:0], 0)
	var covered int32
	for _, line := range lines {
		covered += int32(min(line.Count, 1))
		t.coveredBefore = append(t.coveredBefore, covered)
	}
}

func (t *lineTallies) within(span cover.Span) cover.Tally {
	first := sort.Search(len(t.lines), func(i int) bool { return t.lines[i].Number >= span.Start.Line() })
	end := max(first, sort.Search(len(t.lines), func(i int) bool { return t.lines[i].Number > span.End.Line() }))
	return cover.Tally{Covered: int(t.coveredBefore[end] - t.coveredBefore[first]), Total: end - first}
}
