package cover

import (
	"cmp"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/profile"
)

// placeSet adds up the regions, branches and decisions that instantiations have at the same place.
// One inside a macro is a place of its own for each use of the macro.
type placeSet struct {
	regionIndex, branchIndex placeIndex
	roots                    []root
	rootSorter               bulk.Sorter[root]
	branches                 []placedBranch
	sorter                   bulk.Sorter[*placedBranch]
	order                    []*placedBranch
	decisions                decisionSet
}

// root is a function's own text in the file, with a span around all its regions.
type root struct {
	Span
	use
}

type placedBranch struct {
	Place
	// inner is its own span, and key its identity. They order the branches at one use of a macro.
	inner  Span
	key    uint64
	counts [2]uint64
	live   [2]bool
}

// placeIndex numbers places as they come, from first.
type placeIndex struct {
	index hashtab.Index
	first int
	seen  []sighting
}

// sighting keeps apart the regions of one function that have the same span.
type sighting struct{ lastUse, repeats uint32 }

func (x *placeIndex) reset(first, regions int) {
	x.index.Reset(regions)
	x.first, x.seen = first, x.seen[:0]
}

func (x *placeIndex) find(shape *Shape, r *Region, use uint32) (at int, key uint64, isNew bool) {
	key = r.Key(shape.Parts[r.Part].Chain)
	if at, isNew = x.index.Intern(key, len(x.seen)); !isNew && x.seen[at].lastUse != use {
		x.seen[at] = sighting{lastUse: use}
	} else if !isNew {
		x.seen[at].repeats++
		key = hashtab.Mix(key, uint64(x.seen[at].repeats))
		at, isNew = x.index.Intern(key, len(x.seen))
	}
	if isNew {
		x.seen = bulk.Append(x.seen, sighting{lastUse: use})
	}
	return x.first + at, key, isNew
}

// PlaceOf returns where a region is shown.
func (s *Shape) PlaceOf(r *Region) Place {
	if site := s.Parts[r.Part].Site; site != None {
		return Place{s.Regions[site].Span, true}
	}
	return Place{Span: r.Span}
}

func (s *placeSet) collect(p *Program, uses []use, f *File) {
	s.findRoots(p, uses)
	s.branches, s.decisions = s.branches[:0], decisionSet{}
	var end Position
	for i, r := range s.roots {
		g := &p.groups[r.group]
		// Only functions that overlap can share places, so the indexes start afresh between them, and stay small.
		if i == 0 || r.Start > end {
			s.regionIndex.reset(len(f.Regions), len(g.Shape.Regions))
			s.branchIndex.reset(len(s.branches), len(g.Shape.Regions)/4)
		}
		end = max(end, r.End)
		for part := r.part; part != None; part = g.Shape.Parts[part].Next {
			s.addPart(f, g, g.Shape.In(part), uint32(i))
		}
	}
	s.addOutcomes(f)
	f.Decisions = s.decisions.finish()
}

func (s *placeSet) findRoots(p *Program, uses []use) {
	s.roots = s.roots[:0]
	for _, u := range uses {
		if shape := p.groups[u.group].Shape; shape.Parts[u.part].Parent == None {
			s.roots = bulk.Append(s.roots, root{shape.Around(u.part), u})
		}
	}
	s.rootSorter.Sort(s.roots, func(r *root) uint32 { return r.Start.Line() }, func(a, b root) int { return cmp.Compare(a.Start, b.Start) })
}

func (s *placeSet) addPart(f *File, g *group, regions []Region, use uint32) {
	for i := range regions {
		switch r := &regions[i]; r.Kind {
		case Code:
			s.addRegion(f, g, r, use)
		case Branch, MCDCCondition:
			s.addBranch(g, r, use)
		case MCDCDecision:
			decision := &g.Shape.Decisions[r.Target]
			s.decisions.add(g.Definition, decision, decision.Executed(g.bitmap))
		}
	}
}

func (s *placeSet) addRegion(f *File, g *group, r *Region, use uint32) {
	at, _, isNew := s.regionIndex.find(g.Shape, r, use)
	if isNew {
		f.Regions = bulk.Append(f.Regions, CodeRegion{Place: g.Shape.PlaceOf(r)})
	}
	f.Regions[at].Count = profile.Add(f.Regions[at].Count, g.count(r.Count))
}

func (s *placeSet) addBranch(g *group, r *Region, use uint32) {
	at, key, isNew := s.branchIndex.find(g.Shape, r, use)
	if isNew {
		s.branches = bulk.Append(s.branches, placedBranch{Place: g.Shape.PlaceOf(r), inner: r.Span, key: key})
	}
	b := &s.branches[at]
	for side, slot := range [2]Slot{SideTrue: r.Count, SideFalse: r.False} {
		b.counts[side] = profile.Add(b.counts[side], g.count(slot))
		b.live[side] = b.live[side] || slot != 0
	}
}

func (s *placeSet) addOutcomes(f *File) {
	s.order, f.Outcomes = bulk.Grow(s.order[:0], len(s.branches)), bulk.Grow(f.Outcomes, 2*len(s.branches))
	for i := range s.branches {
		s.order = append(s.order, &s.branches[i])
	}
	s.sorter.Sort(s.order, func(b **placedBranch) uint32 { return (*b).Start.Line() }, func(a, b *placedBranch) int {
		return cmp.Or(a.Span.Compare(b.Span), a.inner.Compare(b.inner), cmp.Compare(a.key, b.key))
	})
	for i, b := range s.order {
		for side, live := range b.live {
			if live {
				f.Outcomes = append(f.Outcomes, Outcome{b.Place, uint32(i), Side(side), b.counts[side]})
			}
		}
	}
}
