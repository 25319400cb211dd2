// Package par spreads work over the processors that Go may use.
package par

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

type workersKey struct{}

// WithWorkers starts an operation that uses exactly n workers.
func WithWorkers(ctx context.Context, n int) context.Context {
	return context.WithValue(ctx, workersKey{}, n)
}

// Begin starts an operation with one worker for each processor that Go may use now.
// The number must then stay fixed, because callers size their scratch space by it, while
// Go changes GOMAXPROCS whenever the affinity or a container's quota changes.
func Begin(ctx context.Context) context.Context {
	return WithWorkers(ctx, runtime.GOMAXPROCS(0))
}

var workersAtFirstUse = sync.OnceValue(func() int { return runtime.GOMAXPROCS(0) })

// Workers is the number of goroutines that the loops of this package run for an operation.
// It never changes for one context. Without Begin, it is what the process had when it first asked.
func Workers(ctx context.Context) int {
	if n, isSet := ctx.Value(workersKey{}).(int); isSet {
		return n
	}
	return workersAtFirstUse()
}

// Each calls do for every index below n, until ctx ends. The worker number is
// below Workers and lets callers keep scratch space for each goroutine.
func Each(ctx context.Context, n int, do func(worker, index int)) {
	var next atomic.Int64
	var group sync.WaitGroup
	work := func(worker int) {
		for ctx.Err() == nil {
			index := int(next.Add(1)) - 1
			if index >= n {
				return
			}
			do(worker, index)
		}
	}
	for worker := 1; worker < min(Workers(ctx), n); worker++ {
		group.Go(func() { work(worker) })
	}
	work(0)
	group.Wait()
}

// Chunks is Each for items too small to hand out one by one.
func Chunks(ctx context.Context, n int, do func(worker, start, end int)) {
	const size = 256
	Each(ctx, (n+size-1)/size, func(worker, chunk int) { do(worker, chunk*size, min(n, (chunk+1)*size)) })
}

// Both runs two functions at once.
func Both(a, b func()) {
	var group sync.WaitGroup
	group.Go(a)
	b()
	group.Wait()
}

// FromBothEnds is Each with half of the workers going backwards, for neighbours that would wait for one lock
// or repeat one piece of work. With Each in its place, report takes 8 to 14% longer, and merge 2 to 14%.
func FromBothEnds(ctx context.Context, n int, do func(worker, index int)) {
	var front, back atomic.Int64
	Each(ctx, n, func(worker, _ int) {
		if worker%2 == 0 {
			do(worker, int(front.Add(1))-1)
		} else {
			do(worker, n-int(back.Add(1)))
		}
	})
}
