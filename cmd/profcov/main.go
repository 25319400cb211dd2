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
	c := &console.Console{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Getenv: os.Getenv}
	// A tool is chosen by the program's name, or by the first argument.
	for i := range min(2, len(os.Args)) {
		if _, _, isTool := llvm.Tool(os.Args[i]); isTool {
			return llvm.Run(ctx, c, os.Args[i:])
		}
	}
	return native.Run(ctx, c, os.Args[1:])
}
