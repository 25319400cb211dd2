// Command profcov makes coverage reports and PGO profiles from programs built with LLVM's instrumentation.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/profcov/profcov/internal/cli/console"
	"github.com/profcov/profcov/internal/cli/llvm"
	"github.com/profcov/profcov/internal/cli/native"
)

func main() { os.Exit(run()) }

func run() int {
	prepareHeap()
	// The first signal lets unfinished outputs be removed; a second ends the process at once.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	return dispatch(ctx, &console.Console{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Getenv: os.Getenv}, os.Args)
}

// dispatch chooses a tool by the program's name, or by the first argument.
func dispatch(ctx context.Context, c *console.Console, args []string) int {
	for i := range min(2, len(args)) {
		if _, _, isTool := llvm.Tool(args[i]); isTool {
			return llvm.Run(ctx, c, args[i:])
		}
	}
	return native.Run(ctx, c, args[1:])
}
