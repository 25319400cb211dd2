package gcov

import (
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/bulk"
)

// solver completes one function after another, and reuses its storage.
type solver struct {
	arcs     []Arc
	balances []balance
	links    bulk.Slab[int32]
}

// solve gives the arcs of the spanning tree, and the blocks, their counts. As much flows into a block as
// out of it, so a block with one unknown arc settles it. The exit flows back into the entry.
func (s *solver) solve(f *Function, likeLLVM bool) {
	s.linkArcs(f)
	f.markThrows()
	if !likeLLVM {
		f.sortArcsByTarget()
	}
	s.arcs = append(s.arcs[:0], f.Arcs...)
	s.arcs = append(s.arcs, Arc{From: f.Exit, To: entryBlock, flags: onTree})
	s.balances = zeros(s.balances, len(f.Blocks))
	arcs, balances := s.arcs, s.balances
	addToBalances(balances, arcs)
	for start := range slices.Backward(balances) {
		// Settling an arc may leave the block at its other end with one unknown arc in turn.
		block := int32(start)
		for block != entryBlock && balances[block].unknown == 1 {
			block = settle(block, balances, arcs, likeLLVM)
		}
	}
	for _, arc := range arcs {
		f.Blocks[arc.From].Count += arc.Count
	}
	copy(f.Arcs, arcs)
}

// balance is what is known so far of the flow through a block.
type balance struct {
	// surplus is what the known arcs bring in, less what they take out.
	surplus int64
	// unknown is the number of the other arcs, and indexes the XOR of their indexes: with one left, its index.
	unknown, indexes int32
}

func (b *balance) addUnknown(arc int32) {
	b.unknown++
	b.indexes ^= arc
}

func (b *balance) removeUnknown(arc int32) {
	b.unknown--
	b.indexes ^= arc
}

func addToBalances(balances []balance, arcs []Arc) {
	for i, arc := range arcs {
		from, to := &balances[arc.From], &balances[arc.To]
		if arc.flags&onTree == 0 {
			from.surplus -= arc.Count
			to.surplus += arc.Count
		} else if from != to {
			from.addUnknown(int32(i))
			to.addUnknown(int32(i))
		}
	}
}

// settle counts the one unknown arc of a block, and returns the block at its other end.
// Inconsistent counters make the count negative, of which LLVM takes the magnitude.
func settle(block int32, balances []balance, arcs []Arc, likeLLVM bool) (other int32) {
	index := balances[block].indexes
	arc := &arcs[index]
	if arc.To == block {
		arc.Count = -balances[block].surplus
		other = arc.From
	} else {
		arc.Count = balances[block].surplus
		other = arc.To
	}
	if likeLLVM {
		arc.Count = max(arc.Count, -arc.Count)
	}
	balances[arc.From].surplus -= arc.Count
	balances[arc.To].surplus += arc.Count
	balances[block].removeUnknown(index)
	balances[other].removeUnknown(index)
	return other
}

// linkArcs fills the function's links, in the order of the file.
func (s *solver) linkArcs(f *Function) {
	// Each end first counts its list, then is its start, and moves to its end as the list is filled.
	for i := range f.Arcs {
		f.Blocks[f.Arcs[i].To].inEnd++
		f.Blocks[f.Arcs[i].From].outEnd++
	}
	var start int32
	for i := range f.Blocks {
		b := &f.Blocks[i]
		ins, outs := b.inEnd, b.outEnd
		b.inEnd = start
		b.outEnd = start + ins
		start += ins + outs
	}
	f.links = s.links.Make(int(start))
	for i := range f.Arcs {
		to := &f.Blocks[f.Arcs[i].To]
		f.links[to.inEnd] = int32(i)
		to.inEnd++
		from := &f.Blocks[f.Arcs[i].From]
		f.links[from.outEnd] = int32(i)
		from.outEnd++
	}
}

// sortArcsByTarget puts the ways out of each block in the order in which GCC's gcov numbers branches.
func (f *Function) sortArcsByTarget() {
	for block := range int32(len(f.Blocks)) {
		if out := f.Out(block); len(out) > 1 {
			slices.SortStableFunc(out, func(a, b int32) int { return cmp.Compare(f.Arcs[a].To, f.Arcs[b].To) })
		}
	}
}

// zeros returns n zero items, in the storage of old if that is large enough.
func zeros[T any](old []T, n int) []T {
	items := slices.Grow(old[:0], n)[:n]
	clear(items)
	return items
}
