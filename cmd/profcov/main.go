// Command profcov makes coverage reports and PGO profiles from programs built with LLVM's instrumentation.
package main

import (
	"context"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/profcov/profcov/internal/cli/console"
	"github.com/profcov/profcov/internal/cli/llvm"
	"github.com/profcov/profcov/internal/cli/native"
)

func main() { os.Exit(run()) }

func run() int {
	prepareHeap()
	c := &console.Console{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Getenv: os.Getenv}
	// With this, a closed pipe is an error like any other, and unfinished outputs are removed.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal gives time to remove them too, but a wait on a pipe would outlast it. A second ends the process at once.
	context.AfterFunc(ctx, func() {
		stop()
		if time.Sleep(time.Second); !c.PassesOnSignals.Load() {
			os.Exit(console.ExitInterrupted)
		}
	})
	return dispatch(ctx, c, os.Args)
}

// dispatch chooses a tool by the program's name, or by the first argument.
func dispatch(ctx context.Context, c *console.Console, args []string) int {
	for i := range min(2, len(args)) {
		if _, _, isTool := llvm.Tool(args[i]); isTool && (i == 0 || strings.HasPrefix(args[i], "llvm-") || args[i] == "gcov") {
			return llvm.Run(ctx, c, args[i:])
		}
	}
	return native.Run(ctx, c, args[1:])
}
