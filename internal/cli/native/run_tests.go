package native

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"github.com/profcov/profcov/internal/capture/process"
	"github.com/profcov/profcov/internal/capture/suite"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/load"
)

// defaultLimit is the time limit of a test that has no other. It is the one that CMake's projects have.
const defaultLimit = 25 * time.Minute

// testFlags are the flags of run that make it run each test by itself.
type testFlags struct {
	perTest       bool
	each, timeout string
	jobs          int
	// limit is timeout as a number.
	limit time.Duration
}

func (f *testFlags) add(flags *pflag.FlagSet) {
	flags.BoolVar(&f.perTest, "per-test", false,
		"run each test of ctest, cargo test or a GoogleTest program by itself, and keep its coverage")
	flags.StringVar(&f.each, "each", "",
		"run the command as a test for each file in `FOLDER`, or each line of @LIST, with {} for it")
	flags.IntVarP(&f.jobs, "jobs", "j", 0, "run `N` tests at once (default 1, or ctest's own -j)")
	flags.StringVar(&f.timeout, "timeout", "", "kill a test after `TIME`, such as 30s or 5m; 0 is never (default 25m)")
}

func (f *testFlags) complete(flags *pflag.FlagSet) (err error) {
	f.perTest = f.perTest || f.each != ""
	switch {
	case flags.Changed("each") && f.each == "":
		return errors.New("--each is empty")
	case !f.perTest && (flags.Changed("jobs") || flags.Changed("timeout")):
		return errors.New("--jobs and --timeout need --per-test or --each")
	case flags.Changed("jobs") && f.jobs < 1:
		return fmt.Errorf("--jobs is %d, and must be 1 or more", f.jobs)
	case flags.Changed("timeout"):
		if f.limit, err = suite.ParseLimit(f.timeout); err != nil {
			return fmt.Errorf("--timeout: %w", err)
		}
	}
	return nil
}

// runTests runs each test of a command, and sets the inputs to what they counted. It returns those that failed.
func (a *app) runTests(ctx context.Context, args []string, folder string, f *runFlags) ([]suite.Outcome, error) {
	// The tests are in process groups of their own, where no signal from the terminal reaches them.
	signals := process.Heeded(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	ctx, stop := signal.NotifyContext(ctx, signals...)
	defer stop()
	command, builds, err := a.prepareCommand(args)
	if err != nil {
		return nil, err
	}
	place := a.surveyPlace(args, command.Path, builds, &f.options)
	tests, err := a.listTests(ctx, process.Command{Args: command.Args, Env: command.Environ()}, folder, &f.tests)
	var result *suite.Result
	log := testLog{app: a}
	if err == nil {
		log.total = len(tests.Tests)
		result, err = tests.Record(ctx, place.settings(folder), log.print)
	}
	if ctx.Err() != nil {
		return nil, exitInterrupted
	}
	if err != nil {
		return nil, err
	}

	var gcovData []string
	for _, data := range result.Recording.Gcov {
		gcovData = append(gcovData, data.Path)
	}
	notes := load.NotesOfData(sortedSet(gcovData), f.options.Sources.Folder)
	place.setInputs(&f.options, result.Binaries, result.Running, notes)
	f.options.Inputs.Recording = result.Recording
	f.options.Inputs.Problems = append(f.options.Inputs.Problems, result.Problems...)
	f.options.Tests.Wanted = true
	return log.failures, nil
}

func (a *app) listTests(
	ctx context.Context, command process.Command, folder string, f *testFlags,
) (*suite.Suite, error) {
	scratch := filepath.Join(folder, "listing")
	if err := os.Mkdir(scratch, 0o777); err != nil {
		return nil, diag.From(err, diag.OutputUnwritable)
	}
	defer os.RemoveAll(scratch)
	var tests *suite.Suite
	var err error
	if f.each != "" {
		tests, err = suite.Each(f.each, a.In, command)
	} else {
		tests, err = suite.Lister{Scratch: scratch, Log: a.Err}.List(ctx, command)
	}
	if err != nil {
		return nil, err
	}
	tests.Jobs = cmp.Or(f.jobs, tests.Jobs)
	tests.Limit = cmp.Or(tests.Limit, defaultLimit)
	if f.timeout != "" {
		tests.Limit = f.limit
	}
	return tests, nil
}

// testLog prints a line for each test that ends, and the output of one that failed.
type testLog struct {
	*app
	ended, total int
	failures     []suite.Outcome
}

func (l *testLog) print(outcome suite.Outcome) {
	l.ended++
	fmt.Fprintf(l.Err, "[%d/%d] %s (%.2f s)\n", l.ended, l.total, describeOutcome(outcome), outcome.Duration.Seconds())
	if !outcome.Result.IsFailure() {
		return
	}
	const mostLines = 200
	lines := fileio.Lines(string(outcome.Output))
	if len(lines) > mostLines {
		fmt.Fprintf(l.Err, "    (%d earlier lines are left out)\n", len(lines)-mostLines)
		lines = lines[len(lines)-mostLines:]
	}
	for _, line := range lines {
		fmt.Fprintln(l.Err, "    "+diag.Printable(strings.ReplaceAll(line, "\t", "    ")))
	}
	outcome.Output = nil
	l.failures = append(l.failures, outcome)
}

func describeOutcome(outcome suite.Outcome) string {
	text := outcome.Result.String() + ": " + outcome.Name
	if outcome.Reason != "" {
		text += ": " + outcome.Reason
	}
	return diag.Printable(text)
}

// concludeTests names the tests that failed, after the report. Their failure wins over the report's status.
func (a *app) concludeTests(failures []suite.Outcome, ofReport error) error {
	if len(failures) == 0 {
		return ofReport
	}
	a.printUnexplained(ofReport)
	fmt.Fprintf(a.Err, "profcov: %d of the tests did not pass\n", len(failures))
	for _, failure := range failures {
		fmt.Fprintln(a.Err, "  "+describeOutcome(failure))
	}
	return exitFailed
}
