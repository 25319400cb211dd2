// Package llvm is the command lines of llvm-cov, llvm-profdata and gcov, by which profcov stands in for them.
//
// Scripts and build tools depend on those tools' flags, standard output, exit status and words of failure, so these
// follow LLVM 22 and are not ours to improve. The package parses and prints; the counting is done below it.
//
// Each subcommand has an options type, a constructor that declares its flags, and a method of tool that runs it.
package llvm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/profcov/profcov/internal/cli/console"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
)

var (
	// errAnswered ends, with success, a command that only had to print something, such as its help.
	errAnswered = errors.New("answered")
	// errExplained ends a command that has already said why it fails.
	errExplained = errors.New("explained")
	// errTooManyArguments refuses more profiles than a subcommand takes.
	errTooManyArguments = syntaxError("Too many positional arguments specified!")
	// errSameFile refuses to replace an input.
	errSameFile = llvmError("Input file name cannot be the same as the output file name!")
)

// tool is one run of a drop-in command. Only the goroutine of Run uses it.
type tool struct {
	*console.Console
	ctx context.Context
	// name starts each error message. It is "llvm-cov" at first, and "llvm-cov show" once the subcommand is known.
	name string
	// release is the LLVM release that the user chose to act as, or 0.
	release int
	// colorErrors asks for colour on standard error.
	colorErrors bool
}

// Tool reports whether a program's path names one of the tools. If so, it returns the tool and the LLVM release
// in the name, which may be empty: "bin/llvm-cov-19.exe" gives "llvm-cov" and "19".
func Tool(program string) (name, release string, isTool bool) {
	base := strings.TrimSuffix(strings.ToLower(filepath.Base(program)), ".exe")
	name, release = cutRelease(base)
	if strings.HasSuffix(name, "gcov") {
		// The suffix of gcov-12 is GCC's release, which says nothing about LLVM.
		return "gcov", "", true
	}
	return name, release, name == "llvm-cov" || name == "llvm-profdata"
}

// Run carries out a command line whose first word is the name of a tool, and returns the exit status.
func Run(ctx context.Context, c *console.Console, args []string) int {
	name, release, _ := Tool(args[0])
	t := &tool{Console: c, ctx: ctx, name: name, colorErrors: c.Colors(c.Err)}
	if err := t.chooseRelease(cmp.Or(release, c.Getenv("PROFCOV_LLVM"))); err != nil {
		return t.finish(err)
	}
	return t.finish(t.dispatch(args[1:]))
}

// finish prints a command's error, unless that has been done, and returns the exit status for it.
func (t *tool) finish(err error) int {
	problem, isProblem := errors.AsType[*diag.Diagnostic](err)
	switch {
	case err == nil || err == errAnswered:
		return 0
	case t.ctx.Err() != nil:
		return console.ExitInterrupted
	case errors.Is(err, syscall.EPIPE):
		return console.ExitPipeClosed
	case isProblem:
		t.explain(diag.List{problem})
	case err != errExplained:
		t.sayFailure(err)
	}
	return 1
}

type subcommand struct {
	name string
	// help is empty for a subcommand that the usage does not list.
	help string
	run  func(args []string) error
}

// subcommands returns those of llvm-profdata or llvm-cov, in the order of the usage.
func (t *tool) subcommands() []subcommand {
	if t.name == "llvm-profdata" {
		return []subcommand{
			{name: "merge", help: "Add profiles up", run: t.merge},
			{name: "overlap", help: "Say how alike two profiles are", run: t.overlap},
			{name: "show", help: "Describe a profile", run: t.showProfile},
			{name: "order", help: "Order functions for a start with few page faults", run: t.order},
		}
	}
	return []subcommand{
		{name: "gcov", help: "Annotate source files from .gcno and .gcda", run: t.gcov},
		{name: "export", help: "Write coverage as JSON or LCOV", run: t.export},
		{name: "report", help: "Summarize coverage in a table", run: t.report},
		{name: "show", help: "Annotate source files", run: t.show},
		{name: "convert-for-testing", run: t.convert},
	}
}

// dispatch runs the subcommand that the first argument names.
func (t *tool) dispatch(args []string) error {
	if t.name == "gcov" {
		return t.gcov(args)
	}
	// Only llvm-profdata lets a response file hold the subcommand.
	if t.name == "llvm-profdata" && len(args) > 0 && strings.HasPrefix(args[0], "@") {
		expanded, err := expandResponseFiles(args)
		if err != nil {
			return err
		}
		args = expanded
	}
	if len(args) == 0 || args[0] == "" {
		return fmt.Errorf("no subcommand specified; try '%s --help'", t.name)
	}

	first := args[0]
	for _, command := range t.subcommands() {
		if command.name == first {
			t.name += " " + first
			return command.run(args[1:])
		}
	}
	isFlag := strings.HasPrefix(first, "-")
	flagName := strings.TrimLeft(first, "-")
	switch {
	case isFlag && flagName == "version":
		return t.printVersion()
	case isFlag && isHelp(flagName):
		return t.printSubcommands()
	}
	return syntaxErrorf("Unknown subcommand '%s'.  Try: '%s --help'", first, t.name)
}

// printSubcommands prints the tool's usage, and returns errAnswered.
func (t *tool) printSubcommands() error {
	fmt.Fprintf(t.Out, "OVERVIEW: LLVM's %s, by profcov\n\n", t.name)
	fmt.Fprintf(t.Out, "USAGE: %s SUBCOMMAND [options]\n\nSUBCOMMANDS:\n\n", t.name)
	for _, command := range t.subcommands() {
		if command.help != "" {
			fmt.Fprintf(t.Out, "  %-8s - %s\n", command.name, command.help)
		}
	}
	return errAnswered
}

// printList prints one item on each line, and returns errAnswered.
func (t *tool) printList(items []string) error {
	for _, item := range items {
		fmt.Fprintln(t.Out, item)
	}
	return errAnswered
}

// toStdout calls write with a buffered standard output.
func (t *tool) toStdout(write func(io.Writer) error) error {
	return fileio.WriteFile("-", t.Out, write)
}
