package profile

// ColdCutoff is the share of all counts that those which are not cold make up.
const ColdCutoff = 999_999

// Hotness says which counts are hot and which are cold.
type Hotness struct {
	// HotCutoff and ColdCutoff are shares of all counts, in units of CutoffScale.
	HotCutoff, ColdCutoff uint64
	// HotCount and ColdCount, if they are set, replace the counts that the cutoffs give.
	HotCount, ColdCount *uint64
}

// DefaultHotness is what compilers use unless they are told otherwise.
func DefaultHotness() Hotness { return Hotness{HotCutoff: HotCutoff, ColdCutoff: ColdCutoff} }

// Hot returns the smallest count that is hot, given the thresholds of a profile in ascending order.
func (h Hotness) Hot(thresholds []Threshold) uint64 {
	if h.HotCount != nil {
		return *h.HotCount
	}
	return countAt(thresholds, h.HotCutoff)
}

// Cold returns the largest count that is cold, given the thresholds of a profile in ascending order.
func (h Hotness) Cold(thresholds []Threshold) uint64 {
	if h.ColdCount != nil {
		return *h.ColdCount
	}
	return countAt(thresholds, h.ColdCutoff)
}

// countAt returns the count of the first threshold at or past a cutoff, or 0 if there is none.
func countAt(thresholds []Threshold, cutoff uint64) uint64 {
	for _, t := range thresholds {
		if t.Cutoff >= cutoff {
			return t.MinCount
		}
	}
	return 0
}
