package htmlout

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/profcov/profcov/internal/bulk"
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
}

// faredAs reports that both never ran, or that both missed the same, which may be nothing.
func (m *member) faredAs(other *member) bool {
	return m.missed == other.missed && (m.Count == 0) == (other.Count == 0)
}

// compareMembers puts first those that missed something, and last those that never ran.
// Of those that fared alike, the plainest come first.
func compareMembers(a, b member) int {
	if !a.faredAs(&b) {
		return cmp.Or(cmp.Compare(b.missed, a.missed), cmp.Compare(b.Count, a.Count))
	}
	return cmp.Or(cmp.Compare(a.size, b.size), cmp.Compare(b.Count, a.Count), cmp.Compare(a.NameHash, b.NameHash))
}

func (p *page) symbolOf(m cover.Instantiation) string { return p.Spell(p.Names.Name(m.NameHash)) }

// instanceName demangles the name of an instantiation.
func (p *page) instanceName(m cover.Instantiation) string {
	name, known := p.instanceNames[m.NameHash]
	if !known {
		name = symtab.InstanceName(p.symbolOf(m))
		p.instanceNames[m.NameHash] = name
	}
	return name
}

// hasSeveralSymbols is false for the copies that units have of a static function, which are no instantiations.
func (p *page) hasSeveralSymbols(f cover.Function) bool {
	return len(f.Instantiations) > 1 && slices.ContainsFunc(f.Instantiations[1:], func(m cover.Instantiation) bool {
		return p.symbolOf(m) != p.symbolOf(f.Instantiations[0])
	})
}

// haveSeveralNames is false for the forms of a constructor, and for the copies that crates have of a function.
func (p *page) haveSeveralNames(members []member) bool {
	return slices.ContainsFunc(members, func(m member) bool {
		return p.instanceName(m.Instantiation) != p.instanceName(members[0].Instantiation)
	})
}

// countToName takes members that fared alike.
func countToName(members []member) int {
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

// membersOf lists the instantiations of a function in the order of compareMembers. The list lasts until the next call.
func (p *page) membersOf(f *cover.Function) []member {
	members := bulk.Grow(p.members[:0], len(f.Instantiations))
	for compiled, c := range f.Compiled {
		for i, instantiation := range c.Members {
			m := member{Instantiation: instantiation, compiled: compiled, index: i, excerpt: noExcerpt}
			members = append(members, m)
		}
	}
	p.addExcerpts(f, members)
	if len(members) < len(f.Instantiations) {
		// Some have no mapping, so all are listed by name alone.
		members = members[:0]
		for _, named := range f.Names(p.Names) {
			instantiation := cover.Instantiation{NameHash: symtab.Hash(named.Name), Count: named.Count}
			members = append(members, member{Instantiation: instantiation, excerpt: noExcerpt})
		}
	}
	for i := range members {
		members[i].size = len(p.Names.Name(members[i].NameHash))
	}
	slices.SortFunc(members, compareMembers)
	p.members = members
	return members
}

// addExcerpts gives one to each member that ran. It sorts the members first, since
// excerpts are numbered as they are made, and a page must not follow the order of the inputs.
func (p *page) addExcerpts(f *cover.Function, members []member) {
	slices.SortFunc(members, func(a, b member) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.NameHash, b.NameHash))
	})
	p.excerpts.startFunction()
	for i := 0; i < len(members) && members[i].Count > 0; i++ {
		m := &members[i]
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
		alike := sort.Search(len(rest), func(i int) bool { return !rest[i].faredAs(&rest[0]) })
		named := countToName(rest[:alike])
		for i := range named {
			p.member(&rest[i])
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
	p.text(p.instanceName(m.Instantiation))
	p.spill()
}
