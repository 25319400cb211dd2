package htmlout

import (
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/symtab"
)

// mostIdle limits the instantiations that never ran, which all look alike and would be half of a Rust report.
const mostIdle = 10

// member is an instantiation, with the way to its own counts: Compiled[compiled].Members[index].
type member struct {
	cover.Instantiation
	// compiled is None for a function that is known only from gcov or LCOV.
	compiled, index int
}

// membersOf lists the instantiations of a function, the most called first. The list lasts until the next call.
func (p *page) membersOf(f *cover.Function) []member {
	members := bulk.Grow(p.members[:0], len(f.Instantiations))
	for compiled, c := range f.Compiled {
		for i, m := range c.Members {
			members = append(members, member{Instantiation: m, compiled: compiled, index: i})
		}
	}
	if len(members) < len(f.Instantiations) {
		// Some have no mapping, so all are listed by name alone.
		members = members[:0]
		for _, named := range f.Names(p.Names) {
			instantiation := cover.Instantiation{NameHash: symtab.Hash(named.Name), Count: named.Count}
			members = append(members, member{Instantiation: instantiation, compiled: cover.None})
		}
	}
	slices.SortFunc(members, func(a, b member) int {
		if a.Count != b.Count {
			return cmp.Compare(b.Count, a.Count)
		}
		return cmp.Compare(a.NameHash, b.NameHash)
	})
	p.members = members
	return members
}

// instantiations go in a template, which costs a browser nothing until it is opened.
// The page's script demangles them then.
func (p *page) instantiations(f *cover.Function) {
	members := p.membersOf(f)
	idle := 0
	p.excerpts.startFunction()
	p.raw("<template><ul class=instantiations>")
	for i, m := range members {
		if idle == mostIdle {
			p.printf("<li class=z><b>0</b>and %d more", len(members)-i)
			break
		}
		p.raw("<li")
		if m.Count == 0 {
			p.raw(" class=z")
			idle++
		} else if m.compiled != cover.None {
			p.raw(" data-excerpt=")
			p.number(uint64(p.excerpts.ofMember(f, m.compiled, m.index)))
		}
		p.raw(">")
		p.count(m.Count)
		p.text(p.Spell(p.Names.Name(m.NameHash)))
		p.spill()
	}
	p.raw("</ul></template>")
}
