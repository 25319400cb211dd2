package native

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/capture/process"
	"github.com/profcov/profcov/internal/capture/wasm"
	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/pipeline"
	"github.com/profcov/profcov/internal/report"
)

// runFlags are the flags of run.
type runFlags struct {
	reportFlags
	module  wasm.Command
	profile string
}

func (a *app) runCommand() *cobra.Command {
	var f runFlags
	command := &cobra.Command{
		Use:   "run [flags] -- COMMAND|MODULE.wasm [ARG...]",
		Short: "Run a command or a WebAssembly module, and report what it covered",
		Long: `Run a command with its profiles going to a fresh folder, and report on them. Binaries
are found below the current folder. If the command fails, so does profcov, with its status.

A WebAssembly module needs no profile runtime: its counters are taken from its memory,
even after a trap. It gets no files and no environment unless you give them.`,
		Example: `  profcov run -- ctest --test-dir build
  profcov run --lcov cov.info -- cargo test
  profcov run --dir . -- app.wasm input.txt
  profcov run --invoke parse -- lib.wasm 10`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := f.complete(command, a.Getenv, "profile"); err != nil {
				return err
			}
			return a.run(command.Context(), args, &f)
		},
	}
	f.add(command)
	flags := command.Flags()
	flags.SetInterspersed(false)
	flags.StringVar(&f.profile, "profile", "", "keep the counts in `FILE`, as an indexed profile")
	flags.StringArrayVar(&f.options.Inputs.Builds, "binaries", nil, "also look for binaries in `PATH`; may be repeated")
	flags.StringVar(&f.module.Invoke, "invoke", "", "call the module's export `NAME`, with the ARGs as numbers")
	flags.StringArrayVar(&f.module.Folders, "dir", nil, "let the module use `FOLDER`, or HOST::GUEST; may be repeated")
	flags.StringArrayVar(&f.module.Env, "env", nil, "give the module `NAME=VALUE`, or NAME as it is here; may be repeated")
	return command
}

func (a *app) run(ctx context.Context, args []string, f *runFlags) error {
	diff, err := checkBeforeRun(ctx, &f.options)
	if err != nil {
		return err
	}
	stdout := a.Out
	if takesStdout(&f.options) {
		stdout = a.Err
	}
	if isModule(args[0]) {
		status, err := a.runModule(ctx, args, stdout, f)
		if err != nil {
			return err
		}
		return a.reportRun(ctx, args[0], status, f, diff)
	}
	if f.module.Invoke != "" || len(f.module.Folders)+len(f.module.Env) > 0 {
		return fmt.Errorf("--invoke, --dir and --env are for WebAssembly modules, and %s is none", args[0])
	}
	// From here on, main must not exit before the folder is removed.
	a.PassesOnSignals.Store(true)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	folder, err := os.MkdirTemp("", "profcov-run-")
	if err != nil {
		return diag.From(err, diag.OutputUnwritable)
	}
	defer os.RemoveAll(folder)
	status, err := a.runNative(args, stdout, folder, &f.options)
	if err != nil {
		return err
	}
	return a.reportRun(ctx, args[0], status, f, diff)
}

// checkBeforeRun finds the faults that must not cost a whole run of the tests.
// It returns the diff as it is before the command.
func checkBeforeRun(ctx context.Context, options *config.Options) (*report.Diff, error) {
	for _, path := range options.Inputs.Builds {
		if _, err := os.Stat(path); err != nil {
			return nil, diag.From(err, diag.InputUnreadable)
		}
	}
	diff, err := pipeline.ReadDiff(ctx, options)
	return diff, cmp.Or(err, report.CheckOutputs(options.Outputs))
}

// reportRun reports on a command that has ended. If the command failed, its status wins over the report's.
func (a *app) reportRun(ctx context.Context, name string, status int, f *runFlags, diff *report.Diff) error {
	// A signal that was meant for the command must not cost its report.
	signals := process.Heeded(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	ctx, stop := signal.NotifyContext(context.WithoutCancel(ctx), signals...)
	defer stop()
	unkept := a.keepProfile(ctx, f)
	diff, unreported := diffAfterRun(ctx, &f.options, diff)
	if unreported == nil {
		unreported = a.report(ctx, &f.options, diff)
	}
	err := cmp.Or(unkept, unreported)
	if status == 0 {
		return err
	}
	if problem, isProblem := errors.AsType[*diag.Diagnostic](err); isProblem {
		a.print(diag.List{problem})
	}
	fmt.Fprintf(a.Err, "profcov: %s ended with status %d\n", diag.Printable(name), status)
	return exitStatus(status)
}

// diffAfterRun reads the diff again, since a command may format or generate sources before it builds them.
// A diff from a pipe can be read only once, and stays as it was.
func diffAfterRun(ctx context.Context, options *config.Options, before *report.Diff) (*report.Diff, error) {
	info, err := os.Stat(options.Gate.Diff)
	isPipe := err == nil && !info.Mode().IsRegular() && !info.IsDir()
	if isPipe || options.Gate.Diff == "-" {
		return before, nil
	}
	return pipeline.ReadDiff(ctx, options)
}

// keepProfile writes --profile. It leaves it to the report to explain what is wrong with the inputs.
func (a *app) keepProfile(ctx context.Context, f *runFlags) error {
	if f.profile == "" {
		return nil
	}
	options := f.options
	options.Merge.Salvage = true
	options.Outputs = []config.Output{{Format: "profile", Path: f.profile}}
	options.Advice = map[diag.Code]string{diag.NoProfile: "--profile keeps only LLVM's counts, not gcov's"}
	merged, problems := pipeline.Merge(ctx, &options)
	switch {
	case problems.Has(diag.Strict):
		return a.conclude(ctx, problems)
	case merged == nil:
		// Errors are sorted last.
		return problems[len(problems)-1]
	}
	return fileio.WriteFile(f.profile, a.Out, merged.Write)
}
