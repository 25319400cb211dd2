package sample

import "github.com/profcov/profcov/internal/bulk"

// A store is where new lists come from. The zero value allocates them one by one.
type store struct {
	lines   *pool[Line]
	targets *pool[Target]
	callees *pool[Inlined]
}

// newStore returns a store that cuts many lists from few allocations. Those of a scratch store last until its reset.
func newStore(isScratch bool) store {
	return store{
		lines:   &pool[Line]{isScratch: isScratch},
		targets: &pool[Target]{isScratch: isScratch},
		callees: &pool[Inlined]{isScratch: isScratch},
	}
}

func (s store) reset() { s.lines.used, s.targets.used, s.callees.used = 0, 0, 0 }

// A pool hands out lists of one type.
type pool[T any] struct {
	slab bulk.Slab[T]

	// A scratch pool cuts its lists from buffer[used:], and not from the slab.
	isScratch bool
	buffer    []T
	used      int
}

// take returns an empty list with room for n items. The pool may be nil.
func (p *pool[T]) take(n int) []T {
	switch {
	case p == nil:
		return make([]T, 0, n)
	case !p.isScratch:
		return p.slab.Make(n)[:0]
	case p.used+n > len(p.buffer):
		p.buffer, p.used = make([]T, 2*(len(p.buffer)+n)), 0
	}
	p.used += n
	return p.buffer[p.used-n : p.used-n : p.used]
}
