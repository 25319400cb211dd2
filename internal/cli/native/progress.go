package native

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/profcov/profcov/internal/cli/console"
	"github.com/profcov/profcov/internal/progress"
)

const (
	// progressDelay keeps quick runs, which are most, free of flicker.
	progressDelay    = 500 * time.Millisecond
	progressInterval = 100 * time.Millisecond
	clearLine        = "\r\x1b[K"
)

// showProgress keeps a status line on the terminal for the work that is
// done under the returned context. Call stop before anything else is printed.
func (a *app) showProgress(ctx context.Context) (watched context.Context, stop func()) {
	if !console.IsTerminal(a.Err) || a.Getenv("TERM") == "dumb" {
		return ctx, func() {}
	}
	watched, meter := progress.Watch(ctx)
	done := make(chan struct{})
	var painter sync.WaitGroup
	painter.Go(func() { a.paintProgress(meter, done) })
	return watched, func() {
		close(done)
		painter.Wait()
	}
}

func (a *app) paintProgress(meter *progress.Meter, done <-chan struct{}) {
	select {
	case <-done:
		return
	case <-time.After(progressDelay):
	}
	for {
		fmt.Fprint(a.Err, clearLine+meter.String())
		select {
		case <-done:
			fmt.Fprint(a.Err, clearLine)
			return
		case <-time.After(progressInterval):
		}
	}
}
