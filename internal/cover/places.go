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
	roots      []rootPart
	rootSorter bulk.Sorter[rootPart]
	// isAlone is set while a root is added that overlaps no other. Each of its regions is a new place.
	isAlone bool

	// regionIndex numbers the file's Regions, and branchIndex numbers branches.
	regionIndex, branchIndex placeIndex
	branches                 []placedBranch
	sortedBranches           []*placedBranch
	branchSorter             bulk.Sorter[*placedBranch]
	decisions                decisionSet
	switches                 switchFinder
}

// rootPart is a function's own text in the file, with a span around all its regions.
type rootPart struct {
	Span
	groupPart
}

// placedBranch is the sum of the branches at one place.
type placedBranch struct {
	Place
	// inner is its own span, and key its identity. They order the branches at one use of a macro.
	inner Span
	key   uint64
	// file is the one that has inner.
	file uint32
	// Side indexes counts and live. A side is live if some instantiation has not folded it away.
	counts [2]uint64
	live   [2]bool
	// switchLine is as in Outcome.
	switchLine uint32
}

// placeIndex numbers places as they come, from first.
type placeIndex struct {
	index  hashtab.Index
	first  int
	claims []placeClaim
}

// placeClaim says which root last had a region at a place, and how many more it has had with the same span.
type placeClaim struct{ root, repeats uint32 }

// reset forgets all places, and makes room for some more.
func (x *placeIndex) reset(first, expected int) {
	x.index.Reset(expected)
	x.first = first
	x.claims = x.claims[:0]
}

// find returns the number and the key of a region's place. Regions of different roots share a place if they
// have one span. Those of one root do not: its second with a span shares with the second of other roots.
func (x *placeIndex) find(shape *Shape, r *Region, root uint32) (at int, key uint64, isNew bool) {
	key = r.Key(shape.Parts[r.Part].Chain)
	at, isNew = x.index.Intern(key, len(x.claims))
	if !isNew {
		claim := &x.claims[at]
		if claim.root == root {
			claim.repeats++
			key = hashtab.Mix(key, uint64(claim.repeats))
			at, isNew = x.index.Intern(key, len(x.claims))
		} else {
			*claim = placeClaim{root: root}
		}
	}
	if isNew {
		x.claims = bulk.Append(x.claims, placeClaim{root: root})
	}
	return x.first + at, key, isNew
}

// PlaceOf returns where a region is shown: at its own span, or at the outermost macro that holds it.
func (s *Shape) PlaceOf(r *Region) Place {
	if site := s.Parts[r.Part].Site; site != None {
		return Place{Span: s.Regions()[site].Span, InMacro: true, Expansion: uint32(s.Parts[r.Part].Chain)}
	}
	return Place{Span: r.Span}
}

// collect fills the Regions, Outcomes and Decisions of a file from the functions that start in it.
func (s *placeSet) collect(parts []groupPart, f *File) {
	const regionsPerBranch = 4
	s.findRoots(parts)
	s.branches = s.branches[:0]
	s.decisions = decisionSet{}
	var end Position
	for i, root := range s.roots {
		g := root.group
		// Only functions that overlap can share places, so the indexes start afresh between them, and stay small.
		if i == 0 || root.Start > end {
			s.isAlone = i+1 == len(s.roots) || s.roots[i+1].Start > root.End
			if !s.isAlone {
				s.regionIndex.reset(len(f.Regions), len(g.Shape.Regions()))
			}
			s.branchIndex.reset(len(s.branches), len(g.Shape.Regions())/regionsPerBranch)
		}
		end = max(end, root.End)
		for part := root.part; part != None; part = g.Shape.Parts[part].Next {
			s.addPart(f, g, g.Shape.In(part), uint32(i))
		}
	}
	s.addOutcomes(f)
	f.Decisions = s.decisions.finish()
}

// findRoots sets s.roots, in the order of their starts.
func (s *placeSet) findRoots(parts []groupPart) {
	s.roots = s.roots[:0]
	for _, part := range parts {
		shape := part.group.Shape
		if shape.Parts[part.part].Parent == None {
			s.roots = bulk.Append(s.roots, rootPart{Span: shape.Around(part.part), groupPart: part})
		}
	}
	line := func(r *rootPart) uint32 { return r.Start.Line() }
	s.rootSorter.Sort(s.roots, line, func(a, b rootPart) int { return cmp.Compare(a.Start, b.Start) })
}

func (s *placeSet) addPart(f *File, g *group, regions []Region, root uint32) {
	s.switches.bodies = s.switches.bodies[:0]
	for i := range regions {
		r := &regions[i]
		switch r.Kind {
		case Gap:
			s.switches.enter(r)
		case Code:
			s.addRegion(f, g, r, root)
		case Branch, MCDCCondition:
			s.addBranch(g, r, root, s.switches.lineOf(regions, i))
		case MCDCDecision:
			s.decisions.add(g.Definition, &g.Shape.Decisions[r.Target], g.bitmap)
		}
	}
}

func (s *placeSet) addRegion(f *File, g *group, r *Region, root uint32) {
	at, isNew := len(f.Regions), true
	if !s.isAlone {
		at, _, isNew = s.regionIndex.find(g.Shape, r, root)
	}
	if isNew {
		bulk.Extend(&f.Regions).Place = g.Shape.PlaceOf(r)
	}
	f.Regions[at].Count = profile.Add(f.Regions[at].Count, g.count(r.Count))
}

func (s *placeSet) addBranch(g *group, r *Region, root, switchLine uint32) {
	at, key, isNew := s.branchIndex.find(g.Shape, r, root)
	if isNew {
		b := bulk.Extend(&s.branches)
		b.Place = g.Shape.PlaceOf(r)
		b.inner = r.Span
		b.key = key
		b.file = g.Files[r.Part]
	}
	b := &s.branches[at]
	if !b.InMacro {
		b.switchLine = max(b.switchLine, switchLine)
	}
	for side, slot := range [2]Slot{SideTrue: r.Count, SideFalse: r.False} {
		b.counts[side] = profile.Add(b.counts[side], g.count(slot))
		b.live[side] = b.live[side] || slot != 0
	}
}

// addOutcomes gives the file the live sides of all branches, in source order.
func (s *placeSet) addOutcomes(f *File) {
	s.sortedBranches = bulk.Grow(s.sortedBranches[:0], len(s.branches))
	for i := range s.branches {
		s.sortedBranches = append(s.sortedBranches, &s.branches[i])
	}
	line := func(b **placedBranch) uint32 { return (*b).Start.Line() }
	s.branchSorter.Sort(s.sortedBranches, line, func(a, b *placedBranch) int {
		if a.Span != b.Span {
			return a.Span.Compare(b.Span)
		}
		return cmp.Or(a.inner.Compare(b.inner), cmp.Compare(a.key, b.key))
	})

	f.Outcomes = bulk.Grow(f.Outcomes, 2*len(s.branches))
	for i, b := range s.sortedBranches {
		for side, live := range b.live {
			if live {
				b.describe(bulk.Extend(&f.Outcomes), uint32(i), Side(side))
			}
		}
	}
}

// describe fills in the outcome of one side. The number is that of the branch in its file.
func (b *placedBranch) describe(outcome *Outcome, number uint32, side Side) {
	outcome.Place = b.Place
	outcome.Branch = number
	outcome.Side = side
	outcome.Count = b.counts[side]
	outcome.SwitchLine = b.switchLine
	if b.InMacro {
		outcome.MacroFile = b.file
		outcome.MacroText = b.inner
	}
}
