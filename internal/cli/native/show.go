package native

import (
	"context"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/engine"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/render/annotate"
)

func (a *app) showCommand() *cobra.Command {
	var request engine.ReportRequest
	request.Filter.AllFiles = true
	command := &cobra.Command{
		Use:   "show SOURCE [PATH...]",
		Short: "Print a source file with its counts, branches and MC/DC",
		Long: "Print a source file with the count of each line, the code that never ran, and its\nbranches and MC/DC decisions. SOURCE is its path, or enough of the end of it.\n\n" +
			pathsHelp + "\nThe default is the current folder.",
		Example: "  profcov show src/parse.c build/\n  profcov show lib.rs target/",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			a.setPaths(&request.Request, args[1:])
			return a.show(command.Context(), args[0], &request)
		},
	}
	addStrictFlag(command, &request.Request)
	addMemoryFlag(command, &request.Request)
	return command
}

func (a *app) show(ctx context.Context, wanted string, request *engine.ReportRequest) error {
	report, problems := a.loadReport(ctx, request)
	if err := a.conclude(ctx, problems); err != nil {
		return err
	}
	index, err := report.Find(wanted, request.Filter.Root)
	if err != nil {
		return err
	}
	file := new(cover.Viewer).View(report.Program, index)
	// The path that the user gave serves when the build was made elsewhere.
	text, err := os.ReadFile(file.Path)
	if err != nil {
		if text, err = os.ReadFile(wanted); err != nil {
			return diag.Errorf(diag.SourceMissing, "cannot read the source file").In(file.Path).WithFix("give the path that it has on this machine")
		}
	}
	source := render.NewSource(text, file.Path)
	if !source.Fits(file) {
		changed := diag.Warnf(diag.SourceChanged, "the file has fewer lines than were compiled, so the counts may stand beside the wrong text").
			In(file.Path).WithFix("build and run the program again")
		if request.Strict {
			changed.Severity = diag.Error
		}
		if err := a.conclude(ctx, diag.List{changed}); err != nil {
			return err
		}
	}
	return fileio.WriteFile("-", a.Out, func(w io.Writer) error { return annotate.Write(w, file, source, a.colors(a.Out)) })
}
