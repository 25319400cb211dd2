package progress_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/profcov/profcov/internal/progress"
)

func ExampleWatch() {
	ctx, meter := progress.Watch(context.Background())
	fmt.Printf("%q\n", meter)
	progress.Begin(ctx, "reading", 40).Step()
	fmt.Println(meter)
	progress.Begin(ctx, "matching", 0)
	fmt.Println(meter)
	progress.Begin(ctx, "writing", 3)
	fmt.Println(meter)
	// Output:
	// ""
	// reading: 1 of 40 files
	// matching
	// writing: 0 of 3 files
}

func TestWorkNeedsNoWatcher(t *testing.T) {
	meter := progress.Begin(t.Context(), "reading", 1)
	meter.Step()
	if meter != nil {
		t.Errorf("got the meter %q, want nil", meter)
	}
}
