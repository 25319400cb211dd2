package htmlout

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/symtab"
)

// A list names all instantiations that fared alike if their symbols fit in allBytes, and otherwise those that fit
// in sampleBytes. It names one in any case, and leastMissed if they missed something. Demangling them all would more
// than double the time of the C++ benchmark.
const (
	allBytes    = 512
	sampleBytes = 160
	leastMissed = 3
)

// member is a row in the list of a function's instantiations.
type member struct {
	cover.Instantiation
	// compiled indexes the function's Compiled, and index the Members of that.
	compiled, index int
	// excerpt is noExcerpt if it has no counts of its own to show, and missed is as in finding.
	excerpt int
	missed  string
	// size is the length of its symbol.
	size int
	// name is empty until nameOf has demangled it.
	name string
}

// faredAs reports that both never ran, or that both missed the same, which may be nothing.
func (m *member) faredAs(other *member) bool {
	return m.missed == other.missed && (m.Count == 0) == (other.Count == 0)
}

// comparePlainness puts last those that never ran, and otherwise the plainest first.
func comparePlainness(a, b *member) int {
	switch {
	case (a.Count == 0) != (b.Count == 0):
		return cmp.Compare(b.Count, a.Count)
	case a.size != b.size:
		return cmp.Compare(a.size, b.size)
	case a.Count != b.Count:
		return cmp.Compare(b.Count, a.Count)
	}
	return cmp.Compare(a.NameHash, b.NameHash)
}

func (p *page) symbolOf(m cover.Instantiation) string { return p.Spell(p.Names.Name(m.NameHash)) }

// nameOf demangles the name of an instantiation, once.
func (p *page) nameOf(m *member) string {
	if m.name == "" {
		m.name = symtab.InstanceName(p.symbolOf(m.Instantiation))
	}
	return m.name
}

// hasSeveralSymbols is false for the copies that units have of a static function, which are no instantiations.
func (p *page) hasSeveralSymbols(f cover.Function) bool {
	return len(f.Instantiations) > 1 && slices.ContainsFunc(f.Instantiations[1:], func(m cover.Instantiation) bool {
		return p.symbolOf(m) != p.symbolOf(f.Instantiations[0])
	})
}

// haveSeveralNames is false for the forms of a constructor, and for the copies that crates have of a function.
func (p *page) haveSeveralNames(members []*member) bool {
	return slices.ContainsFunc(members, func(m *member) bool { return p.nameOf(m) != p.nameOf(members[0]) })
}

// countToName takes members that fared alike.
func countToName(members []*member) int {
	least := 1
	if members[0].missed != "" {
		least = leastMissed
	}
	size := 0
	sample := least
	for i, m := range members {
		size += m.size
		if size <= sampleBytes {
			sample = max(sample, i+1)
		} else if size > allBytes {
			return min(sample, len(members))
		}
	}
	return len(members)
}

// membersOf lists the instantiations of a function. Those that missed something come first, and those that never ran
// last. Of those that fared alike, the plainest come first. The list lasts until the next call.
func (p *page) membersOf(f *cover.Function) []*member {
	areMapped := p.gatherMembers(f)
	members := slices.Grow(p.sortedMembers[:0], len(p.members))
	for i := range p.members {
		m := &p.members[i]
		m.size = len(p.Names.Name(m.NameHash))
		members = append(members, m)
	}
	p.sortedMembers = members
	// Excerpts are numbered as they are made, and a page must not follow the order of the inputs.
	slices.SortFunc(members, comparePlainness)
	if areMapped {
		ran := members[:sort.Search(len(members), func(i int) bool { return members[i].Count == 0 })]
		p.addExcerpts(f, ran)
		slices.SortStableFunc(ran, func(a, b *member) int { return strings.Compare(b.missed, a.missed) })
	}
	return members
}

// gatherMembers fills p.members. If some instantiation has no mapping, all are listed by name alone.
func (p *page) gatherMembers(f *cover.Function) (areMapped bool) {
	p.members = slices.Grow(p.members[:0], len(f.Instantiations))
	for compiled, c := range f.Compiled {
		for i, instantiation := range c.Members {
			m := member{Instantiation: instantiation, compiled: compiled, index: i, excerpt: noExcerpt}
			p.members = append(p.members, m)
		}
	}
	if len(p.members) >= len(f.Instantiations) {
		return true
	}
	p.members = p.members[:0]
	for _, named := range f.Names(p.Names) {
		instantiation := cover.Instantiation{NameHash: symtab.Hash(named.Name), Count: named.Count}
		p.members = append(p.members, member{Instantiation: instantiation, excerpt: noExcerpt})
	}
	return false
}

// addExcerpts takes members that ran.
func (p *page) addExcerpts(f *cover.Function, members []*member) {
	p.excerpts.startFunction()
	for _, m := range members {
		m.excerpt = p.excerpts.ofMember(f, m.compiled, m.index)
		m.missed = p.excerpts.findings[m.excerpt].missed
	}
}

// missedBy names the code that an instantiation never ran, though the sum of all shows it as covered.
func missedBy(x *cover.Excerpt, sum *cover.File) string {
	ranInSum := func(line uint32) bool {
		count, _ := sum.CountOf(line)
		return count > 0
	}
	var missed []render.LineRange
	continues := false
	for _, line := range x.Lines {
		isMissed := line.Count == 0 && ranInSum(line.Number)
		if isMissed && continues {
			missed[len(missed)-1].Last = line.Number
		} else if isMissed {
			missed = append(missed, render.LineRange{First: line.Number, Last: line.Number})
		}
		continues = isMissed
	}
	if len(missed) == 1 && missed[0].First == missed[0].Last {
		return "missed line " + render.Ranges(missed)
	}
	if len(missed) > 0 {
		return "missed lines " + render.Ranges(missed)
	}
	for _, span := range x.Uncovered {
		if ranInSum(span.Start.Line()) && !startsWithin(span, sum.Uncovered) {
			return fmt.Sprint("missed a part of line ", span.Start.Line())
		}
	}
	return ""
}

// startsWithin takes spans that are in order.
func startsWithin(span cover.Span, spans []cover.Span) bool {
	next := sort.Search(len(spans), func(i int) bool { return spans[i].End > span.Start })
	return next < len(spans) && spans[next].Start <= span.Start
}

// instantiations go in a template, which costs a browser nothing until it is opened.
func (p *page) instantiations(f *cover.Function) {
	members := p.membersOf(f)
	if !p.haveSeveralNames(members) {
		return
	}
	missed := sort.Search(len(members), func(i int) bool { return members[i].missed == "" })
	p.printf("<template><ul class=instantiations data-total=%d data-incomplete=%d>", len(members), missed)
	for rest := members; len(rest) > 0; {
		alike := sort.Search(len(rest), func(i int) bool { return !rest[i].faredAs(rest[0]) })
		named := countToName(rest[:alike])
		for i := range named {
			p.member(rest[i])
		}
		if named < alike {
			p.printf("<li class=more>and %d more like these", alike-named)
		}
		rest = rest[alike:]
	}
	p.raw("</ul></template>")
}

func (p *page) member(m *member) {
	p.raw("<li")
	if m.Count == 0 {
		p.raw(" class=z")
	} else if m.excerpt != noExcerpt {
		p.raw(" data-excerpt=")
		p.number(uint64(m.excerpt))
	}
	if m.missed != "" {
		p.printf(` data-missed="%s"`, m.missed)
	}
	p.raw(">")
	p.count(m.Count)
	p.text(p.nameOf(m))
	p.spill()
}
