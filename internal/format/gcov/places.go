package gcov

import (
	"cmp"
	"slices"
)

// arrangePlaces marks the places of all functions by the rule of the unit's compiler, and sorts them.
// It returns a bound on the branches and decisions of all lines, since a block's are shown on each line where it ends.
func (u *Unit) arrangePlaces() (rows int) {
	var ways []int
	for _, f := range u.Functions {
		if u.FromClang {
			markLikeLLVM(f.places)
		} else {
			markLikeGCC(f.places, len(f.Blocks))
		}
		sortPlaces(f.places)

		ways = zeros(ways, len(f.Blocks))
		for i := range f.Arcs {
			ways[f.Arcs[i].From]++
		}
		for _, d := range f.Decisions {
			ways[d.Block] += 1 + d.Terms
		}
		for _, p := range f.places {
			if p.ends {
				rows += ways[p.block]
			}
		}
	}
	return rows
}

// sortPlaces is stable. Most functions have few places, and those nearly in order.
func sortPlaces(places []place) {
	const mostToInsert = 64
	if len(places) > mostToInsert {
		slices.SortStableFunc(places, func(a, b place) int { return cmp.Compare(a.key(), b.key()) })
		return
	}
	for i := 1; i < len(places); i++ {
		for at := i; at > 0 && places[at-1].key() > places[at].key(); at-- {
			places[at-1], places[at] = places[at], places[at-1]
		}
	}
}

// key orders places by file and line.
func (p *place) key() uint64 { return uint64(p.file)<<32 | uint64(p.line) }

// markLikeLLVM makes a block belong to all its lines, and end on the one that is listed last.
func markLikeLLVM(all []place) {
	var lastLine uint32
	for i := len(all) - 1; i >= 0; i-- {
		if i == len(all)-1 || all[i+1].block != all[i].block {
			lastLine = all[i].line
		}
		all[i].belongs = true
		all[i].ends = all[i].line == lastLine
	}
}

// markLikeGCC makes a block belong to, and end on, the highest line of each of its stretches.
func markLikeGCC(rest []place, blocks int) {
	for len(rest) > 0 {
		highest := &rest[0]
		for rest = rest[1:]; len(rest) > 0 && !rest[0].opensStretch; rest = rest[1:] {
			if rest[0].line >= highest.line {
				highest = &rest[0]
			}
		}
		// gcov leaves out the entry and the last block, which was the exit before GCC 4.8.
		if highest.block != entryBlock && int(highest.block) != blocks-1 {
			highest.belongs = true
			highest.ends = true
		}
	}
}
