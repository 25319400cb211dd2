package native

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/cli/console"
	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/pipeline"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/render/table"
	"github.com/profcov/profcov/internal/report"
)

// reportFlags are the flags that report and run share. Those that need no parsing go straight into options.
type reportFlags struct {
	options                    config.Options
	sources                    sourceFlags
	thresholds, fileThresholds []string
	limits                     limitFlags
}

func (a *app) reportCommand() *cobra.Command {
	var flags reportFlags
	command := &cobra.Command{
		Use:   "report [PATH...]",
		Short: "Report coverage as a table, HTML or files for other tools, and check it",
		Long: "Report the coverage of every source file.\n\n" + pathsHelp +
			"\nSnapshots, LCOV and gcov files are inputs too. The default is the current folder.",
		Example: `  profcov report build/ --html cov/
  profcov report target/ --exclude 'tests/**' --lcov cov.info --json cov.json
  profcov report build/ --diff main --fail-under lines=80,patch=90
  profcov report linux.info windows.info --map-path 'D:\a\app=.' --cobertura c.xml`,
		RunE: func(command *cobra.Command, paths []string) error {
			if err := flags.complete(command, a.Getenv); err != nil {
				return err
			}
			a.setPaths(&flags.options, paths)
			diff, err := pipeline.ReadDiff(command.Context(), &flags.options)
			if err != nil {
				return err
			}
			return a.report(command.Context(), &flags.options, diff)
		},
	}
	flags.add(command)
	addMemoryFlag(command, &flags.options)
	command.Flags().BoolVar(&flags.options.Tests.OfProfiles, "per-test", false,
		"take each profile for a test, under the name of its file")
	return command
}

func (f *reportFlags) add(command *cobra.Command) {
	flags := command.Flags()
	for _, format := range report.Formats() {
		if format.Name == report.HTML {
			flags.String(format.Name, "", "write "+format.Description+" into `FOLDER`, or into one FILE.html")
		} else {
			flags.String(format.Name, "", "write "+format.Description+" to `FILE`; - is standard output")
		}
	}
	flags.BoolVar(&f.options.Open, "open", false,
		"show the HTML in a browser; without --html, it goes to "+defaultPages)
	flags.StringVar(&f.options.Title, "title", "",
		"head the HTML with `TEXT`, not with the name of the project's folder")
	flags.BoolVar(&f.options.Tests.InLCOV, "lcov-tests", false, "give LCOV a record for each test, named in TN")
	flags.StringVar(&f.options.Gate.Diff, "diff", "",
		"measure the lines changed since `REF`, or those of a unified diff in that file")
	flags.StringSliceVar(&f.thresholds, "fail-under", nil,
		"exit 3 below `METRIC=PERCENT,...`: "+config.MetricNames())
	flags.StringSliceVar(&f.fileThresholds, "fail-under-file", nil, "exit 3 if any file is below `METRIC=PERCENT,...`")
	addBaselineFlag(command, &f.options.Gate)
	f.limits.add(command)
	flags.StringVar(&f.options.Table.Sort, "sort", "name", "order the table by `KEY`, the worst first: "+strings.Join(table.SortKeys(), ", "))
	flags.StringVar(&f.options.Table.By, "by", "file", "give the table a row for each `UNIT`: file or folder")
	flags.BoolVar(&f.options.Table.Missing, "missing", false, "add the lines that never ran to the table")

	addFilterFlags(command, &f.options.Sources)
	f.sources.add(command)
	addExclusionFlags(command, &f.options)
	addDemanglerFlag(command, &f.options)
	addStrictFlag(command, &f.options)
}

// complete checks the flags and finishes the options. It takes the names of any further flags that are outputs.
func (f *reportFlags) complete(command *cobra.Command, getenv func(string) string, outputFlags ...string) error {
	if f.options.Open {
		if err := askForPages(command); err != nil {
			return err
		}
	}
	for _, format := range report.Formats() {
		outputFlags = append(outputFlags, format.Name)
		if format.NeedsNames && command.Flags().Changed(format.Name) {
			f.options.FunctionNames = true
		}
	}
	outputs, err := readOutputs(command, outputFlags...)
	if err != nil {
		return err
	}
	f.options.Outputs = outputs
	f.options.OwnsProcess = true
	f.options.MaySave = command.Flags().Changed(report.Snapshot)
	tests := &f.options.Tests
	if tests.InLCOV && !slices.ContainsFunc(outputs, report.IsLCOV) {
		return errors.New("--lcov-tests needs --lcov or --lcov2")
	}
	tests.Required = tests.InLCOV
	tests.Wanted = tests.InLCOV || command.Flags().Changed(report.HTML)
	if command.Flags().Changed("cobertura") || command.Flags().Changed(report.HTML) {
		f.options.Time, err = parseEpoch(getenv("SOURCE_DATE_EPOCH"))
		if err != nil {
			return err
		}
	}
	if err := f.completeGate(command); err != nil {
		return err
	}
	if err := cmp.Or(checkExclusions(&f.options), table.Check(f.options.Table)); err != nil {
		return err
	}
	return f.sources.apply(&f.options.Sources)
}

// parseEpoch reads the date that a reproducible build asks for. An empty text gives the zero time.
func parseEpoch(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	// With 53 bits, the milliseconds cannot overflow.
	seconds, err := strconv.ParseUint(text, 10, 53)
	if err != nil {
		return time.Time{}, fmt.Errorf("SOURCE_DATE_EPOCH is %q, and must be a number of seconds since 1970", text)
	}
	return time.Unix(int64(seconds), 0), nil
}

func (f *reportFlags) completeGate(command *cobra.Command) error {
	thresholds, err := config.ParseThresholds(f.thresholds)
	if err != nil {
		return fmt.Errorf("--fail-under: %w", err)
	}
	gate := &f.options.Gate
	gate.Thresholds = thresholds
	gate.FileThresholds, err = config.ParseThresholds(f.fileThresholds)
	if err != nil {
		return fmt.Errorf("--fail-under-file: %w", err)
	}
	// An unset variable in a script must not switch the gate off.
	switch flags := command.Flags(); {
	case flags.Changed("fail-under") && len(thresholds) == 0:
		return errors.New("--fail-under is empty")
	case flags.Changed("fail-under-file") && len(gate.FileThresholds) == 0:
		return errors.New("--fail-under-file is empty")
	case flags.Changed("diff") && gate.Diff == "":
		return errors.New("--diff is empty")
	case gate.Diff == "" && slices.ContainsFunc(slices.Concat(thresholds, gate.FileThresholds), config.Threshold.NeedsDiff):
		return errors.New("--fail-under patch needs --diff")
	}
	return f.limits.apply(command, gate)
}

func (a *app) loadReport(ctx context.Context, options *config.Options, diff *report.Diff) (*report.Report, diag.List) {
	ctx, stop := a.showProgress(ctx)
	defer stop()
	return pipeline.Report(ctx, options, diff)
}

// report writes the outputs and the table, and then the diagnostics.
func (a *app) report(ctx context.Context, options *config.Options, diff *report.Diff) error {
	r, problems := a.loadReport(ctx, options, diff)
	return a.present(ctx, r, problems, options)
}

// present does that with what loadReport returned.
func (a *app) present(ctx context.Context, r *report.Report, problems diag.List, options *config.Options) error {
	if r == nil {
		return a.conclude(ctx, problems)
	}
	summary, err := a.publish(ctx, r, options)
	isWritten := err == nil && !summary.Problems.Has(diag.Strict)
	if isWritten && !takesStdout(options) {
		err = a.writeTable(summary, options.Table)
	}
	verdict := a.conclude(ctx, summary.Problems)
	if isWritten && options.Open && ctx.Err() == nil {
		a.openPages(ctx, options.Outputs)
	}
	if err != nil && ctx.Err() == nil {
		return err
	}
	return verdict
}

func (a *app) publish(ctx context.Context, r *report.Report, options *config.Options) (*render.Summary, error) {
	collectBefore(options.Outputs)
	// A status line would mix with an output on the same terminal.
	if takesStdout(options) {
		return r.Publish(ctx, options.Outputs, a.Out)
	}
	ctx, stop := a.showProgress(ctx)
	defer stop()
	return r.Publish(ctx, options.Outputs, a.Out)
}

func (a *app) writeTable(summary *render.Summary, layout config.Table) error {
	return fileio.WriteFile("-", a.Out, func(w io.Writer) error {
		return table.Write(w, summary, table.Options{Width: console.Width(a.Out), Color: a.colors(a.Out), Table: layout})
	})
}
