package gcov

import (
	"cmp"
	"slices"
)

// solve gives the arcs of the spanning tree, and the blocks, their counts. As much flows into a block as
// out of it, so a block with one unknown arc settles it. The exit flows back into the entry.
func (f *Function) solve(likeLLVM bool) {
	f.linkArcs()
	if !likeLLVM {
		f.sortArcsByTarget()
	}
	arcs := append(f.Arcs, Arc{From: f.Exit, To: entryBlock, flags: onTree})
	balances := balancesOf(arcs, len(f.Blocks))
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
	f.Arcs = arcs[:len(f.Arcs)]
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

func balancesOf(arcs []Arc, blocks int) []balance {
	balances := make([]balance, blocks)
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
	return balances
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

// linkArcs lists the arcs into and out of each block, in the order of the file. All lists share one allocation.
func (f *Function) linkArcs() {
	blocks := len(f.Blocks)
	storage := make([]int32, 2*blocks+2*len(f.Arcs))
	ins, outs, free := storage[:blocks], storage[blocks:2*blocks], storage[2*blocks:]
	for _, arc := range f.Arcs {
		ins[arc.To]++
		outs[arc.From]++
	}
	reserve := func(size int32) []int32 {
		list := free[:0:size]
		free = free[size:]
		return list
	}
	for i := range f.Blocks {
		f.Blocks[i].In = reserve(ins[i])
		f.Blocks[i].Out = reserve(outs[i])
	}
	for i, arc := range f.Arcs {
		f.Blocks[arc.To].In = append(f.Blocks[arc.To].In, int32(i))
		f.Blocks[arc.From].Out = append(f.Blocks[arc.From].Out, int32(i))
	}
}

// sortArcsByTarget puts the ways out of each block in the order in which GCC's gcov numbers branches.
func (f *Function) sortArcsByTarget() {
	for i := range f.Blocks {
		slices.SortStableFunc(f.Blocks[i].Out, func(a, b int32) int { return cmp.Compare(f.Arcs[a].To, f.Arcs[b].To) })
	}
}

// Branches returns the ways out of a block, other than not returning from a call. With only one, there are none.
func (f *Function) Branches(block int32) (arcs []*Arc) {
	out := f.Blocks[block].Out
	if len(out) < 2 {
		return nil
	}
	for _, index := range out {
		if arc := &f.Arcs[index]; !arc.IsCall() {
			arcs = append(arcs, arc)
		}
	}
	if len(arcs) < 2 {
		return nil
	}
	return arcs
}
