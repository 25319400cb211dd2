// Package bulk keeps the cost of large slices down. In a short run, the page faults of fresh memory
// cost more than the work that is done in it.
package bulk

import "unsafe"

// Grow makes room for n more items, as slices.Grow does. Room that stays unused is never paged in,
// so it takes far more than append would, and copies less often.
func Grow[T any](items []T, n int) []T {
	if n <= cap(items)-len(items) {
		return items
	}
	return grow(items, n)
}

// grow is apart from Grow so that the common case inlines.
func grow[T any](items []T, n int) []T {
	const (
		spareFactor    = 7
		mostSpareBytes = 4 << 20
	)
	needed := len(items) + n
	spare := min(spareFactor*needed, mostSpareBytes/int(unsafe.Sizeof(items[0])))
	// However large the slice is, it at least doubles.
	spare = max(spare, len(items))
	return append(make([]T, 0, needed+spare), items...)
}

// Zeros is make for items that will be read before they are written. A fresh page that is read first
// faults twice, so Zeros writes to it first.
//
// Without this, "report --lcov" has a tenth more page faults and takes 5 to 8% more CPU time
// on the C++ and Rust workloads of docs/performance.md.
func Zeros[T any](n int) []T {
	items := make([]T, n)
	clear(items)
	return items
}

// Append adds an item by Grow's rule.
func Append[T any](items []T, item T) []T { return append(Grow(items, 1), item) }

// Extend adds a zero item by Grow's rule, and returns it to be filled in. Go builds a struct of many fields on
// the stack, and the processor stalls when it copies what has just been written in smaller pieces.
func Extend[T any](items *[]T) *T {
	at := len(*items)
	if at == cap(*items) {
		*items = grow(*items, 1)
	}
	*items = (*items)[:at+1]
	added := (*items)[at:]
	added[0] = *new(T)
	return &added[0]
}

// Slab cuts many small slices from few large ones. They belong to the caller, and are never reused.
// A Slab is for one goroutine at a time. The zero value is ready.
type Slab[T any] struct {
	free []T
	// used counts the items cut so far. A new chunk is that large, so a slab that is little used stays small.
	used int
}

// Make returns n zero items, and never nil. They have no spare room, so appending cannot reach a neighbour.
func (s *Slab[T]) Make(n int) []T {
	const (
		largestChunk = 4096
		largestCut   = largestChunk / 8
	)
	if n == 0 || n > largestCut {
		return Zeros[T](n)
	}
	s.used += n
	if n > len(s.free) {
		s.free = Zeros[T](min(s.used, largestChunk))
	}
	items := s.free[:n:n]
	s.free = s.free[n:]
	return items
}

// Clone returns a copy of items.
func (s *Slab[T]) Clone(items []T) []T {
	clone := s.Make(len(items))
	copy(clone, items)
	return clone
}

// Arena cuts many small slices from memory that is used again after Reset.
// It is for one goroutine at a time. The zero value is ready.
type Arena[T any] struct {
	chunk []T
	// used counts the items that have been cut from chunk.
	used int
}

// Make returns n zero items, which last until Reset. They have no spare room.
func (a *Arena[T]) Make(n int) []T {
	if n > len(a.chunk)-a.used {
		a.chunk = make([]T, max(n, 2*len(a.chunk)))
		a.used = 0
	}
	items := a.chunk[a.used:][:n:n]
	a.used += n
	clear(items)
	return items
}

// New returns one zero item, which lasts until Reset.
func (a *Arena[T]) New() *T { return &a.Make(1)[0] }

// Reset ends all that was made.
func (a *Arena[T]) Reset() { a.used = 0 }
