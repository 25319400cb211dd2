// Package llvm is the command lines of llvm-cov and llvm-profdata.
package llvm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/profcov/profcov/internal/cli/console"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/engine"
	"github.com/profcov/profcov/internal/format/profdata"
)

var (
	// errAnswered ends a command that only had to print its help or version.
	errAnswered = errors.New("answered")
	// errExplained ends a command that has said why it fails.
	errExplained = errors.New("explained")
)

// tool is one run of a drop-in command.
type tool struct {
	*console.Console
	ctx  context.Context
	name string
	// release is 0 unless the user chose one.
	release int
	// saying is held by a worker that writes to standard error.
	saying sync.Mutex
}

// Tool recognises a program name, and returns the tool that it stands for and its "-NN" suffix.
func Tool(program string) (name, release string, isTool bool) {
	name = strings.TrimSuffix(strings.ToLower(filepath.Base(program)), ".exe")
	if at := strings.LastIndexByte(name, '-'); at >= 0 && at+1 < len(name) && strings.Trim(name[at+1:], "0123456789") == "" {
		name, release = name[:at], name[at+1:]
	}
	if strings.HasSuffix(name, "gcov") {
		// The suffix of gcov-12 is GCC's release.
		return "gcov", "", true
	}
	return name, release, name == "llvm-cov" || name == "llvm-profdata"
}

// Run carries out a command line whose first word is the name of a tool, and returns the exit status.
func Run(ctx context.Context, c *console.Console, args []string) int {
	name, release, _ := Tool(args[0])
	t := &tool{Console: c, ctx: ctx, name: name}
	err := t.chooseRelease(cmp.Or(release, c.Getenv("PROFCOV_LLVM")))
	if err == nil {
		err = t.dispatch(args[1:])
	}
	problem, isProblem := errors.AsType[*diag.Diagnostic](err)
	switch {
	case err == nil || err == errAnswered:
		return 0
	case ctx.Err() != nil:
		return console.ExitInterrupted
	case errors.Is(err, syscall.EPIPE):
		return console.ExitPipeClosed
	case isProblem:
		t.explain(diag.List{problem})
	case err != errExplained:
		fmt.Fprintf(c.Err, "%s: error: %s\n", t.name, diag.Printable(err.Error()))
	}
	return 1
}

func (t *tool) chooseRelease(text string) (err error) {
	if text == "" {
		return nil
	}
	if t.release, err = strconv.Atoi(text); err != nil || !profdata.IsRelease(t.release) {
		return fmt.Errorf("PROFCOV_LLVM and the suffix of the program's name take a release from %d to %d, not '%s'", profdata.OldestRelease, profdata.NewestRelease, text)
	}
	return nil
}

type subcommand struct {
	name, help string
	run        func(args []string) error
}

func (t *tool) dispatch(args []string) (err error) {
	if t.name == "gcov" {
		return t.gcov(args)
	}
	commands := []subcommand{
		{"gcov", "Annotate source files from .gcno and .gcda", t.gcov},
		{"export", "Write coverage as JSON or LCOV", t.export},
		{"report", "Summarize coverage in a table", t.report},
		{"show", "Annotate source files", t.show},
	}
	if t.name == "llvm-profdata" {
		commands = []subcommand{
			{"merge", "Add profiles up", t.merge},
			{"overlap", "Say how alike two profiles are", t.overlap},
			{"show", "Describe a profile", t.showProfile},
			{"order", "", func([]string) error { return unsupported("llvm-profdata order") }},
		}
		if len(args) > 0 && strings.HasPrefix(args[0], "@") {
			if args, err = expandResponseFiles(args); err != nil {
				return err
			}
		}
	}
	first := append(args, "")[0]
	usage := fmt.Sprintf("OVERVIEW: LLVM's %s, by profcov\n\nUSAGE: %[1]s SUBCOMMAND [options]\n\nSUBCOMMANDS:\n\n", t.name)
	for _, command := range commands {
		if first == command.name {
			t.name += " " + first
			return command.run(args[1:])
		}
		if command.help != "" {
			usage += fmt.Sprintf("  %-8s - %s\n", command.name, command.help)
		}
	}
	switch option := strings.TrimLeft(first, "-"); {
	case option != first && option == "version":
		return t.printVersion()
	case option != first && isHelp(option):
		fmt.Fprint(t.Out, usage)
		return nil
	case first == "":
		return fmt.Errorf("no subcommand specified; try '%s --help'", t.name)
	}
	return fmt.Errorf("unknown subcommand '%s'; try '%s --help'", first, t.name)
}

func (t *tool) actingRelease() int { return cmp.Or(t.release, engine.DropInRelease) }

// llvmVersion is for clients, which read only the major number.
func (t *tool) llvmVersion() string {
	if t.actingRelease() == engine.DropInRelease {
		return "22.1.8"
	}
	return fmt.Sprintf("%d.0.0", t.release)
}

// printVersion keeps profcov's own number out of sight, since some clients take the last one that they find.
func (t *tool) printVersion() error {
	fmt.Fprintf(t.Out, "LLVM version %s\n  Drop-in by profcov.\n", t.llvmVersion())
	return errAnswered
}

func unsupported(what string) error {
	return diag.Errorf(diag.Unsupported, "profcov does not support %s", what).WithFix("use LLVM's own tool for this")
}
