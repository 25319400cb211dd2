package bulk

import (
	"math/bits"
	"slices"
)

// Sorter deals items into buckets by a key, so that few comparisons are left. The zero value is ready, and reuses its storage.
type Sorter[T any] struct {
	dealt []T
	keys  []uint32
	ends  []uint32
}

// Sort orders items by compare. Their keys must never fall in that order, and should be spread evenly, as lines and hashes are.
func (s *Sorter[T]) Sort(items []T, key func(*T) uint32, compare func(a, b T) int) {
	const tooFew = 24
	if len(items) < tooFew {
		slices.SortFunc(items, compare)
		return
	}
	s.keys = Grow(s.keys[:0], len(items))
	for i := range items {
		s.keys = append(s.keys, key(&items[i]))
	}
	least := slices.Min(s.keys)
	width := slices.Max(s.keys) - least
	shift := max(0, bits.Len32(width)-bits.Len(uint(len(items)))-1)
	s.ends = append(s.ends[:0], make([]uint32, width>>shift+2)...)
	for _, k := range s.keys {
		s.ends[(k-least)>>shift+1]++
	}
	for i := 1; i < len(s.ends); i++ {
		s.ends[i] += s.ends[i-1]
	}
	s.dealt = append(Grow(s.dealt[:0], len(items)), items...)
	for i, k := range s.keys {
		end := &s.ends[(k-least)>>shift]
		items[*end] = s.dealt[i]
		*end++
	}
	var start uint32
	for _, end := range s.ends {
		if end > start+1 {
			slices.SortFunc(items[start:end], compare)
		}
		start = end
	}
}
