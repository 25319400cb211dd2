package profraw

import (
	"cmp"
	"math"
	"slices"

	"github.com/profcov/profcov/internal/profile"
)

// firstCall is when a function first ran.
type firstCall struct{ time, nameHash uint64 }

// appendFirstCalls reads the timestamp that leads the counters of each function, if it ran.
func appendFirstCalls(calls []firstCall, h *Header, records *recordList, counters []byte) []firstCall {
	for _, record := range records.all {
		time := h.Order.U64(counters[record.CountersAt:])
		// Ordinary counters start as zeros, and single bytes as ones.
		if time != 0 && time != math.MaxUint64 {
			calls = append(calls, firstCall{time: time, nameHash: record.NameHash})
		}
	}
	return calls
}

// traceOf sorts the calls by time, and lists their functions.
func traceOf(calls []firstCall, weight uint64) profile.Trace {
	slices.SortFunc(calls, func(a, b firstCall) int {
		return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.nameHash, b.nameHash))
	})
	trace := profile.Trace{Weight: weight}
	for _, call := range calls {
		trace.Functions = append(trace.Functions, call.nameHash)
	}
	return trace
}
