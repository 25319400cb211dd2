package startup

import (
	"cmp"
	"slices"
)

// point has a coordinate for each trace.
type point []float64

// add moves the point by a multiple of a function's coordinates.
func (p point) add(f *function, times float64) {
	for _, c := range f.calls {
		p[c.trace] += times * c.lead
	}
}

// dot returns the dot product with a function's coordinates.
func (p point) dot(f *function) (product float64) {
	for _, c := range f.calls {
		product += p[c.trace] * c.lead
	}
	return product
}

// centerOf returns the mean of some functions.
func centerOf(functions []*function, traceCount int) point {
	center := make(point, traceCount)
	for _, f := range functions {
		center.add(f, 1/float64(len(functions)))
	}
	return center
}

// split reorders more than a page of functions into two groups that are as unlike as it can find.
// It returns the size of the first, which is a number of whole pages.
//
// The method is 2-means clustering: sort the functions along the line between the centers of the groups,
// cut that list at the best place, and repeat with the new centers.
func split(functions []*function, traceCount int) (cut int) {
	const rounds = 8
	center := centerOf(functions, traceCount)
	direction := towardOutlier(functions, center)
	for range rounds {
		sortAlong(functions, direction)
		cut = bestCut(functions, center)
		direction = centerOf(functions[:cut], traceCount)
		for t := range direction {
			direction[t] -= center[t]
		}
	}
	return cut
}

// towardOutlier returns the first line to sort along: that through the center and the function farthest from it.
func towardOutlier(functions []*function, center point) point {
	for _, f := range functions {
		// This is the squared distance, less a term that is the same for all.
		f.rank = 0
		for _, c := range f.calls {
			f.rank += c.lead * (c.lead - 2*center[c.trace])
		}
	}
	outlier := slices.MaxFunc(functions, func(a, b *function) int { return cmp.Compare(a.rank, b.rank) })
	direction := slices.Clone(center)
	direction.add(outlier, -1)
	return direction
}

// sortAlong sorts functions by their place on a line, from the end at which they are called earlier.
func sortAlong(functions []*function, direction point) {
	var towardEarly float64
	for _, coordinate := range direction {
		towardEarly += coordinate
	}
	for _, f := range functions {
		f.rank = direction.dot(f)
		if towardEarly > 0 {
			f.rank = -f.rank
		}
	}
	slices.SortFunc(functions, func(a, b *function) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.nameHash, b.nameHash))
	})
}

// bestCut returns the page boundary that leaves the least variance within the two groups.
// Neither gets less than a sixteenth of the functions, which keeps the recursion shallow.
func bestCut(functions []*function, center point) (best int) {
	total := len(functions)
	sum := make(point, len(center))
	bestGain := -1.0
	for cut := PageSize; cut < total; cut += PageSize {
		for _, f := range functions[cut-PageSize : cut] {
			sum.add(f, 1)
		}
		if min(cut, total-cut) < total/16 && total > 2*PageSize {
			continue
		}
		var gain float64
		for t := range sum {
			excess := sum[t] - float64(cut)*center[t]
			gain += excess * excess
		}
		gain /= float64(cut) * float64(total-cut)
		if gain > bestGain {
			best, bestGain = cut, gain
		}
	}
	return best
}
