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
func Ordered[T any](ctx context.Context, n int, produce func(worker, index int, result *T), consume func(index int, result *T) error) error {
	return ordered(ctx, n, func(worker, index int, result *T, _ turn) { produce(worker, index, result) }, consume)
}

// turn reports whether all earlier results are consumed, and can wait for that.
type turn func(wait bool) bool

func ordered[T any](ctx context.Context, n int, produce func(worker, index int, result *T, isFirst turn), consume func(index int, result *T) error) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var (
		mu       sync.Mutex
		advanced = sync.NewCond(&mu)
		ready    = make([]*T, 16*Workers(ctx))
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

		produce(worker, index, result, func(wait bool) bool {
			mu.Lock()
			defer mu.Unlock()
			for wait && next < index {
				advanced.Wait()
			}
			return next == index
		})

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

// Piece is a stretch of a stream, to append to.
type Piece struct {
	Data    []byte
	out     io.Writer
	isFirst turn
	err     error
}

// Spill writes what there is so far if that is much, so that a piece of any size takes little memory and stays in the cache.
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
