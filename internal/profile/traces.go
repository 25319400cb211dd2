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

// Traces is a sample of the orders in which runs first called their functions.
// Linkers use it to put the functions that are needed at start-up side by side.
type Traces struct {
	Sample []Trace
	// Seen is the number of traces that Sample was drawn from.
	Seen uint64
}

// Trace is the order of first calls in one run.
type Trace struct {
	Weight uint64
	// Functions has name hashes, the earliest first.
	Functions []uint64
	// Order is the position of its raw profile among the inputs.
	Order int
}

// Limit shortens traces to maxLength and keeps at most maxCount of them.
// An empty trace is dropped, and no longer counts as seen. If none is left, none was seen.
func (t *Traces) Limit(maxCount, maxLength int) {
	for i := range t.Sample {
		trace := &t.Sample[i]
		trace.Functions = trace.Functions[:min(len(trace.Functions), maxLength)]
	}
	before := len(t.Sample)
	t.Sample = slices.DeleteFunc(t.Sample, func(trace Trace) bool { return len(trace.Functions) == 0 })
	dropped := uint64(before - len(t.Sample))
	t.Seen -= min(t.Seen, dropped)
	if len(t.Sample) == 0 {
		t.Seen = 0
	}
	if len(t.Sample) > maxCount {
		t.Sort()
		t.Sample = t.Sample[:maxCount]
	}
}

// Sort orders traces by a hash of their contents. A prefix of that order is a
// sample that is the same however the inputs were ordered or grouped.
func (t *Traces) Sort() {
	type keyed struct {
		key   uint64
		trace Trace
	}
	all := make([]keyed, len(t.Sample))
	for i, trace := range t.Sample {
		all[i] = keyed{key: trace.contentKey(), trace: trace}
	}
	slices.SortFunc(all, func(a, b keyed) int { return cmp.Compare(a.key, b.key) })
	for i := range all {
		t.Sample[i] = all[i].trace
	}
}

func (t *Trace) contentKey() uint64 {
	key := t.Weight
	for _, function := range t.Functions {
		key = hashtab.Mix(key, function)
	}
	return key
}
