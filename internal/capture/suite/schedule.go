package suite

import (
	"context"
	"slices"
)

// schedule calls run for each test, at most jobs at once, and otherwise in order as far as the tests allow it.
// It calls ended on its own goroutine, before any test that waits for that one starts.
// Once the context ends it starts no more, and returns when those that run have ended.
func schedule(ctx context.Context, tests []Test, jobs int, run, ended func(index int)) {
	hasEnded := make([]bool, len(tests))
	pending := make([]int, len(tests))
	for i := range pending {
		pending[i] = i
	}
	var running []int
	mayStart := func(i int) bool {
		return !slices.ContainsFunc(tests[i].after, func(other int) bool { return !hasEnded[other] }) &&
			!slices.ContainsFunc(running, func(other int) bool { return tests[i].clashesWith(&tests[other]) })
	}
	done := make(chan int)
	for {
		for len(running) < jobs && len(pending) > 0 && ctx.Err() == nil {
			next := slices.IndexFunc(pending, mayStart)
			if next < 0 && len(running) > 0 {
				break
			}
			// If none may start and none runs, the tests wait for each other in a circle.
			next = max(next, 0)
			index := pending[next]
			pending = slices.Delete(pending, next, next+1)
			running = append(running, index)
			go func() {
				run(index)
				done <- index
			}()
		}
		if len(running) == 0 {
			return
		}
		index := <-done
		hasEnded[index] = true
		running = slices.DeleteFunc(running, func(other int) bool { return other == index })
		ended(index)
	}
}

func (t *Test) clashesWith(other *Test) bool {
	isShared := func(lock string) bool { return slices.Contains(other.locks, lock) }
	return t.isSerial || other.isSerial || slices.ContainsFunc(t.locks, isShared)
}
