package profile

import "math/bits"

// Add is a sum that stops at MaxCount.
func Add(a, b uint64) uint64 {
	sum, carry := bits.Add64(a, b, 0)
	if carry != 0 || sum > MaxCount {
		return MaxCount
	}
	return sum
}

func addWeighted(sum, count, weight uint64) (result uint64, overflowed bool) {
	high, low := bits.Mul64(count, weight)
	sum, carry := bits.Add64(sum, low, 0)
	if high|carry != 0 || sum > MaxCount {
		return MaxCount, true
	}
	return sum, false
}

// AddCounts adds weight times counts to sums, which must be as long, and reports whether any saturated.
func AddCounts(sums, counts []uint64, weight uint64) (overflowed bool) {
	for i, count := range counts {
		var over bool
		sums[i], over = addWeighted(sums[i], count, weight)
		overflowed = overflowed || over
	}
	return overflowed
}

// OrBitmap returns the union of two bitmaps. It reuses the storage of sum.
func OrBitmap(sum, bitmap []byte) []byte {
	if missing := len(bitmap) - len(sum); missing > 0 {
		sum = append(sum, make([]byte, missing)...)
	}
	for i, b := range bitmap {
		sum[i] |= b
	}
	return sum
}

// AddSites adds weight times the other's sites. The first sites to arrive keep
// their order. It reports false if the two have different numbers of sites.
func (e *Extra) AddSites(other *[ValueKinds][]Site, weight uint64) (agreed bool) {
	agreed = true
	for kind, sites := range other {
		switch own := e.Sites[kind]; {
		case len(sites) == 0:
		case len(own) == 0:
			e.Sites[kind] = scaledCopy(sites, weight)
		case len(own) != len(sites):
			agreed = false
		default:
			for i := range own {
				own[i] = own[i].Plus(sites[i], weight)
			}
		}
	}
	return agreed
}

func scaledCopy(sites []Site, weight uint64) []Site {
	copies := make([]Site, len(sites))
	for i, site := range sites {
		copies[i] = make(Site, len(site))
		for j, v := range site {
			copies[i][j] = Value{v.Value, addToValue(0, v.Count, weight)}
		}
	}
	return copies
}

// IsMarker reports a record whose first counter is no count: LLVM stores "hot"
// and "warm" there for functions that it knows only from sampling.
func IsMarker(counts []uint64) bool { return len(counts) > 0 && counts[0] > MaxCount }
