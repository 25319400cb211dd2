package gcov

import (
	"cmp"
	"slices"
)

// solve gives the arcs of the spanning tree, and the blocks, their counts. As much flows into a block as
// out of it, so a block with one unknown arc settles it. The exit flows back into the entry.
func (f *Function) solve(likeLLVM bool) {
	f.linkArcs(likeLLVM)
	// For each block: what flows in less what flows out, and its unknown arcs, as their number and the XOR of their indexes.
	type balance struct {
		surplus        int64
		unknown, which int32
	}
	arcs := append(f.Arcs, Arc{From: f.Exit, To: 0, flags: onTree})
	balances := make([]balance, len(f.Blocks))
	for i, arc := range arcs {
		from, to := &balances[arc.From], &balances[arc.To]
		if arc.flags&onTree == 0 {
			from.surplus -= arc.Count
			to.surplus += arc.Count
		} else if from != to {
			from.unknown, from.which = from.unknown+1, from.which^int32(i)
			to.unknown, to.which = to.unknown+1, to.which^int32(i)
		}
	}
	for start := range slices.Backward(balances) {
		for block := int32(start); block != 0 && balances[block].unknown == 1; {
			own := &balances[block]
			arc, index := &arcs[own.which], own.which
			if arc.Count = own.surplus; arc.To == block {
				arc.Count = -own.surplus
			}
			if likeLLVM {
				arc.Count = max(arc.Count, -arc.Count)
			}
			balances[arc.From].surplus -= arc.Count
			balances[arc.To].surplus += arc.Count
			own.unknown, block = 0, arc.From^arc.To^block
			balances[block].unknown, balances[block].which = balances[block].unknown-1, balances[block].which^index
		}
	}
	for _, arc := range arcs {
		f.Blocks[arc.From].Count += arc.Count
	}
	f.Arcs = arcs[:len(f.Arcs)]
}

func (f *Function) linkArcs(inFileOrder bool) {
	sizes := make([]int32, 2*len(f.Blocks)+2*len(f.Arcs))
	sizes, lists := sizes[:2*len(f.Blocks)], sizes[2*len(f.Blocks):]
	for _, arc := range f.Arcs {
		sizes[2*arc.To]++
		sizes[2*arc.From+1]++
	}
	for i := range f.Blocks {
		f.Blocks[i].In, lists = lists[:0:sizes[2*i]], lists[sizes[2*i]:]
		f.Blocks[i].Out, lists = lists[:0:sizes[2*i+1]], lists[sizes[2*i+1]:]
	}
	for i, arc := range f.Arcs {
		f.Blocks[arc.To].In = append(f.Blocks[arc.To].In, int32(i))
		f.Blocks[arc.From].Out = append(f.Blocks[arc.From].Out, int32(i))
	}
	for i := 0; !inFileOrder && i < len(f.Blocks); i++ {
		slices.SortStableFunc(f.Blocks[i].Out, func(a, b int32) int { return cmp.Compare(f.Arcs[a].To, f.Arcs[b].To) })
	}
}

// Branches returns the ways out of a block, other than not returning from a call. With only one, there are none.
func (f *Function) Branches(block int32) (arcs []*Arc) {
	out := f.Blocks[block].Out
	for i := 0; len(out) > 1 && i < len(out); i++ {
		if arc := &f.Arcs[out[i]]; !arc.IsCall() {
			arcs = append(arcs, arc)
		}
	}
	if len(arcs) < 2 {
		return nil
	}
	return arcs
}
