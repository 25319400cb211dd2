package profraw

import (
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/profile"
)

// firstCall is when a function first ran.
type firstCall struct{ time, nameHash uint64 }

func appendFirstCalls(calls []firstCall, h *Header, records []Record, counters []byte) []firstCall {
	for i := range records {
		if time := h.Order.U64(counters[records[i].CountersAt:]); time != 0 && time != 1<<64-1 {
			calls = append(calls, firstCall{time, records[i].NameHash})
		}
	}
	return calls
}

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
