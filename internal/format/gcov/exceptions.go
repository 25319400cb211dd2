package gcov

import (
	"math"
	"slices"

	"github.com/profcov/profcov/internal/cover"
)

// markThrows finds the arcs that throw, once they are linked.
func (f *Function) markThrows() {
	isCall := func(index int32) bool { return f.Arcs[index].IsCall() }
	for block := int32(entryBlock + 1); int(block) < len(f.Blocks); block++ {
		out := f.Out(block)
		if !slices.ContainsFunc(out, isCall) {
			continue
		}
		for _, index := range out {
			arc := &f.Arcs[index]
			arc.throws = !arc.IsCall() && !arc.FallsThrough()
		}
	}
}

// exceptionDepths has, for each block, the fewest exceptions that lead to it: 0 for ordinary
// code, 1 for a handler or for clean-up, 2 for the clean-up within a handler, and so on.
type exceptionDepths []int32

func (d exceptionDepths) of(block int32) int32 {
	if d == nil {
		return 0
	}
	return d[block]
}

// depthFinder finds the exceptionDepths of one function after another, and reuses its storage.
type depthFinder struct {
	depths exceptionDepths
	// pending are the blocks that are reached at the current depth, and caught those at the next.
	pending, caught []int32
}

// find returns nil for a function that nothing throws in. The result lasts until the next call.
func (d *depthFinder) find(f *Function) exceptionDepths {
	if !slices.ContainsFunc(f.Arcs, func(arc Arc) bool { return arc.throws }) {
		return nil
	}
	const unvisited = math.MaxInt32
	d.depths = d.depths[:0]
	for range f.Blocks {
		d.depths = append(d.depths, unvisited)
	}
	d.pending = append(d.pending, entryBlock)
	for depth := int32(0); len(d.pending) > 0; depth++ {
		for len(d.pending) > 0 {
			block := d.pending[len(d.pending)-1]
			d.pending = d.pending[:len(d.pending)-1]
			if d.depths[block] != unvisited {
				continue
			}
			d.depths[block] = depth
			for _, index := range f.Out(block) {
				if arc := &f.Arcs[index]; arc.throws {
					d.caught = append(d.caught, arc.To)
				} else {
					d.pending = append(d.pending, arc.To)
				}
			}
		}
		d.pending, d.caught = d.caught, d.pending
	}
	return d.depths
}

// roleOf says what one of the arcs of a branch has to do with exceptions, given whether any of them throws.
func (e End) roleOf(arc *Arc, anyThrows bool) cover.ExceptionRole {
	switch {
	case arc.throws:
		return cover.Throws
	case anyThrows:
		return cover.Returns
	case e.unwinds:
		return cover.Unwinds
	}
	return cover.NoException
}
