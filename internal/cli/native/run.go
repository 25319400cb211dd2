package native

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/capture/process"
	"github.com/profcov/profcov/internal/capture/wasm"
	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/pipeline"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/report"
)

// runFlags are the flags of run.
type runFlags struct {
	reportFlags
	module  wasm.Command
	profile string
	tests   testFlags
}

func (a *app) runCommand() *cobra.Command {
	var f runFlags
	command := &cobra.Command{
		Use:   "run [flags] -- COMMAND|MODULE.wasm [ARG...]",
		Short: "Run a command or a WebAssembly module, and report what it covered",
		Long: `Run a command with its profiles going to a fresh folder, and report on them. Binaries
are found below the current folder. If the command fails, so does profcov, with its status.

Cargo needs no flags: unless the project instruments itself, its workspace is built
with coverage in target/profcov.

With --per-test or --each, every test runs by itself, and --save keeps the coverage of
each. If any test fails, crashes or runs out of time, the status is 1.

A WebAssembly module needs no profile runtime: its counters are taken from its memory,
even after a trap. It gets no files and no environment unless you give them.`,
		Example: `  profcov run -- ctest --test-dir build
  profcov run --lcov cov.info -- cargo test
  profcov run --profile app.profdata -- ./app-for-pgo
  profcov run --per-test --save tests.cov -- ctest --test-dir build -j8
  profcov run --each corpus --save corpus.cov -- ./fuzzer {}
  profcov run --dir . -- app.wasm input.txt
  profcov run --invoke parse -- lib.wasm 10`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := f.complete(command, a.Getenv, "profile"); err != nil {
				return err
			}
			if err := f.tests.complete(command.Flags()); err != nil {
				return err
			}
			a.settings.complete(&f.options)
			return a.run(command.Context(), args, &f)
		},
	}
	f.add(command)
	flags := command.Flags()
	flags.SetInterspersed(false)
	f.tests.add(flags)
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
		if f.tests.perTest {
			return errors.New("--per-test and --each cannot run a WebAssembly module")
		}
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
	if f.tests.perTest {
		failures, err := a.runTests(ctx, args, folder, f)
		if err != nil {
			return err
		}
		return a.concludeTests(failures, a.reportRun(ctx, args[0], 0, f, diff))
	}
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
	return diff, cmp.Or(err, report.CheckOutputs(options.Outputs), pipeline.CheckBaseline(ctx, options))
}

// reportRun reports on a command that has ended. If the command failed, its status wins over the report's.
func (a *app) reportRun(ctx context.Context, name string, status int, f *runFlags, diff *report.Diff) error {
	// A signal that was meant for the command must not cost its report.
	signals := process.Heeded(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	ctx, stop := signal.NotifyContext(context.WithoutCancel(ctx), signals...)
	defer stop()
	err := a.publishRun(ctx, f, diff)
	if status == 0 {
		return err
	}
	a.printUnexplained(err)
	fmt.Fprintf(a.Err, "profcov: %s ended with status %d\n", diag.Printable(name), status)
	return exitStatus(status)
}

// printUnexplained prints the error of a report whose status gives way to another.
func (a *app) printUnexplained(err error) {
	if problem, isProblem := errors.AsType[*diag.Diagnostic](err); isProblem {
		a.print(diag.List{problem})
	}
}

// publishRun writes the profile and the report. A build for PGO has no coverage mapping, which
// is no fault if the profile is all that was asked for.
func (a *app) publishRun(ctx context.Context, f *runFlags, diff *report.Diff) error {
	kept, unkept := a.keepProfile(ctx, f)
	wantsOnlyProfile := kept != nil && !asksForCoverage(&f.options)
	if wantsOnlyProfile && kept.isIRLevel {
		return a.announce(ctx, f.profile, kept)
	}
	diff, err := diffAfterRun(ctx, &f.options, diff)
	if err != nil {
		return cmp.Or(unkept, err)
	}
	r, problems := a.loadReport(ctx, &f.options, diff)
	if wantsOnlyProfile && r == nil && problems.Has(diag.NoMapping) {
		return a.announce(ctx, f.profile, kept)
	}
	// If the report fails for the same reason as the profile, it says so for both.
	if problem, isProblem := errors.AsType[*diag.Diagnostic](unkept); isProblem && r == nil && problems.Has(problem.Code) {
		unkept = nil
	}
	return cmp.Or(unkept, a.present(ctx, r, problems, &f.options))
}

// asksForCoverage reports whether there is a gate, or an output other than the profile.
func asksForCoverage(options *config.Options) bool {
	isReport := func(output config.Output) bool { return output.Format != "profile" }
	hasGate := options.Gate.Diff != "" || options.Gate.Baseline != "" || len(options.Gate.Thresholds) > 0
	return hasGate || slices.ContainsFunc(options.Outputs, isReport)
}

// announce ends a run that has a profile and no report.
func (a *app) announce(ctx context.Context, path string, kept *keptProfile) error {
	fmt.Fprintf(a.Err, "profcov: wrote %s; there is no coverage to report\n", diag.Printable(path))
	return a.conclude(ctx, kept.problems)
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

// keptProfile describes the file that --profile wrote.
type keptProfile struct {
	isIRLevel bool
	// problems are not printed yet, since a report would repeat them.
	problems diag.List
}

// keepProfile writes --profile. It returns nil if that was not asked for or could not be done.
func (a *app) keepProfile(ctx context.Context, f *runFlags) (*keptProfile, error) {
	if f.profile == "" {
		return nil, nil
	}
	options := f.options
	options.Merge.Salvage = true
	options.Outputs = []config.Output{{Format: "profile", Path: f.profile}}
	options.Advice = map[diag.Code]string{}
	maps.Copy(options.Advice, f.options.Advice)
	options.Advice[diag.NoProfile] = "--profile keeps only LLVM's counts, not gcov's"
	merged, problems := pipeline.Merge(ctx, &options)
	switch {
	case problems.Has(diag.Strict):
		return nil, a.conclude(ctx, problems)
	case merged == nil:
		// Errors are sorted last.
		return nil, problems[len(problems)-1]
	}
	if err := fileio.WriteFile(f.profile, a.Out, merged.Write); err != nil {
		return nil, err
	}
	return &keptProfile{isIRLevel: merged.Profile.Kind.Has(profile.IR), problems: problems}, nil
}
