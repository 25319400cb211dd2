package native

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/engine"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/render/annotate"
)

func (a *app) showCommand() *cobra.Command {
	var request engine.ReportRequest
	var sources sourceFlags
	request.Filter.AllFiles = true
	command := &cobra.Command{
		Use:   "show SOURCE [PATH...]",
		Short: "Print a source file with its counts, branches and MC/DC",
		Long: "Print a source file with the count of each line, the code that never ran, and its\nbranches and MC/DC decisions. SOURCE is its path, or enough of the end of it.\n\n" +
			pathsHelp + "\nThe default is the current folder.",
		Example: "  profcov show src/parse.c build/\n  profcov show lib.rs target/",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if info, err := os.Stat(args[0]); err == nil && info.IsDir() {
				return fmt.Errorf("%s is a folder; the source file comes first", args[0])
			}
			if err := sources.apply(&request); err != nil {
				return err
			}
			a.setPaths(&request.Request, args[1:])
			return a.show(command.Context(), args[0], &request)
		},
	}
	sources.add(command)
	addMarkersFlag(command, &request)
	addStrictFlag(command, &request.Request)
	addMemoryFlag(command, &request.Request)
	return command
}

func (a *app) show(ctx context.Context, wanted string, request *engine.ReportRequest) error {
	report, problems := a.loadReport(ctx, request)
	if report == nil {
		return a.conclude(ctx, problems)
	}
	file, err := report.View(wanted)
	if err := cmp.Or(a.conclude(ctx, report.Summary.Problems), err); err != nil {
		return err
	}
	return fileio.WriteFile("-", a.Out, func(w io.Writer) error { return annotate.Write(w, file, a.colors(a.Out)) })
}
