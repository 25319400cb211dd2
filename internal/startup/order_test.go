package startup

import (
	"slices"
	"testing"

	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/testkit"
)

func TestFewFunctionsGoByTheirEarliestCall(t *testing.T) {
	traces := []profile.Trace{{Functions: []uint64{9, 5, 5, 7}}, {}, {Functions: []uint64{9, 3, 5}}}
	if got, want := Order(traces), []uint64{9, 5, 3, 7}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := Order(nil); len(got) > 0 {
		t.Errorf("no traces give %v", got)
	}
}

// Each run uses one feature, in any order, so the best order has one page for each feature.
func TestEachFeatureGetsItsOwnPage(t *testing.T) {
	const features = 6
	random := testkit.Random(1)
	var traces []profile.Trace
	for run := range 8 * features {
		var trace profile.Trace
		for _, i := range random.Perm(PageSize) {
			trace.Functions = append(trace.Functions, uint64(i*features+run%features))
		}
		traces = append(traces, trace)
	}
	if got, want := FaultArea(Order(traces), traces), uint64(len(traces)*PageSize); got != want {
		t.Errorf("the area is %d, want %d", got, want)
	}
}

func TestOrderHasEachFunctionOnce(t *testing.T) {
	for seed := range 40 {
		random := testkit.Random(seed)
		traces := make([]profile.Trace, 1+random.IntN(5))
		var want []uint64
		for i := range traces {
			for range random.IntN(40*seed + 1) {
				traces[i].Functions = append(traces[i].Functions, random.Uint64N(900))
			}
			want = append(want, traces[i].Functions...)
		}
		slices.Sort(want)
		if got := slices.Sorted(slices.Values(Order(traces))); !slices.Equal(got, slices.Compact(want)) {
			t.Errorf("seed %d: the order has other functions than the traces", seed)
		}
	}
}

func TestFaultAreaCountsPagesAtEachCall(t *testing.T) {
	var order []uint64
	for i := range uint64(2 * PageSize) {
		order = append(order, i)
	}
	const unknown = 1000
	if got := FaultArea(order, []profile.Trace{{Functions: []uint64{0, 1, unknown, PageSize, 2}}}); got != 1+1+2+2 {
		t.Errorf("got %d", got)
	}
}
