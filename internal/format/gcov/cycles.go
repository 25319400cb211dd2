package gcov

import "slices"

// lineCounter finds how often a line ran: how often control came to its blocks from outside,
// plus how often it went round among them. One counter serves many lines, to reuse its storage.
type lineCounter struct {
	f *Function
	// state has an entry for each block. Between calls of count, all are outside.
	state []visit
	// left has, for each arc into the line's blocks, the flow that no cycle has taken yet.
	left []int64
	// path is the arcs that the search has followed.
	path []int32
}

// visit is the state of a block in the search for cycles.
type visit uint8

const (
	outside   visit = iota // not on the line
	unvisited              // may be part of a cycle
	onPath                 // on the path that is being followed
	exhausted              // leads to no cycle
)

// count returns the count of the line that consists of the given blocks of a solved function.
func (c *lineCounter) count(f *Function, blocks []int32) int64 {
	c.f = f
	c.state = slices.Grow(c.state[:0], len(f.Blocks))[:len(f.Blocks)]
	c.left = slices.Grow(c.left[:0], len(f.Arcs))[:len(f.Arcs)]
	for _, block := range blocks {
		c.state[block] = unvisited
	}
	var total int64
	for _, block := range blocks {
		if block == entryBlock {
			total += f.Blocks[entryBlock].Count
		}
		for _, in := range f.In(block) {
			arc := &f.Arcs[in]
			c.left[in] = arc.Count
			if c.state[arc.From] == outside {
				total += arc.Count
			}
		}
	}
	for _, block := range blocks {
		for c.state[block] == unvisited {
			total += c.takeCycle(block)
		}
	}
	for _, block := range blocks {
		c.state[block] = outside
	}
	return total
}

// takeCycle removes as much flow as one cycle carries, and returns that amount.
// If no cycle can be reached from start, it returns 0 and leaves that block exhausted.
func (c *lineCounter) takeCycle(start int32) int64 {
	cycle := c.findCycle(start)
	if cycle == nil {
		return 0
	}
	least := c.left[cycle[0]]
	for _, arc := range cycle {
		least = min(least, c.left[arc])
	}
	for _, arc := range cycle {
		c.left[arc] -= least
	}
	for _, arc := range c.path {
		c.state[c.f.Arcs[arc].From] = unvisited
	}
	return least
}

// findCycle follows flow from a block, depth first, and returns the end of the path that has come round, or nil.
// Flow is only ever taken away, so the blocks that it backs out of are exhausted for good.
func (c *lineCounter) findCycle(block int32) []int32 {
	arcs := c.f.Arcs
	c.path = c.path[:0]
	c.state[block] = onPath
	for {
		next, found := c.nextArc(block)
		if !found {
			c.state[block] = exhausted
			if len(c.path) == 0 {
				return nil
			}
			last := len(c.path) - 1
			block = arcs[c.path[last]].From
			c.path = c.path[:last]
			continue
		}
		c.path = append(c.path, next)
		block = arcs[next].To
		if c.state[block] == onPath {
			first := slices.IndexFunc(c.path, func(arc int32) bool { return arcs[arc].From == block })
			return c.path[first:]
		}
		c.state[block] = onPath
	}
}

// nextArc returns the first arc out of a block that has flow left and may be part of a cycle.
func (c *lineCounter) nextArc(block int32) (arc int32, found bool) {
	for _, arc := range c.f.Out(block) {
		state := c.state[c.f.Arcs[arc].To]
		if (state == unvisited || state == onPath) && c.left[arc] > 0 {
			return arc, true
		}
	}
	return 0, false
}
