package profile

import (
	"math/bits"
	"slices"

	"github.com/profcov/profcov/internal/bulk"
)

// CutoffScale is 100% in the unit of cutoffs.
const CutoffScale = 1_000_000

// HotCutoff is the share of all counts that the hot ones make up.
const HotCutoff = 990_000

// DefaultCutoffs are the shares of all counts for which compilers expect a threshold.
func DefaultCutoffs() []uint64 {
	return []uint64{10000, 100000, 200000, 300000, 400000, 500000, 600000, 700000,
		800000, 900000, 950000, 990000, 999000, 999900, 999990, 999999}
}

// Summary tells the optimiser which counts are hot. The zero value is empty; Add each function to it.
// It is for one goroutine, since Thresholds sorts what it holds.
type Summary struct {
	// Blocks is the number of counters.
	Functions, Blocks uint64
	// MaxEntry is the largest first counter of a function, MaxInner the largest other one,
	// and Max the larger of the two.
	MaxEntry, MaxInner, Max uint64
	// Total is the sum of all counts.
	Total uint64

	// Most counts are small, and need only be tallied. large has the others.
	small [256]uint64
	large []uint64
}

// Threshold says that the Blocks counters of at least MinCount make up Cutoff of the total.
type Threshold struct{ Cutoff, MinCount, Blocks uint64 }

// Add includes the counters of one function, unless they are a marker.
func (s *Summary) Add(counts []uint64) {
	if len(counts) == 0 || IsMarker(counts) {
		return
	}
	s.Functions++
	s.Blocks += uint64(len(counts))
	s.MaxEntry = max(s.MaxEntry, counts[0])
	for _, count := range counts[1:] {
		s.MaxInner = max(s.MaxInner, count)
	}
	for _, count := range counts {
		s.Total += count // It wraps, as in LLVM, whose summary this must equal.
		if count < uint64(len(s.small)) {
			s.small[count]++
		} else {
			s.large = bulk.Append(s.large, count)
		}
	}
	s.Max = max(s.MaxEntry, s.MaxInner)
}

// Thresholds returns one threshold for each cutoff, in ascending order.
func (s *Summary) Thresholds(cutoffs []uint64) []Threshold {
	cutoffs = slices.Sorted(slices.Values(cutoffs))
	var thresholds []Threshold
	var reached, minCount, taken uint64
	// Counts are taken, hottest first, until they reach each cutoff. Equal ones are on the same side of it.
	for count, blocks := range s.hottestFirst {
		for len(cutoffs) > 0 && reached >= s.shareOfTotal(cutoffs[0]) {
			thresholds = append(thresholds, Threshold{Cutoff: cutoffs[0], MinCount: minCount, Blocks: taken})
			cutoffs = cutoffs[1:]
		}
		minCount = count
		reached += count * blocks
		taken += blocks
	}
	for _, cutoff := range cutoffs {
		thresholds = append(thresholds, Threshold{Cutoff: cutoff, MinCount: minCount, Blocks: taken})
	}
	return thresholds
}

// hottestFirst gives each count but 0 once, with the number of counters that have it.
func (s *Summary) hottestFirst(yield func(count, blocks uint64) bool) {
	slices.Sort(s.large)
	for end := len(s.large); end > 0; {
		start := end - 1
		for start > 0 && s.large[start-1] == s.large[start] {
			start--
		}
		if !yield(s.large[start], uint64(end-start)) {
			return
		}
		end = start
	}
	for count := len(s.small) - 1; count > 0; count-- {
		if s.small[count] > 0 && !yield(uint64(count), s.small[count]) {
			return
		}
	}
}

// shareOfTotal returns Total * cutoff / CutoffScale, without overflow.
func (s *Summary) shareOfTotal(cutoff uint64) uint64 {
	high, low := bits.Mul64(s.Total, min(cutoff, CutoffScale))
	share, _ := bits.Div64(high, low, CutoffScale)
	return share
}

// minHotCount is the smallest count that the optimiser takes for hot.
func (s *Summary) minHotCount() uint64 { return s.Thresholds([]uint64{HotCutoff})[0].MinCount }
