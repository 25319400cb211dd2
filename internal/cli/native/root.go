// Package native is profcov's own command line. Each command turns its flags into config.Options,
// calls package pipeline, and prints the result and the diagnostics. No rule about coverage belongs here.
package native

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/cli/console"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/version"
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
	color    string
	settings settingsFile
}

// Commands returns the commands, for making their manual.
func Commands() *cobra.Command { return new(app).rootCommand() }

// Run carries out a command line and returns the exit status.
func Run(ctx context.Context, c *console.Console, args []string) int {
	a := &app{Console: c}
	root := a.rootCommand()
	if isBazelCall(args) {
		root = a.bazelGenerator()
	}
	root.SetArgs(args)
	root.SetOut(c.Out)
	root.SetErr(c.Err)
	ctx = context.WithValue(ctx, commandLineKey{}, args)
	command, err := root.ExecuteContextC(par.Begin(ctx))
	status, isExplained := errors.AsType[exitStatus](err)
	problem, isProblem := errors.AsType[*diag.Diagnostic](err)
	switch {
	case err == nil || isExplained:
	case ctx.Err() != nil:
		status = exitInterrupted
	case errors.Is(err, syscall.EPIPE):
		status = exitPipeClosed
	case isProblem:
		a.print(diag.List{problem})
		status = exitFailed
	default:
		fmt.Fprintf(c.Err, "profcov: %v\nRun '%s --help' for usage.\n", err, command.CommandPath())
		status = exitUsage
	}
	return int(status)
}

var colorChoices = []string{"auto", "always", "never"}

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
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			if err := a.settings.load(command); err != nil {
				return err
			}
			if !slices.Contains(colorChoices, a.color) {
				return fmt.Errorf("--color takes auto, always or never, not %q", a.color)
			}
			return nil
		},
	}
	root.PersistentFlags().StringVar(&a.color, "color", "auto", "say `WHEN` to use colour: auto, always or never")
	choices := cobra.FixedCompletions(colorChoices, cobra.ShellCompDirectiveNoFileComp)
	// This fails only for a flag that does not exist.
	_ = root.RegisterFlagCompletionFunc("color", choices)
	root.AddCommand(a.reportCommand(), a.showCommand(), a.gapsCommand(), a.whoCommand(), a.testsCommand())
	root.AddCommand(a.mergeCommand(), a.runCommand())
	root.AddCommand(a.hotCommand(), a.callsCommand(), a.heapCommand())
	root.AddCommand(a.runtimeCommand(), a.doctorCommand(), a.linkCommand())
	root.AddCommand(a.bazelCommand(), versionCommand())
	root.AddCommand(dropInCommands()...)
	a.settings.addFlags(root)
	return root
}

func (a *app) colors(w io.Writer) bool {
	return a.color == "always" || a.color == "auto" && a.Colors(w)
}

func (a *app) print(problems diag.List) { diag.Printer{Color: a.colors(a.Err)}.Print(a.Err, problems) }

// conclude prints diagnostics, and fails if one is an error.
// A missed threshold has a status of its own, unless more is wrong.
func (a *app) conclude(ctx context.Context, problems diag.List) error {
	if ctx.Err() != nil {
		return exitInterrupted
	}
	a.print(problems)
	status := exitStatus(0)
	for _, problem := range problems {
		switch {
		case problem.Severity != diag.Error:
		case problem.Code != diag.BelowThreshold:
			return exitFailed
		default:
			status = exitBelowThreshold
		}
	}
	if status == 0 {
		return nil
	}
	return status
}

// writeThenConclude puts warnings after the result, where a long one cannot scroll them away.
func (a *app) writeThenConclude(ctx context.Context, hasResult bool, problems diag.List, write func() error) error {
	var err error
	if hasResult {
		err = write()
	}
	return cmp.Or(a.conclude(ctx, problems), err)
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version, as --version does",
		Args:  cobra.NoArgs,
		Run: func(command *cobra.Command, _ []string) {
			fmt.Fprintln(command.OutOrStdout(), "profcov version", version.String())
		},
	}
}
