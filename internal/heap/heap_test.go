package heap

import (
	"fmt"
	"testing"
)

// The functions of the test's program.
const (
	allocate = iota + 1
	buffer
	archive
	scratch
)

// calledFrom returns an allocation by allocate, which is inlined into buffer, which the caller calls.
func calledFrom(caller, bytes, lifetime uint64) *Allocation {
	return &Allocation{
		Stack: []Frame{{Function: allocate, Inline: true}, {Function: buffer}, {Function: caller}},
		Stats: Stats{Count: 1, Bytes: bytes, Lifetime: lifetime},
	}
}

func profileOf(allocations ...*Allocation) *Profile {
	p := new(Profile)
	p.Distribute(allocations, func(_, _ int, frames []Frame) uint64 { return Key(frames) })
	return p
}

func TestAnAllocationIsFiledUnderItsWholeCallAndListedOnce(t *testing.T) {
	p := profileOf(calledFrom(archive, 64, 1))
	for function, want := range map[uint64][2]int{allocate: {1, 0}, buffer: {1, 1}, archive: {0, 1}} {
		record := p.Record(function)
		if got := [2]int{len(record.Allocations), len(record.CallSites)}; got != want {
			t.Errorf("function %d has %v allocations and call sites, want %v", function, got, want)
		}
	}
	if listed := len(p.Allocations()); listed != 1 {
		t.Errorf("the allocation is listed %d times", listed)
	}
}

func TestASiteIsMixedIfOnlySomeCallersAreCold(t *testing.T) {
	const fiveMinutes = 300_000
	sites := profileOf(calledFrom(scratch, 64, 1), calledFrom(archive, 4096, fiveMinutes)).Sites()
	if len(sites) != 1 || !sites[0].Mixed || sites[0].Stats[Bytes] != 4160 {
		t.Fatalf("got %+v, want one mixed site of 4160 bytes", sites)
	}
	if largest := sites[0].Contexts[0]; !largest.Cold || largest.Telling != 3 {
		t.Errorf("got %+v, want a cold context that its third frame tells apart", largest)
	}
}

func TestAStackIsColdOnlyIfItIsColdInEveryRun(t *testing.T) {
	runs := []*Profile{profileOf(calledFrom(archive, 10, 900_000)), profileOf(calledFrom(archive, 20, 1))}
	contexts := Merge(runs).Contexts()
	if len(contexts) != 1 || contexts[0].Cold || contexts[0].Stats[Bytes] != 30 {
		t.Errorf("got %+v, want one warm context of 30 bytes", contexts)
	}
}

func TestStatsAddByTheRuleOfEachField(t *testing.T) {
	const minSize, maxSize = 6, 7
	sum := Stats{Count: 1, minSize: 8, maxSize: 8, freedAt: 50, allocatingCPU: 1}
	sum.Add(&Stats{Count: 2, minSize: 4, maxSize: 32, allocatedAt: 40, freedAt: 60, allocatingCPU: 2})
	want := Stats{
		Count: 3, minSize: 4, maxSize: 32, allocatedAt: 40, freedAt: 60, allocatingCPU: 2,
		overlaps: 1, sameFreeing: 1,
	}
	if sum != want {
		t.Errorf("got %v, want %v", sum, want)
	}
}

// inlinedChain returns an allocation whose first call is some functions, each inlined into the next.
func inlinedChain(depth int, function func(level int) uint64) *Allocation {
	a := &Allocation{Stats: Stats{Count: 1, Bytes: 8}}
	for level := range depth {
		a.Stack = append(a.Stack, Frame{Function: function(level), Inline: level+1 < depth})
	}
	return a
}

func TestAFunctionThatIsInlinedIntoItselfAllocatesOnceInEachRun(t *testing.T) {
	p := profileOf(inlinedChain(5, func(level int) uint64 { return uint64(level % 2) }))
	contexts := Merge([]*Profile{p, p, p}).Contexts()
	if len(contexts) != 1 || contexts[0].Stats[Count] != 3 {
		t.Errorf("got %+v, want one context with three allocations", contexts)
	}
}

func TestMergeHasEachCallSiteOnce(t *testing.T) {
	runs := []*Profile{profileOf(calledFrom(archive, 1, 1)), profileOf(calledFrom(scratch, 1, 1))}
	sum := Merge(append(runs, runs...))
	for _, function := range []uint64{buffer, archive, scratch} {
		if sites := sum.Record(function).CallSites; len(sites) != 1 {
			t.Errorf("function %d has the call sites %v", function, sites)
		}
	}
}

func BenchmarkDeepInlining(b *testing.B) {
	for _, depth := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(depth), func(b *testing.B) {
			distinct := profileOf(inlinedChain(depth, func(level int) uint64 { return uint64(level) }))
			recursive := profileOf(inlinedChain(depth, func(int) uint64 { return 0 }))
			for b.Loop() {
				sum := Merge([]*Profile{distinct, recursive})
				sum.Sites()
				sum.Summarize()
			}
		})
	}
}

func BenchmarkRunsWithTheirOwnCallSites(b *testing.B) {
	for _, count := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			var runs []*Profile
			for line := range uint32(count) {
				a := calledFrom(archive, 1, 1)
				a.Stack[2].LineOffset = line
				runs = append(runs, profileOf(a))
			}
			for b.Loop() {
				Merge(runs).Sites()
			}
		})
	}
}
