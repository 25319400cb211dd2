package hot

import (
	"cmp"
	"math"
	"slices"
)

// Drift is what moved since an earlier training. It compares shares, so the lengths of the trainings do not matter.
type Drift struct {
	// Overlap is the percentage of the counts that both trainings spend in the same functions.
	Overlap float64
	// Shifts has the functions whose share differs, the largest difference first.
	Shifts []Shift
}

// Shift is the percentages of one function in two trainings.
type Shift struct {
	Name        string
	Before, Now float64
	// Fate is New, Gone, Changed or Kept.
	Fate Fate
}

// Against returns the training with its drift from an earlier one of its kind.
func (t Training) Against(earlier *Training) *Training {
	shifts := map[uint64]Shift{}
	for _, f := range earlier.Functions {
		shifts[f.nameHash] = Shift{Name: f.Name, Before: percent(f.Count, earlier.Total)}
	}
	for _, f := range t.Functions {
		shifts[f.nameHash] = Shift{Name: f.Name, Before: shifts[f.nameHash].Before, Now: percent(f.Count, t.Total)}
	}
	before, now := hashesOf(earlier.sources), hashesOf(t.sources)
	var all []Shift
	for nameHash, shift := range shifts {
		shift.Fate = fateBetween(before[nameHash], now[nameHash])
		all = append(all, shift)
	}
	slices.SortFunc(all, func(a, b Shift) int {
		return cmp.Or(cmp.Compare(math.Abs(b.Now-b.Before), math.Abs(a.Now-a.Before)), cmp.Compare(a.Name, b.Name))
	})
	t.Drift = &Drift{}
	for _, shift := range all {
		t.Drift.Overlap += min(shift.Before, shift.Now)
		if shift.Before != shift.Now || shift.Fate != Kept {
			t.Drift.Shifts = append(t.Drift.Shifts, shift)
		}
	}
	return &t
}

// fateBetween goes by the hashes that a function has in each training.
func fateBetween(before, now []uint64) Fate {
	switch {
	case before == nil:
		return New
	case now == nil:
		return Gone
	case !slices.ContainsFunc(now, func(hash uint64) bool { return slices.Contains(before, hash) }):
		return Changed
	}
	return Kept
}
