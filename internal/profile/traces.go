package profile

import (
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/hashtab"
)

// LLVM's default bounds on temporal traces.
const (
	DefaultTraceCount  = 100
	DefaultTraceLength = 10000
)

// Limit shortens traces to maxLength and keeps at most maxCount of them.
func (t *Traces) Limit(maxCount, maxLength int) {
	for i := range t.Sample {
		trace := &t.Sample[i]
		trace.Functions = trace.Functions[:min(len(trace.Functions), maxLength)]
	}
	before := len(t.Sample)
	t.Sample = slices.DeleteFunc(t.Sample, func(trace Trace) bool { return len(trace.Functions) == 0 })
	t.Seen -= min(t.Seen, uint64(before-len(t.Sample)))
	if len(t.Sample) > maxCount {
		t.Sort()
		t.Sample = t.Sample[:maxCount]
	}
}

// Sort orders traces by a hash of their contents. A prefix of that order is a
// sample that is the same however the inputs were ordered or grouped.
func (t *Traces) Sort() {
	type keyed struct {
		key uint64
		Trace
	}
	all := make([]keyed, len(t.Sample))
	for i, trace := range t.Sample {
		all[i] = keyed{trace.Weight, trace}
		for _, function := range trace.Functions {
			all[i].key = hashtab.Mix(all[i].key, function)
		}
	}
	slices.SortFunc(all, func(a, b keyed) int { return cmp.Compare(a.key, b.key) })
	for i := range all {
		t.Sample[i] = all[i].Trace
	}
}
