// Package progress lets long work say how far it is, without knowing whether anyone watches.
package progress

import (
	"context"
	"fmt"
	"sync/atomic"
)

// Meter is the state of one operation. It may be read while the work goes on. A nil Meter records nothing.
type Meter struct {
	activity    atomic.Pointer[string]
	done, total atomic.Int64
}

type meterKey struct{}

// Watch returns a context whose work shows on a new meter.
func Watch(ctx context.Context) (context.Context, *Meter) {
	meter := new(Meter)
	return context.WithValue(ctx, meterKey{}, meter), meter
}

// Begin starts an activity on a number of files, or 0 if that is not known. It returns nil if nobody watches.
func Begin(ctx context.Context, activity string, files int) *Meter {
	meter, isWatched := ctx.Value(meterKey{}).(*Meter)
	if !isWatched {
		return nil
	}
	meter.done.Store(0)
	meter.total.Store(int64(files))
	meter.activity.Store(&activity)
	return meter
}

// Step counts one file as done.
func (m *Meter) Step() {
	if m != nil {
		m.done.Add(1)
	}
}

// String returns a status line, such as "reading: 3 of 40 files".
func (m *Meter) String() string {
	activity := m.activity.Load()
	if activity == nil {
		return ""
	}
	total := m.total.Load()
	if total == 0 {
		return *activity
	}
	return fmt.Sprintf("%s: %d of %d files", *activity, m.done.Load(), total)
}
