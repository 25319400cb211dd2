package cover

import (
	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/hashtab"
)

// RegionSum adds up equal regions as they come. The macros of a header come once for each use, which is too many to sort.
type RegionSum struct {
	Regions []Counted
	index   hashtab.Index
	add     func(a, b uint64) uint64
}

// Reset starts again, with a way to add counts.
func (s *RegionSum) Reset(add func(a, b uint64) uint64) {
	s.index.Reset(0)
	s.Regions, s.add = s.Regions[:0], add
}

// AddRare includes a region that seldom has an equal, and leaves that case to Flatten.
func (s *RegionSum) AddRare(r Counted) { s.Regions = bulk.Append(s.Regions, r) }

// Add includes a region.
func (s *RegionSum) Add(r Counted) {
	if at, isNew := s.index.Intern(r.Key(uint64(r.Kind)), len(s.Regions)); isNew {
		s.Regions = bulk.Append(s.Regions, r)
	} else {
		s.Regions[at].Count = s.add(s.Regions[at].Count, r.Count)
	}
}
