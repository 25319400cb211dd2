package htmlout

import (
	"cmp"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/render"
)

type member struct {
	cover.Named
	// compiled is nil for a function that is known only from gcov or LCOV.
	compiled *cover.Compiled
	index    int
}

// membersOf lists the instantiations of a function, the most called first.
func (p *page) membersOf(f *cover.Function) []member {
	members := bulk.Grow(p.members[:0], len(f.Instantiations))
	for _, c := range f.Compiled {
		for i, m := range c.Members {
			members = append(members, member{cover.Named{Name: p.Spell(p.Names.Name(m.NameHash)), Count: m.Count}, c, i})
		}
	}
	if len(members) < len(f.Instantiations) {
		members = members[:0]
		for _, named := range f.Names(p.Names) {
			members = append(members, member{Named: cover.Named{Name: p.Spell(named.Name), Count: named.Count}})
		}
	}
	slices.SortFunc(members, func(a, b member) int {
		if a.Count != b.Count {
			return cmp.Compare(b.Count, a.Count)
		}
		return strings.Compare(a.Name, b.Name)
	})
	p.members = members
	return members
}

// instantiations go in a template, which costs a browser nothing until it is opened. Their symbols
// would be half of the report, so each leaves out the start that it shares with the one before.
func (p *page) instantiations(f *cover.Function) {
	const worthSharing = 32
	var previous string
	p.raw("<template><ul class=instantiations>")
	for _, m := range p.membersOf(f) {
		if p.raw("<li"); m.Count == 0 {
			p.raw(" class=z")
		} else if m.compiled != nil {
			p.raw(" data-excerpt=")
			p.number(uint64(p.excerpts.ofMember(m.compiled, m.index)))
		}
		shared := sharedASCII(previous, m.Name)
		if previous = m.Name; shared < worthSharing {
			shared = 0
		} else {
			p.raw(" value=")
			p.number(uint64(shared))
		}
		p.raw(">")
		p.count(m.Count)
		p.text(m.Name[shared:])
		p.spill()
	}
	p.raw("</ul></template>")
}

// sharedASCII is the length of the start that two texts share, as far as a script counts it alike.
func sharedASCII(a, b string) (n int) {
	for n+8 <= min(len(a), len(b)) && a[n:n+8] == b[n:n+8] {
		n += 8
	}
	return render.PlainPrefix(a[:n], 0, 0, 0)
}
