// Package bulk keeps the cost of large slices down. Fresh memory is the dearest thing in a short run.
package bulk

import "unsafe"

// Grow makes room for n more items. Room that stays unused is never paged in, so it takes far more than append, and copies less.
func Grow[T any](items []T, n int) []T {
	if n <= cap(items)-len(items) {
		return items
	}
	return grow(items, n)
}

func grow[T any](items []T, n int) []T {
	const mostSpareBytes = 4 << 20
	needed := len(items) + n
	return append(make([]T, 0, needed+max(len(items), min(7*needed, mostSpareBytes/int(unsafe.Sizeof(items[0]))))), items...)
}

// Zeros is make for items that will be read before they are written. Such a page would fault twice, and stop the other threads.
func Zeros[T any](n int) []T {
	items := make([]T, n)
	clear(items)
	return items
}

// Append adds an item by Grow's rule.
func Append[T any](items []T, item T) []T { return append(Grow(items, 1), item) }

// Slab cuts many small slices from few large ones. The zero value is ready.
type Slab[T any] struct {
	free []T
	used int
}

// Make returns n zero items, and never nil.
func (s *Slab[T]) Make(n int) []T {
	const largest = 4096
	if n == 0 || n > largest/8 {
		return Zeros[T](n)
	}
	if s.used += n; n > len(s.free) {
		s.free = Zeros[T](min(s.used, largest))
	}
	items := s.free[:n:n]
	s.free = s.free[n:]
	return items
}

// Clone returns a copy of items.
func (s *Slab[T]) Clone(items []T) []T { return append(s.Make(len(items))[:0], items...) }
