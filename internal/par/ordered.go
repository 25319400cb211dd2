package par

import (
	"context"
	"io"
	"sync"

	"github.com/profcov/profcov/internal/bulk"
)

// Ordered produces n results in parallel and consumes them one at a time, in
// order. Only a bounded window of results exists at once, and their storage is
// reused: produce receives a value that consume has finished with.
// The first error of consume ends the work, and is returned.
func Ordered[T any](
	ctx context.Context,
	n int,
	produce func(worker, index int, result *T),
	consume func(index int, result *T) error,
) error {
	return ordered(ctx, n, func(worker, index int, result *T, _ turn) { produce(worker, index, result) }, consume)
}

// turn reports whether all earlier results are consumed, and can wait for that.
type turn func(wait bool) bool

// ordered is Ordered for producers that want to know when their result is the next to be consumed.
func ordered[T any](
	ctx context.Context,
	n int,
	produce func(worker, index int, result *T, isFirst turn),
	consume func(index int, result *T) error,
) error {
	const resultsPerWorker = 16
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	w := &window[T]{ready: make([]*T, resultsPerWorker*Workers(ctx))}
	w.advanced.L = &w.mu
	w.consume = func(index int, result *T) {
		if ctx.Err() != nil {
			return
		}
		if err := consume(index, result); err != nil {
			fail(err)
		}
	}
	Each(ctx, n, func(worker, index int) {
		result := w.reserve(index)
		produce(worker, index, result, func(wait bool) bool { return w.isNext(index, wait) })
		w.deliver(index, result)
	})
	return context.Cause(ctx)
}

// window holds the results that are produced and not yet consumed.
type window[T any] struct {
	consume func(index int, result *T)

	mu sync.Mutex
	// next is the first index not yet consumed, and advanced is signalled when it grows.
	next     int
	advanced sync.Cond
	// ready is a ring, in which a result waits at its index.
	ready []*T
	// spare are consumed results, whose storage can be used again.
	spare []*T
	// draining is set while some worker consumes results.
	draining bool
}

// reserve waits until the window has room for an index, and returns storage for its result.
func (w *window[T]) reserve(index int) *T {
	w.mu.Lock()
	defer w.mu.Unlock()
	for index >= w.next+len(w.ready) {
		w.advanced.Wait()
	}
	last := len(w.spare) - 1
	if last < 0 {
		return new(T)
	}
	result := w.spare[last]
	w.spare = w.spare[:last]
	return result
}

func (w *window[T]) isNext(index int, wait bool) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	for wait && w.next < index {
		w.advanced.Wait()
	}
	return w.next == index
}

// deliver hands in a result. Whoever completes the next one consumes it, so no goroutine sits idle as a writer.
func (w *window[T]) deliver(index int, result *T) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.ready[index%len(w.ready)] = result
	if w.draining {
		return
	}
	w.draining = true
	for w.ready[w.next%len(w.ready)] != nil {
		slot := w.next % len(w.ready)
		first := w.ready[slot]
		w.ready[slot] = nil

		w.mu.Unlock()
		w.consume(w.next, first)
		w.mu.Lock()

		w.spare = append(w.spare, first)
		w.next++
		w.advanced.Broadcast()
	}
	w.draining = false
}

// Piece is a stretch of a stream, to append to.
type Piece struct {
	Data    []byte
	out     io.Writer
	isFirst turn
	err     error
}

// Spill writes what there is so far if that is much,
// so that a piece of any size takes little memory and stays in the cache.
func (p *Piece) Spill() {
	const worthWriting, mostHeld = 128 << 10, 2 << 20
	if len(p.Data) >= worthWriting && p.isFirst(len(p.Data) >= mostHeld) {
		p.write()
	}
	p.Data = bulk.Grow(p.Data, len(p.Data)/4)
}

func (p *Piece) write() error {
	if p.err == nil {
		_, p.err = p.out.Write(p.Data)
	}
	p.Data = p.Data[:0]
	return p.err
}

// Stream produces n pieces in parallel and writes them in order.
func Stream(ctx context.Context, out io.Writer, n int, produce func(worker, index int, piece *Piece)) error {
	return ordered(ctx, n, func(worker, index int, piece *Piece, isFirst turn) {
		*piece = Piece{Data: piece.Data[:0], out: out, isFirst: isFirst}
		produce(worker, index, piece)
	}, func(_ int, piece *Piece) error { return piece.write() })
}
