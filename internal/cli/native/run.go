package native

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/capture/process"
	"github.com/profcov/profcov/internal/capture/wasm"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/engine"
	"github.com/profcov/profcov/internal/fileio"
)

type runOptions struct {
	reportOptions
	module  wasm.Command
	profile string
}

func (a *app) runCommand() *cobra.Command {
	var options runOptions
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
			if err := options.check(command, "profile"); err != nil {
				return err
			}
			return a.run(command.Context(), args, &options)
		},
	}
	options.addFlags(command)
	flags := command.Flags()
	flags.SetInterspersed(false)
	flags.StringVar(&options.profile, "profile", "", "keep the counts in `FILE`, as an indexed profile")
	flags.StringArrayVar(&options.request.Builds, "binaries", nil, "also look for binaries in `PATH`; may be repeated")
	flags.StringVar(&options.module.Invoke, "invoke", "", "call the module's export `NAME`, with the ARGs as numbers")
	flags.StringArrayVar(&options.module.Folders, "dir", nil, "let the module use `FOLDER`, or HOST::GUEST; may be repeated")
	flags.StringArrayVar(&options.module.Env, "env", nil, "give the module `NAME=VALUE`, or NAME as it is here; may be repeated")
	return command
}

func (a *app) run(ctx context.Context, args []string, options *runOptions) (err error) {
	request, stdout := &options.request.Request, a.Out
	if slices.ContainsFunc(request.Outputs, fileio.IsStdout) {
		stdout = a.Err
	}
	for _, path := range request.Builds {
		if _, err := os.Stat(path); err != nil {
			return diag.From(err, diag.InputUnreadable)
		}
	}
	// What can be known now must not cost a whole run of the tests.
	if err := cmp.Or(options.request.ReadDiff(ctx), engine.CheckOutputs(options.outputs)); err != nil {
		return err
	}
	var status int
	if isModule(args[0]) {
		status, err = a.runModule(ctx, args, stdout, options)
	} else if m := &options.module; m.Invoke != "" || len(m.Folders)+len(m.Env) > 0 {
		return fmt.Errorf("--invoke, --dir and --env are for WebAssembly modules, and %s is none", args[0])
	} else {
		var folder string
		if folder, err = os.MkdirTemp("", "profcov-run-"); err != nil {
			return diag.From(err, diag.OutputUnwritable)
		}
		defer os.RemoveAll(folder)
		status, err = a.runNative(args, stdout, folder, request)
	}
	if err != nil {
		return err
	}
	// A signal that was meant for the command must not cost its report.
	ctx, stop := signal.NotifyContext(context.WithoutCancel(ctx), os.Interrupt, syscall.SIGTERM)
	defer stop()
	err = cmp.Or(a.keepProfile(ctx, options), a.report(ctx, &options.reportOptions))
	if status == 0 {
		return err
	}
	if problem, isProblem := errors.AsType[*diag.Diagnostic](err); isProblem {
		a.print(diag.List{problem})
	}
	fmt.Fprintf(a.Err, "profcov: %s ended with status %d\n", diag.Printable(args[0]), status)
	return exitStatus(status)
}

func isModule(path string) bool {
	source, err := fileio.Open(path)
	if err != nil {
		return strings.HasSuffix(path, ".wasm")
	}
	defer source.Close()
	head, _ := source.Head(make([]byte, 4))
	return string(head) == "\x00asm"
}

func (a *app) runModule(ctx context.Context, args []string, stdout io.Writer, options *runOptions) (int, error) {
	command, request := &options.module, &options.request
	command.Args, command.Stdin, command.Stdout, command.Stderr = args, a.In, stdout, a.Err
	for i, variable := range command.Env {
		if !strings.Contains(variable, "=") {
			command.Env[i] += "=" + a.Getenv(variable)
		}
	}
	result, err := wasm.Run(ctx, command)
	if err != nil {
		return 0, err
	}
	if result.Trap != nil {
		for _, line := range fileio.Lines(result.Trap.Error()) {
			fmt.Fprintln(a.Err, diag.Printable(line))
		}
	}
	if len(command.Folders) > 0 && !engine.IsInstrumented(args[0]) {
		// A --coverage build has only the .gcda files that its runtime wrote.
		for _, folder := range command.Folders {
			request.Paths = append(request.Paths, strings.Split(folder, "::")[0])
		}
		return result.Status, nil
	}
	request.Paths = args[:1]
	request.Memory = []engine.Memory{{Path: "the memory of " + args[0], Data: append([]byte{}, result.Memory...), HasAddress: true, Trap: result.Trap}}
	return result.Status, nil
}

func (a *app) runNative(args []string, stdout io.Writer, folder string, request *engine.Request) (int, error) {
	command := exec.Command(args[0], args[1:]...)
	command.Stdin, command.Stdout, command.Stderr = a.In, stdout, a.Err
	a.PassesOnSignals.Store(true)
	result, err := process.Run(command, folder)
	if err != nil {
		return 0, err
	}
	request.Paths, request.Writers = []string{folder}, map[string]string{}
	const elsewhereFix = "if the build is not below the current folder, name it with --binaries"
	request.Fixes = map[diag.Code]string{diag.NoMapping: elsewhereFix, diag.NotesMissing: elsewhereFix,
		diag.NoProfile: "build with -fprofile-instr-generate -fcoverage-mapping (clang), -Cinstrument-coverage (rustc) or --coverage (GCC), and let the program exit normally"}
	elsewhere := []string{command.Path, a.Getenv("CARGO_TARGET_DIR")}
	for path, p := range result.Processes {
		request.Writers[path] = strings.TrimSuffix(fmt.Sprintf("process %d, %s", p.ID, p.CommandLine), ", ")
		elsewhere = append(elsewhere, p.Binaries...)
	}
	request.Builds = slices.Concat([]string{"."}, request.Builds, slices.Compact(slices.Sorted(slices.Values(elsewhere))))
	return result.Status, nil
}

// keepProfile leaves it to the report to explain what is wrong with the inputs.
func (a *app) keepProfile(ctx context.Context, options *runOptions) error {
	if options.profile == "" {
		return nil
	}
	request := engine.MergeRequest{Request: options.request.Request, Salvage: true}
	request.Outputs = []string{options.profile}
	request.Fixes = map[diag.Code]string{diag.NoProfile: "--profile keeps only LLVM's counts, not gcov's"}
	merged, problems := engine.Merge(ctx, &request)
	if problems.Has(diag.Strict) {
		return a.conclude(ctx, problems)
	} else if merged == nil {
		return problems[len(problems)-1]
	}
	return fileio.WriteFile(options.profile, a.Out, merged.Write)
}
