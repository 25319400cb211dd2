package render

// DiffersFrom reports a file that has other figures than in the baseline, or is not in it.
func (f *FileTotals) DiffersFrom(baseline *Baseline) bool {
	if f.Change == nil {
		return false
	}
	for metric, isCompared := range baseline.Compared {
		if isCompared && f.Change.Before[metric] != f.Sums[metric] {
			return true
		}
	}
	return false
}
