package profile

import "math/bits"

// Add returns a+b, or MaxCount if that is less.
func Add(a, b uint64) uint64 {
	sum, carry := bits.Add64(a, b, 0)
	if carry != 0 || sum > MaxCount {
		return MaxCount
	}
	return sum
}

// addWeighted returns sum + count*weight, or MaxCount if that is less.
func addWeighted(sum, count, weight uint64) (result uint64, overflowed bool) {
	high, low := bits.Mul64(count, weight)
	sum, carry := bits.Add64(sum, low, 0)
	if high|carry != 0 || sum > MaxCount {
		return MaxCount, true
	}
	return sum, false
}

// AddCounts adds weight times counts to sums, which must be at least as long.
// It reports whether any sum had to stop at MaxCount.
func AddCounts(sums, counts []uint64, weight uint64) (overflowed bool) {
	for i, count := range counts {
		sum, stopped := addWeighted(sums[i], count, weight)
		sums[i] = sum
		overflowed = overflowed || stopped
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

// AddSites adds weight times the other's sites, and keeps none of their storage. The first sites
// to arrive keep the order of their values. A kind of which the two have different numbers of
// sites is left as it was, and the result is then false.
func (e *Extra) AddSites(other *[ValueKinds][]Site, weight uint64) (agreed bool) {
	agreed = true
	for kind, sites := range other {
		own := e.Sites[kind]
		switch {
		case len(sites) == 0:
			// Nothing to add.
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
			copies[i][j] = v.times(weight)
		}
	}
	return copies
}

// IsMarker reports a record whose first counter is no count: LLVM stores "hot"
// and "warm" there for functions that it knows only from sampling.
func IsMarker(counts []uint64) bool { return len(counts) > 0 && counts[0] > MaxCount }
