package native

import (
	"fmt"
	"sync"
	"time"

	"github.com/profcov/profcov/internal/cli/console"
	"github.com/profcov/profcov/internal/engine"
)

const (
	// progressDelay keeps quick runs, which are most, free of flicker.
	progressDelay    = 500 * time.Millisecond
	progressInterval = 100 * time.Millisecond
	clearLine        = "\r\x1b[K"
)

// withProgress keeps a status line on the terminal while work runs.
func (a *app) withProgress(progress *engine.Progress, work func()) {
	if !console.IsTerminal(a.Err) || a.Getenv("TERM") == "dumb" {
		work()
		return
	}
	done := make(chan struct{})
	var painter sync.WaitGroup
	painter.Go(func() {
		for wait := progressDelay; ; wait = progressInterval {
			select {
			case <-done:
				if wait == progressInterval {
					fmt.Fprint(a.Err, clearLine)
				}
				return
			case <-time.After(wait):
				fmt.Fprint(a.Err, clearLine+progress.String())
			}
		}
	})
	work()
	close(done)
	painter.Wait()
}
