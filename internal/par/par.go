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

// Ordered produces n results in parallel and consumes them one at a time, in
// order. Only a bounded window of results exists at once, and their storage is
// reused: produce receives a value that consume has finished with.
func Ordered[T any](ctx context.Context, n int, produce func(worker, index int, result *T), consume func(index int, result *T) error) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var (
		mu       sync.Mutex
		advanced = sync.NewCond(&mu)
		ready    = make([]*T, 16*Workers())
		spare    []*T
		next     int // the first index not yet consumed
		draining bool
	)
	Each(ctx, n, func(worker, index int) {
		mu.Lock()
		for index >= next+len(ready) {
			advanced.Wait()
		}
		var result *T
		if last := len(spare) - 1; last >= 0 {
			result, spare = spare[last], spare[:last]
		} else {
			result = new(T)
		}
		mu.Unlock()

		produce(worker, index, result)

		mu.Lock()
		defer mu.Unlock()
		ready[index%len(ready)] = result
		if draining {
			return
		}
		// Whoever completes the next result writes it, so no goroutine sits idle as a writer.
		draining = true
		for ready[next%len(ready)] != nil {
			result, ready[next%len(ready)] = ready[next%len(ready)], nil
			mu.Unlock()
			if ctx.Err() == nil {
				if err := consume(next, result); err != nil {
					fail(err)
				}
			}
			mu.Lock()
			spare = append(spare, result)
			next++
			advanced.Broadcast()
		}
		draining = false
	})
	return context.Cause(ctx)
}

// Both runs two functions at once.
func Both(a, b func()) {
	var group sync.WaitGroup
	group.Go(a)
	b()
	group.Wait()
}

// Apart is Each with the workers far from each other, for neighbours that would wait for one lock or repeat one piece of work.
func Apart(ctx context.Context, n int, do func(worker, index int)) {
	lanes := Workers()
	length := (n + lanes - 1) / lanes
	Each(ctx, lanes*length, func(worker, turn int) {
		if index := turn%lanes*length + turn/lanes; index < n {
			do(worker, index)
		}
	})
}
