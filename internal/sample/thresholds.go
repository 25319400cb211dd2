package sample

import "github.com/profcov/profcov/internal/profile"

// Thresholds gives the cut-offs in the form that they have for instrumented profiles.
func (s *Summary) Thresholds() []profile.Threshold {
	thresholds := make([]profile.Threshold, len(s.Cutoffs))
	for i, cutoff := range s.Cutoffs {
		thresholds[i] = profile.Threshold{Cutoff: uint64(cutoff.Share), MinCount: cutoff.MinCount, Blocks: cutoff.Lines}
	}
	return thresholds
}

// MinCount is that of the first cut-off that reaches a share, or 0 if none does.
func (s *Summary) MinCount(share uint32) uint64 {
	for _, cutoff := range s.Cutoffs {
		if cutoff.Share >= share {
			return cutoff.MinCount
		}
	}
	return 0
}
