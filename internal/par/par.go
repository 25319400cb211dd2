// Package par spreads work over the processors that Go may use.
package par

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Workers is the number of goroutines that Each and Ordered run.
func Workers() int { return runtime.GOMAXPROCS(0) }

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
	for worker := 1; worker < min(Workers(), n); worker++ {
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

// FromBothEnds is Each with half of the workers going backwards, for neighbours that would wait for one lock or repeat one piece of work.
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
