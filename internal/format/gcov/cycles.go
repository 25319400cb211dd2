package gcov

import (
	"cmp"
	"slices"
)

// lineCounter finds how often control came to a set of blocks from outside, or went round within it.
type lineCounter struct {
	f *Function
	// state is by block, and left by arc: the flow that no cycle has taken yet.
	state []visit
	left  []int64
	path  []int32
}

type visit uint8

const (
	outside visit = iota
	unvisited
	onPath
	exhausted
)

func (c *lineCounter) count(f *Function, blocks []int32) (total int64) {
	c.f, c.state, c.left = f, slices.Grow(c.state[:0], len(f.Blocks))[:len(f.Blocks)], slices.Grow(c.left[:0], len(f.Arcs))[:len(f.Arcs)]
	for _, block := range blocks {
		c.state[block] = unvisited
	}
	for _, block := range blocks {
		if block == 0 {
			total += f.Blocks[0].Count
		}
		for _, in := range f.Blocks[block].In {
			if c.left[in] = f.Arcs[in].Count; c.state[f.Arcs[in].From] == outside {
				total += f.Arcs[in].Count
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

// takeCycle follows flow from a block. If that comes round, it removes as much as the cycle carries.
// Blocks from which none does are exhausted for good.
func (c *lineCounter) takeCycle(block int32) int64 {
	f := c.f
	for c.path, c.state[block] = c.path[:0], onPath; ; {
		out := f.Blocks[block].Out
		at := slices.IndexFunc(out, func(arc int32) bool {
			next := c.state[f.Arcs[arc].To]
			return (next == unvisited || next == onPath) && c.left[arc] > 0
		})
		if at < 0 {
			if c.state[block] = exhausted; len(c.path) == 0 {
				return 0
			}
			block, c.path = f.Arcs[c.path[len(c.path)-1]].From, c.path[:len(c.path)-1]
			continue
		}
		if block, c.path = f.Arcs[out[at]].To, append(c.path, out[at]); c.state[block] == onPath {
			break
		}
		c.state[block] = onPath
	}
	cycle := c.path[slices.IndexFunc(c.path, func(arc int32) bool { return f.Arcs[arc].From == block }):]
	least := c.left[slices.MinFunc(cycle, func(a, b int32) int { return cmp.Compare(c.left[a], c.left[b]) })]
	for _, arc := range cycle {
		c.left[arc] -= least
	}
	for _, arc := range c.path {
		c.state[f.Arcs[arc].From] = unvisited
	}
	return least
}
