package native

import (
	"cmp"
	"context"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/cli/console"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/engine"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/render/jsonout"
	"github.com/profcov/profcov/internal/render/lcovout"
	"github.com/profcov/profcov/internal/render/table"
	"github.com/profcov/profcov/internal/srcpath"
)

// output is a format that a flag can ask for.
type output struct {
	flag, help  string
	newRenderer func(io.Writer, *cover.Program) render.Renderer
	path        string
}

type reportOptions struct {
	request engine.ReportRequest
	outputs []output
}

func (a *app) reportCommand() *cobra.Command {
	var options reportOptions
	command := &cobra.Command{
		Use:   "report [PATH...]",
		Short: "Report coverage as a table, LCOV or JSON",
		Long:  "Report the coverage of every source file.\n\n" + pathsHelp + "\nThe default is the current folder.",
		Example: `  profcov report build/
  profcov report target/ --exclude 'tests/**' --lcov cov.info --json cov.json
  profcov report app default.profraw --lcov - | genhtml -o html /dev/stdin`,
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
	o.outputs = []output{
		{flag: "lcov", help: "an LCOV tracefile", newRenderer: func(w io.Writer, p *cover.Program) render.Renderer { return &lcovout.Renderer{Out: w, Program: p} }},
		{flag: "json", help: "JSON", newRenderer: func(w io.Writer, p *cover.Program) render.Renderer { return &jsonout.Renderer{Out: w, Program: p} }},
	}
	flags, filter := command.Flags(), &o.request.Filter
	for i := range o.outputs {
		flags.StringVar(&o.outputs[i].path, o.outputs[i].flag, "", "write "+o.outputs[i].help+" to `FILE`; - is standard output, in place of the table")
	}
	flags.StringArrayVar(&filter.Include, "include", nil, "report only the source files that match `GLOB`; may be repeated")
	flags.StringArrayVar(&filter.Exclude, "exclude", nil, "leave out the source files that match `GLOB`; may be repeated")
	flags.BoolVar(&filter.AllFiles, "all-files", false, "keep the sources of the toolchain and of dependencies")
	addStrictFlag(command, &o.request.Request)
}

func (o *reportOptions) check(command *cobra.Command) (err error) {
	var flags []string
	for _, out := range o.outputs {
		flags = append(flags, out.flag)
	}
	o.request.Outputs, err = checkOutputs(command, flags...)
	o.request.Names = len(o.request.Outputs) > 0
	return cmp.Or(err, o.request.Filter.Check())
}

func (a *app) loadReport(ctx context.Context, request *engine.ReportRequest) (report *engine.Report, problems diag.List) {
	if folder, err := os.Getwd(); err == nil {
		request.Filter.Root = srcpath.Resolve("", folder)
	}
	request.Progress = new(engine.Progress)
	a.withProgress(request.Progress, func() { report, problems = engine.LoadReport(ctx, request) })
	return report, problems
}

func (a *app) report(ctx context.Context, options *reportOptions) error {
	report, problems := a.loadReport(ctx, &options.request)
	return a.writeThenConclude(ctx, report != nil, problems, func() error { return a.writeOutputs(ctx, report, options) })
}

func (a *app) writeOutputs(ctx context.Context, report *engine.Report, options *reportOptions) (err error) {
	var renderers []render.Renderer
	var files []*fileio.Output
	stdoutIsFree := true
	for _, out := range options.outputs {
		if out.path == "" {
			continue
		}
		file, err := fileio.Create(out.path, a.Out)
		if err != nil {
			return err
		}
		defer file.Discard()
		files, renderers = append(files, file), append(renderers, out.newRenderer(file, report.Program))
		stdoutIsFree = stdoutIsFree && !fileio.IsStdout(out.path)
	}
	if write := func() { err = report.Write(ctx, renderers) }; stdoutIsFree {
		a.withProgress(options.request.Progress, write)
	} else {
		write()
	}
	for _, file := range files {
		if err == nil {
			err = file.Commit()
		}
	}
	if err != nil || !stdoutIsFree {
		return err
	}
	return fileio.WriteFile("-", a.Out, func(w io.Writer) error {
		return table.Write(w, &report.Summary, table.Options{Width: console.Width(a.Out), Color: a.colors(a.Out)})
	})
}
