package cover

import (
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/profile"
)

// placeSet adds up the regions, branches and decisions that instantiations have at the same place.
// One inside a macro is a place of its own for each use of the macro.
type placeSet struct {
	index     hashtab.Index
	all       []place
	decisions decisionSet
}

type place struct {
	Place
	// inner is its own span, and key its identity. They order the places at one use of a macro.
	inner    Span
	key      uint64
	counts   [2]uint64
	live     [2]bool
	isBranch bool
	// lastUse and repeats keep apart the regions of one function that have the same span.
	lastUse, repeats uint32
}

// PlaceOf returns where a region is shown.
func (s *Shape) PlaceOf(r *Region) Place {
	if site := s.Parts[r.Part].Site; site != None {
		return Place{s.Regions[site].Span, true}
	}
	return Place{Span: r.Span}
}

func (s *placeSet) collect(p *Program, uses []use, f *File) {
	s.index.Reset(len(uses))
	s.all, s.decisions = s.all[:0], decisionSet{}
	for i, u := range uses {
		g := &p.groups[u.group]
		if g.Shape.Parts[u.part].Parent != None {
			continue
		}
		for part := u.part; part != None; part = g.Shape.Parts[part].Next {
			regions := g.Shape.In(part)
			for j := range regions {
				if r := &regions[j]; r.Kind == Code || r.Kind.IsBranch() {
					s.add(g, r, uint32(i))
				} else if r.Kind == MCDCDecision {
					decision := &g.Shape.Decisions[r.Target]
					s.decisions.add(g.Definition, decision, decision.Executed(g.bitmap, g.Shape.MasksConditions))
				}
			}
		}
	}
	s.fill(f)
	f.Decisions = s.decisions.finish()
}

func (s *placeSet) add(g *group, r *Region, use uint32) {
	key := r.Span.Key(g.Shape.Parts[r.Part].Chain)
	if r.Kind.IsBranch() {
		key++
	}
	at, isNew := s.index.Intern(key, len(s.all))
	if !isNew {
		if first := &s.all[at]; first.lastUse != use {
			first.lastUse, first.repeats = use, 0
		} else {
			first.repeats++
			key = hashtab.Mix(key, uint64(first.repeats))
			at, isNew = s.index.Intern(key, len(s.all))
		}
	}
	if isNew {
		s.all = append(s.all, place{Place: g.Shape.PlaceOf(r), inner: r.Span, key: key, isBranch: r.Kind.IsBranch(), lastUse: use})
	}
	p := &s.all[at]
	for side, slot := range [2]Slot{SideTrue: r.Count, SideFalse: r.False} {
		p.counts[side] = profile.Add(p.counts[side], g.count(slot))
		p.live[side] = p.live[side] || slot != 0
	}
}

func (s *placeSet) fill(f *File) {
	order := make([]*place, len(s.all))
	for i := range s.all {
		order[i] = &s.all[i]
	}
	slices.SortFunc(order, func(a, b *place) int {
		switch {
		case a.Span != b.Span:
			return a.Span.Compare(b.Span)
		case a.inner != b.inner:
			return a.inner.Compare(b.inner)
		}
		return cmp.Compare(a.key, b.key)
	})
	for i, p := range order {
		if !p.isBranch {
			f.Regions = append(f.Regions, CodeRegion{p.Place, p.counts[0]})
			continue
		}
		for side, live := range p.live {
			if live {
				f.Outcomes = append(f.Outcomes, Outcome{p.Place, uint32(i), Side(side), p.counts[side]})
			}
		}
	}
}
