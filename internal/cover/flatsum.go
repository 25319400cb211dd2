package cover

import (
	"slices"

	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/profile"
)

// FlatSum gathers the flats of one source file. Those that differ only in their counts, as the shards of one
// build do, become one as they come. So it grows with the builds, and not with the runs. The zero value is empty.
type FlatSum struct {
	// Flats gives a program the same coverage as all that were added would.
	Flats []Flat

	// index finds a flat by its layout, and isOwn marks those whose storage is no longer the caller's.
	index hashtab.Index
	isOwn []bool
}

// Add includes a flat. It may keep its storage, but does not change it.
func (s *FlatSum) Add(flat Flat) {
	at, isNew := s.index.Intern(flat.layout(), len(s.Flats))
	if isNew || !s.Flats[at].hasSizesOf(&flat) {
		s.Flats = append(s.Flats, flat)
		s.isOwn = append(s.isOwn, false)
		return
	}
	if !s.isOwn[at] {
		s.Flats[at] = s.Flats[at].clone()
		s.isOwn[at] = true
	}
	s.Flats[at].addCounts(&flat)
}

// layout is a hash of all but the counts.
func (flat *Flat) layout() (hash uint64) {
	mix := func(high, low uint32) { hash = hashtab.Mix(hash, uint64(high)<<32|uint64(low)) }
	mix(uint32(len(flat.Lines)), bit(flat.StartsAtBodies))
	for _, line := range flat.Lines {
		mix(line.Number, bit(line.NeedsException))
	}
	for _, function := range flat.Functions {
		hash = hashtab.Mix(hashtab.Mix(function.Key(hash), function.NameHash), function.Family)
	}
	for _, set := range flat.Branches {
		mix(set.Line, uint32(set.Origin))
		mix(set.Twin, uint32(len(set.Outcomes)))
		for _, o := range set.Outcomes {
			mix(o.Branch, uint32(o.Side)<<2|uint32(o.Exception))
		}
	}
	for _, c := range flat.Conditions {
		mix(c.Line, uint32(c.Origin))
		mix(c.Terms, c.Twin)
		mix(c.Term, 0)
	}
	return hash
}

func bit(flag bool) uint32 {
	if flag {
		return 1
	}
	return 0
}

// hasSizesOf keeps a collision of layouts from reading past a list.
func (flat *Flat) hasSizesOf(other *Flat) bool {
	sameSize := func(a, b BranchSet) bool { return len(a.Outcomes) == len(b.Outcomes) }
	return len(flat.Lines) == len(other.Lines) && len(flat.Functions) == len(other.Functions) &&
		len(flat.Conditions) == len(other.Conditions) && slices.EqualFunc(flat.Branches, other.Branches, sameSize)
}

func (flat *Flat) clone() Flat {
	copied := *flat
	copied.Lines = slices.Clone(flat.Lines)
	copied.Functions = slices.Clone(flat.Functions)
	copied.Conditions = slices.Clone(flat.Conditions)
	copied.Branches = slices.Clone(flat.Branches)
	for i := range copied.Branches {
		copied.Branches[i].Outcomes = slices.Clone(flat.Branches[i].Outcomes)
	}
	return copied
}

// WithoutCounts returns a copy in which nothing ran.
func (flat *Flat) WithoutCounts() Flat {
	blank := flat.clone()
	for i := range blank.Lines {
		blank.Lines[i].Count = 0
	}
	for i := range blank.Functions {
		blank.Functions[i].Count = 0
	}
	for _, set := range blank.Branches {
		for side := range set.Outcomes {
			set.Outcomes[side].Count = 0
		}
	}
	for i := range blank.Conditions {
		blank.Conditions[i].Decided = [2]bool{}
	}
	return blank
}

// addCounts takes a flat of the same layout.
func (flat *Flat) addCounts(other *Flat) {
	for i, line := range other.Lines {
		flat.Lines[i].Count = profile.Add(flat.Lines[i].Count, line.Count)
	}
	for i, function := range other.Functions {
		flat.Functions[i].Count = profile.Add(flat.Functions[i].Count, function.Count)
	}
	for i, set := range other.Branches {
		sums := flat.Branches[i].Outcomes
		for side, outcome := range set.Outcomes {
			sums[side].Count = profile.Add(sums[side].Count, outcome.Count)
		}
	}
	for i, condition := range other.Conditions {
		for value, decided := range condition.Decided {
			flat.Conditions[i].Decided[value] = flat.Conditions[i].Decided[value] || decided
		}
	}
}
