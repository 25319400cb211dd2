package gcov

import (
	"math"
	"slices"

	"github.com/profcov/profcov/internal/cover"
)

// throws reports an arc that only an exception takes: one that leaves a call, and is not its return.
func (f *Function) throws(arc *Arc) bool {
	if arc.IsCall() || arc.FallsThrough() || arc.From == entryBlock {
		return false
	}
	return slices.ContainsFunc(f.Blocks[arc.From].Out, func(index int32) bool { return f.Arcs[index].IsCall() })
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

// findExceptionDepths returns nil for a function that nothing throws in.
func (f *Function) findExceptionDepths() exceptionDepths {
	if !slices.ContainsFunc(f.Arcs, func(arc Arc) bool { return f.throws(&arc) }) {
		return nil
	}
	const unvisited = math.MaxInt32
	depths := slices.Repeat(exceptionDepths{unvisited}, len(f.Blocks))
	// pending are reached at this depth, and caught at the next.
	pending := []int32{entryBlock}
	for depth := int32(0); len(pending) > 0; depth++ {
		var caught []int32
		for len(pending) > 0 {
			block := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			if depths[block] != unvisited {
				continue
			}
			depths[block] = depth
			for _, index := range f.Blocks[block].Out {
				if arc := &f.Arcs[index]; f.throws(arc) {
					caught = append(caught, arc.To)
				} else {
					pending = append(pending, arc.To)
				}
			}
		}
		pending = caught
	}
	return depths
}

// roleOf says what one of the arcs of a branch has to do with exceptions.
func (e End) roleOf(arc *Arc, branch []*Arc) cover.ExceptionRole {
	switch {
	case e.Function.throws(arc):
		return cover.Throws
	case slices.ContainsFunc(branch, e.Function.throws):
		return cover.Returns
	case e.unwinds:
		return cover.Unwinds
	}
	return cover.NoException
}
