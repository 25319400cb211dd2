// Package startup orders functions so that a program touches few pages of code while it starts.
//
// It works from temporal traces, each of which lists the functions of one run by their first call.
// A page costs a fault at the first call of any of its functions, and an early fault is worse than a late one.
// So functions belong together if the same runs call them, and at about the same time.
package startup

import (
	"cmp"
	"math"
	"slices"

	"github.com/profcov/profcov/internal/profile"
)

// PageSize is the number of functions that are taken to fill a page, since a profile does not have their sizes.
const PageSize = 32

// function is a point with one coordinate for each trace: its lead there, or 0 if the trace lacks it.
type function struct {
	nameHash uint64
	// calls has the coordinates that are not 0.
	calls []call
	// earliest is its lowest position in any trace.
	earliest int
	// rank is the key by which a split is sorting it.
	rank float64
}

// call is a function's place in one trace.
type call struct {
	trace int
	// lead is the number of steps from the call to the end of the trace, for which its page stays in memory.
	lead float64
}

// Order returns the name hash of each function of the traces once, in the order in which to link them.
// All traces count alike, whatever their weights. The same traces always give the same order.
func Order(traces []profile.Trace) []uint64 {
	// In some programs a run leaves out whole features, and in others a few functions here and there.
	// Which blend suits these traces is found by trying each on traces that it has not seen.
	const mostFolds, enoughTests = 4, 16
	folds := min(mostFolds, len(traces))
	best, leastArea := blends[0], uint64(math.MaxUint64)
	for _, blend := range blends {
		var area uint64
		for fold := range folds {
			from, to := fold*len(traces)/folds, (fold+1)*len(traces)/folds
			order := orderWith(slices.Concat(traces[:from], traces[to:]), blend)
			area += FaultArea(order, traces[from:to])
			if to >= enoughTests {
				break
			}
		}
		if area < leastArea {
			best, leastArea = blend, area
		}
	}
	return orderWith(traces, best)
}

// blends say how much it counts when a function is usually called, against which runs call it.
var blends = []float64{0.5, 1.5, 20}

// orderWith orders functions by their leads in the traces, and by their usual lead times the blend.
func orderWith(traces []profile.Trace, blend float64) []uint64 {
	functions := functionsOf(traces)
	addUsualLeads(functions, traces, blend)
	arrange(functions, len(traces)+1)
	order := make([]uint64, len(functions))
	for i, f := range functions {
		order[i] = f.nameHash
	}
	return order
}

// addUsualLeads gives each function one more coordinate: how early it comes in the traces that have it.
// With a blend of 1, that weighs as much as all the others together.
func addUsualLeads(functions []*function, traces []profile.Trace, blend float64) {
	var squaredLengths float64
	for _, trace := range traces {
		length := float64(len(trace.Functions))
		squaredLengths += length * length
	}
	scale := blend * math.Sqrt(squaredLengths)
	for _, f := range functions {
		var shares float64
		for _, c := range f.calls {
			shares += c.lead / float64(len(traces[c.trace].Functions))
		}
		f.calls = append(f.calls, call{trace: len(traces), lead: scale * shares / float64(len(f.calls))})
	}
}

// functionsOf lists the functions of some traces as they first appear.
func functionsOf(traces []profile.Trace) []*function {
	var functions []*function
	byName := map[uint64]*function{}
	for t, trace := range traces {
		for position, nameHash := range trace.Functions {
			f := byName[nameHash]
			if f == nil {
				f = &function{nameHash: nameHash, earliest: position}
				byName[nameHash] = f
				functions = append(functions, f)
			} else if isRepeat := f.calls[len(f.calls)-1].trace == t; isRepeat {
				continue
			}
			f.earliest = min(f.earliest, position)
			f.calls = append(f.calls, call{trace: t, lead: float64(len(trace.Functions) - position)})
		}
	}
	return functions
}

// arrange reorders functions that start at the top of a page. It splits them in two until each part is one page.
func arrange(functions []*function, traceCount int) {
	if len(functions) <= PageSize {
		slices.SortStableFunc(functions, func(a, b *function) int { return cmp.Compare(a.earliest, b.earliest) })
		return
	}
	cut := split(functions, traceCount)
	arrange(functions[:cut], traceCount)
	arrange(functions[cut:], traceCount)
}

// FaultArea measures an order against some traces; less is better. It is the number of pages
// touched so far, summed over each call of each trace. Functions that the order lacks are passed over.
func FaultArea(order []uint64, traces []profile.Trace) (area uint64) {
	pageOf := make(map[uint64]int, len(order))
	for i, nameHash := range order {
		pageOf[nameHash] = i / PageSize
	}
	for _, trace := range traces {
		touched := map[int]bool{}
		for _, nameHash := range trace.Functions {
			if page, isOrdered := pageOf[nameHash]; isOrdered {
				touched[page] = true
				area += uint64(len(touched))
			}
		}
	}
	return area
}
