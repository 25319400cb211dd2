// Command profcov makes coverage reports and PGO profiles from programs built with LLVM's instrumentation.
package main

import (
	"context"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/profcov/profcov/internal/capture/cargo"
	"github.com/profcov/profcov/internal/capture/process"
	"github.com/profcov/profcov/internal/cli/console"
	"github.com/profcov/profcov/internal/cli/llvm"
	"github.com/profcov/profcov/internal/cli/native"
	"github.com/profcov/profcov/internal/fileio"
)

func main() { os.Exit(run()) }

func run() int {
	if cargo.IsWrapperCall(os.Args[1:], os.Getenv) {
		return cargo.Wrap(os.Args[1:], os.Getenv)
	}
	prepareHeap()
	c := &console.Console{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Getenv: os.Getenv}
	// With this, a closed pipe is an error like any other, and unfinished outputs are removed.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return dispatch(endedBySignal(c), c, os.Args)
}

// endedBySignal returns a context that ends at the first interrupt or hangup. The command then has a second
// to stop. After that the process exits, since a wait on a pipe does not notice the context.
// A second interrupt ends it at once.
func endedBySignal(c *console.Console) context.Context {
	signals := process.Heeded(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, func() {
		// A terminal that closes sends SIGHUP twice, and the second is no sign of impatience.
		if !signal.Ignored(syscall.SIGHUP) {
			signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
		}
		stop()
		time.Sleep(time.Second)
		// "profcov run" passes the signal on, and waits for its command.
		if !c.PassesOnSignals.Load() {
			fileio.RemoveTemporaries()
			os.Exit(console.ExitInterrupted)
		}
	})
	return ctx
}

// dispatch runs a drop-in tool if the program is named after one, or the first argument is, as in "profcov llvm-cov".
// Any other command line is profcov's own. It returns the exit status.
func dispatch(ctx context.Context, c *console.Console, args []string) int {
	if _, _, isTool := llvm.Tool(args[0]); isTool {
		return llvm.Run(ctx, c, args)
	}
	if len(args) > 1 && isToolCommand(args[1]) {
		return llvm.Run(ctx, c, args[1:])
	}
	return native.Run(ctx, c, args[1:])
}

// isToolCommand is stricter than llvm.Tool, which would also take a path such as "a.c.gcov" for a tool.
func isToolCommand(arg string) bool {
	_, _, isTool := llvm.Tool(arg)
	return isTool && (strings.HasPrefix(arg, "llvm-") || arg == "gcov")
}
