// Package native is profcov's own command line.
package native

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/cli/console"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/engine"
	"github.com/profcov/profcov/internal/fileio"
)

// exitStatus is an error that has been explained already.
type exitStatus int

const (
	exitFailed         exitStatus = 1
	exitUsage          exitStatus = 2
	exitBelowThreshold exitStatus = 3
	exitInterrupted    exitStatus = console.ExitInterrupted
	exitPipeClosed     exitStatus = console.ExitPipeClosed
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// app is what all commands share.
type app struct {
	*console.Console
	color string
}

// Commands returns the commands, for making their manual.
func Commands() *cobra.Command { return new(app).rootCommand() }

// Run carries out a command line and returns the exit status.
func Run(ctx context.Context, c *console.Console, args []string) int {
	root := (&app{Console: c}).rootCommand()
	root.SetArgs(args)
	root.SetOut(c.Out)
	root.SetErr(c.Err)
	command, err := root.ExecuteContextC(ctx)
	status, isExplained := errors.AsType[exitStatus](err)
	problem, isProblem := errors.AsType[*diag.Diagnostic](err)
	switch {
	case err == nil || isExplained:
	case ctx.Err() != nil:
		status = exitInterrupted
	case errors.Is(err, syscall.EPIPE):
		status = exitPipeClosed
	case isProblem:
		c.Print(diag.List{problem})
		status = exitFailed
	default:
		fmt.Fprintf(c.Err, "profcov: %v\nRun '%s --help' for usage.\n", err, command.CommandPath())
		status = exitUsage
	}
	return int(status)
}

func (a *app) rootCommand() *cobra.Command {
	cobra.MousetrapHelpText = ""
	root := &cobra.Command{
		Use:   "profcov",
		Short: "Coverage reports and PGO profiles from programs built by any LLVM release",
		Long: `profcov turns the profiles of instrumented C, C++, Rust and Swift programs into
coverage reports and into input for profile-guided optimisation.

Exit status: 0 done, 1 failed, 2 wrong usage, 3 coverage below a threshold.`,
		Example: `  profcov report build/                    # a table, from all binaries and profiles in build/
  profcov report build/ --html cov/        # the same, and pages to browse
  profcov show src/parse.c build/          # one source file, with its counts
  profcov merge profiles/ -o app.profdata  # a profile for -fprofile-use
  profcov doctor build/                    # what the files are, and what is wrong with them`,
		Version:       engine.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(*cobra.Command, []string) error {
			if a.color != "auto" && a.color != "always" && a.color != "never" {
				return fmt.Errorf("--color takes auto, always or never, not %q", a.color)
			}
			return nil
		},
	}
	root.PersistentFlags().StringVar(&a.color, "color", "auto", "say `WHEN` to use colour: auto, always or never")
	_ = root.RegisterFlagCompletionFunc("color", cobra.FixedCompletions([]string{"auto", "always", "never"}, cobra.ShellCompDirectiveNoFileComp))
	root.AddCommand(a.reportCommand(), a.showCommand(), a.whoCommand(), a.mergeCommand(), a.runCommand(), a.callsCommand(), a.heapCommand(), a.runtimeCommand(), a.doctorCommand(), a.linkCommand())
	root.AddCommand(dropInCommands()...)
	return root
}

func (a *app) colors(w io.Writer) bool {
	return a.color == "always" || a.color == "auto" && a.Colors(w)
}

const pathsHelp = `A PATH is a binary, a profile, a folder to search for both, or @FILE with one
path on each line. Files are recognised by their contents, in any order.`

func addStrictFlag(command *cobra.Command, request *engine.Request) {
	command.Flags().BoolVar(&request.Strict, "strict", false, "fail on any warning")
}

// memoryFlag collects FILE[@ADDRESS].
type memoryFlag struct{ images *[]engine.Memory }

func (memoryFlag) String() string { return "" }
func (memoryFlag) Type() string   { return "string" }

func (f memoryFlag) Set(text string) error {
	image := engine.Memory{Path: text}
	if _, err := os.Stat(text); err != nil && strings.Contains(text, "@") {
		at := strings.LastIndexByte(text, '@')
		if image.Address, err = strconv.ParseUint(text[at+1:], 0, 64); err != nil {
			return errors.New("there is no such file, and what follows @ is no address, such as 0x20000000")
		}
		image.Path, image.HasAddress = text[:at], true
	}
	*f.images = append(*f.images, image)
	return nil
}

func addMemoryFlag(command *cobra.Command, request *engine.Request) {
	command.Flags().Var(memoryFlag{&request.Memory}, "memory", "take counters from `FILE[@ADDRESS]`, an image of the program's memory; may be repeated")
}

// setPaths completes a request. Without paths, the current folder is searched.
func (a *app) setPaths(request *engine.Request, paths []string) {
	if request.Paths, request.Stdin = paths, a.In; len(paths) == 0 {
		request.Paths = []string{"."}
	}
}

// conclude prints diagnostics, and fails if one is an error.
func (a *app) conclude(ctx context.Context, problems diag.List) error {
	if ctx.Err() != nil {
		return exitInterrupted
	}
	diag.Printer{Color: a.colors(a.Err)}.Print(a.Err, problems)
	switch {
	case problems.Worst() != diag.Error:
		return nil
	case slices.ContainsFunc(problems, func(d *diag.Diagnostic) bool { return d.Severity == diag.Error && d.Code != diag.BelowThreshold }):
		return exitFailed
	}
	return exitBelowThreshold
}

// writeThenConclude puts warnings after the result, where a long one cannot scroll them away.
func (a *app) writeThenConclude(ctx context.Context, hasResult bool, problems diag.List, write func() error) (err error) {
	if hasResult {
		err = write()
	}
	return cmp.Or(a.conclude(ctx, problems), err)
}

// checkOutputs returns the paths that some flags name, which must differ.
func checkOutputs(command *cobra.Command, flags ...string) (paths []string, err error) {
	writers := map[string]string{}
	for _, flag := range flags {
		if !command.Flags().Changed(flag) {
			continue
		}
		path := command.Flags().Lookup(flag).Value.String()
		destination := filepath.Clean(path)
		if fileio.IsStdout(path) {
			destination = "standard output"
		}
		switch other := writers[destination]; {
		case path == "":
			return nil, fmt.Errorf("--%s needs a file name", flag)
		case strings.HasPrefix(path, "--"):
			return nil, fmt.Errorf("--%s needs a file name, and %s looks like a flag", flag, path)
		case other != "" && destination != os.DevNull:
			return nil, fmt.Errorf("--%s and --%s cannot both write to %s", other, flag, destination)
		}
		writers[destination], paths = flag, append(paths, path)
	}
	return paths, nil
}
