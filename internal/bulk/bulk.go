// Package bulk keeps the cost of large slices down. Fresh memory is the dearest thing in a short run.
package bulk

// Grow makes room for n more items. It at least doubles, where append adds a quarter and so leaves five times the garbage.
func Grow[T any](items []T, n int) []T {
	if n <= cap(items)-len(items) {
		return items
	}
	return append(make([]T, 0, max(len(items)+n, 2*cap(items))), items...)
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
		return make([]T, n)
	}
	if s.used += n; n > len(s.free) {
		s.free = make([]T, min(s.used, largest))
	}
	items := s.free[:n:n]
	s.free = s.free[n:]
	return items
}

// Clone returns a copy of items.
func (s *Slab[T]) Clone(items []T) []T { return append(s.Make(len(items))[:0], items...) }
