package native

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/cli/console"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/engine"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/render/table"
)

type reportOptions struct {
	request    engine.ReportRequest
	sources    sourceFlags
	outputs    []engine.Output
	thresholds []string
}

func (a *app) reportCommand() *cobra.Command {
	var options reportOptions
	command := &cobra.Command{
		Use:   "report [PATH...]",
		Short: "Report coverage as a table, HTML or files for other tools, and check it",
		Long:  "Report the coverage of every source file.\n\n" + pathsHelp + "\nLCOV and gcov files are inputs too. The default is the current folder.",
		Example: `  profcov report build/ --html cov/
  profcov report target/ --exclude 'tests/**' --lcov cov.info --json cov.json
  profcov report build/ --diff main --fail-under lines=80,patch=90
  profcov report linux.info windows.info --map-path 'D:\a\app=.' --cobertura c.xml`,
		RunE: func(command *cobra.Command, paths []string) error {
			if err := options.check(command); err != nil {
				return err
			}
			a.setPaths(&options.request.Request, paths)
			return a.report(command.Context(), &options)
		},
	}
	options.addFlags(command)
	addMemoryFlag(command, &options.request.Request)
	return command
}

func (o *reportOptions) addFlags(command *cobra.Command) {
	flags, filter := command.Flags(), &o.request.Filter
	for _, format := range engine.Formats() {
		if format.IsFolder() {
			flags.String(format.Name, "", "write "+format.Description+" into `FOLDER`")
		} else {
			flags.String(format.Name, "", "write "+format.Description+" to `FILE`; - is standard output")
		}
	}
	flags.StringVar(&o.request.Diff, "diff", "", "measure the lines changed since `REF`, or those of a unified diff in that file")
	flags.StringSliceVar(&o.thresholds, "fail-under", nil, "exit 3 below `METRIC=PERCENT,...`: lines, functions, regions, branches, mcdc or patch")
	flags.StringArrayVar(&filter.Include, "include", nil, "report only the source files that match `GLOB`; may be repeated")
	flags.StringArrayVar(&filter.Exclude, "exclude", nil, "leave out the source files that match `GLOB`; may be repeated")
	flags.BoolVar(&filter.AllFiles, "all-files", false, "keep the sources of the toolchain and of dependencies")
	addMarkersFlag(command, &o.request)
	o.sources.add(command)
	addStrictFlag(command, &o.request.Request)
}

func addMarkersFlag(command *cobra.Command, request *engine.ReportRequest) {
	command.Flags().BoolVar(&request.IgnoreMarkers, "no-markers", false, "count the code that LCOV_EXCL_LINE and its like exclude")
}

// check takes the names of any further flags that are outputs.
func (o *reportOptions) check(command *cobra.Command, names ...string) (err error) {
	r, flags := &o.request, command.Flags()
	for _, format := range engine.Formats() {
		if path := flags.Lookup(format.Name).Value.String(); flags.Changed(format.Name) {
			if format.IsFolder() && fileio.IsStdout(path) {
				return fmt.Errorf("--%s needs a folder", format.Name)
			}
			names, o.outputs = append(names, format.Name), append(o.outputs, engine.Output{Format: format, Path: path})
			r.Names = r.Names || format.NeedsNames
		}
	}
	if r.Outputs, err = checkOutputs(command, names...); err != nil {
		return err
	}
	switch r.Thresholds, err = engine.ParseThresholds(o.thresholds); {
	case err != nil:
		return fmt.Errorf("--fail-under: %w", err)
	// An unset variable in a script must not switch the gate off.
	case flags.Changed("fail-under") && len(r.Thresholds) == 0:
		return errors.New("--fail-under is empty")
	case flags.Changed("diff") && r.Diff == "":
		return errors.New("--diff is empty")
	case r.Diff == "" && slices.ContainsFunc(r.Thresholds, engine.Threshold.NeedsDiff):
		return errors.New("--fail-under patch needs --diff")
	}
	return o.sources.apply(r)
}

func (a *app) loadReport(ctx context.Context, request *engine.ReportRequest) (report *engine.Report, problems diag.List) {
	request.Progress = new(engine.Progress)
	a.withProgress(request.Progress, func() { report, problems = engine.LoadReport(ctx, request) })
	return report, problems
}

func (a *app) report(ctx context.Context, options *reportOptions) error {
	report, problems := a.loadReport(ctx, &options.request)
	if report == nil {
		return a.conclude(ctx, problems)
	}
	err := a.writeOutputs(ctx, report, options)
	verdict := a.conclude(ctx, report.Summary.Problems)
	if err != nil && ctx.Err() == nil {
		return err
	}
	return verdict
}

func (a *app) writeOutputs(ctx context.Context, report *engine.Report, options *reportOptions) (err error) {
	if slices.ContainsFunc(options.request.Outputs, fileio.IsStdout) {
		return report.Publish(ctx, options.outputs, a.Out)
	}
	a.withProgress(options.request.Progress, func() { err = report.Publish(ctx, options.outputs, a.Out) })
	if err != nil || report.Refused() {
		return err
	}
	return fileio.WriteFile("-", a.Out, func(w io.Writer) error {
		return table.Write(w, &report.Summary, table.Options{Width: console.Width(a.Out), Color: a.colors(a.Out)})
	})
}
