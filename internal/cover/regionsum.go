package cover

import (
	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/hashtab"
)

// RegionSum gathers regions for a Flattener, adding up equal ones as they come. The macros of a header
// come once for each use, which is too many to sort. It belongs to one goroutine. Call Reset first.
type RegionSum struct {
	// Regions is in the order of arrival. It lasts until the next Reset.
	Regions []Counted
	index   hashtab.Index
	add     func(a, b uint64) uint64
}

// Reset starts again, with a way to add counts.
func (s *RegionSum) Reset(add func(a, b uint64) uint64) {
	s.index.Reset(0)
	s.Regions = s.Regions[:0]
	s.add = add
}

// AddRare includes a region that seldom has an equal, and leaves that case to Flatten.
func (s *RegionSum) AddRare(r Counted) { s.Regions = bulk.Append(s.Regions, r) }

// Add includes a region, or adds its count to one that Add was given with the same span and kind.
func (s *RegionSum) Add(r Counted) {
	at, isNew := s.index.Intern(r.Key(uint64(r.Kind)), len(s.Regions))
	if isNew {
		s.Regions = bulk.Append(s.Regions, r)
		return
	}
	s.Regions[at].Count = s.add(s.Regions[at].Count, r.Count)
}
