package bulk

import (
	"math/bits"
	"slices"
)

// Sorter deals items into buckets by a key, so that few comparisons are left. It belongs to one goroutine
// and reuses its storage. The zero value is ready.
//
// The gain is small: with slices.SortFunc in its place, "report --lcov" takes 1 to 6% more CPU time
// on the C++ and Rust workloads of docs/performance.md.
type Sorter[T any] struct {
	unsorted []T
	keys     []uint32
	// next has, for each bucket, the place of its next item. After dealing, that is where the bucket ends.
	next []uint32
}

// Sort orders items by compare. An item with a lower key must compare as lower. Keys should be spread
// evenly, as line numbers and hashes are. The sort is not stable.
func (s *Sorter[T]) Sort(items []T, key func(*T) uint32, compare func(a, b T) int) {
	const fewestToDeal = 24
	if len(items) < fewestToDeal {
		slices.SortFunc(items, compare)
		return
	}
	if slices.IsSortedFunc(items, compare) {
		return
	}
	s.deal(items, key)
	var start uint32
	for _, end := range s.next {
		if end > start+1 {
			slices.SortFunc(items[start:end], compare)
		}
		start = end
	}
}

// deal moves the items into buckets of neighbouring keys. There are at most four buckets for each item.
func (s *Sorter[T]) deal(items []T, key func(*T) uint32) {
	s.keys = Grow(s.keys[:0], len(items))
	for i := range items {
		s.keys = append(s.keys, key(&items[i]))
	}
	least := slices.Min(s.keys)
	width := slices.Max(s.keys) - least
	shift := max(0, bits.Len32(width)-bits.Len(uint(len(items)))-1)
	bucketOf := func(key uint32) uint32 { return (key - least) >> shift }
	buckets := width>>shift + 1

	// A bucket starts after the items of all those before it.
	s.next = append(s.next[:0], make([]uint32, buckets+1)...)
	for _, key := range s.keys {
		s.next[bucketOf(key)+1]++
	}
	for i := 1; i < len(s.next); i++ {
		s.next[i] += s.next[i-1]
	}

	s.unsorted = append(Grow(s.unsorted[:0], len(items)), items...)
	for i, key := range s.keys {
		next := &s.next[bucketOf(key)]
		items[*next] = s.unsorted[i]
		*next++
	}
}
