package native

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/engine"
	"github.com/profcov/profcov/internal/fileio"
)

func (a *app) whoCommand() *cobra.Command {
	var request engine.ReportRequest
	var sources sourceFlags
	request.Filter.AllFiles = true
	command := &cobra.Command{
		Use:   "who SOURCE:LINE [PATH...]",
		Short: "List the profiles, and so the tests, that reached a line",
		Long: "List the profiles that reached a line: the count, a tab and the path, highest count first.\nSOURCE is the file's path, or enough of the end of it.\n\n" +
			pathsHelp + "\nThe default is the current folder.",
		Example: "  profcov who src/parse.c:120 build/",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			colon := strings.LastIndexByte(args[0], ':')
			line, err := strconv.ParseUint(args[0][colon+1:], 10, 32)
			if err != nil || line == 0 || colon <= 0 {
				return fmt.Errorf("%q is not SOURCE:LINE, such as src/parse.c:120", args[0])
			}
			if err := sources.apply(&request); err != nil {
				return err
			}
			a.setPaths(&request.Request, args[1:])
			return a.who(command.Context(), args[0][:colon], uint32(line), &request)
		},
	}
	sources.add(command)
	addStrictFlag(command, &request.Request)
	return command
}

func (a *app) who(ctx context.Context, source string, line uint32, request *engine.ReportRequest) error {
	visits, problems := engine.Who(ctx, request, source, line)
	return a.writeThenConclude(ctx, problems.Worst() != diag.Error, problems, func() error {
		if len(visits) == 0 {
			fmt.Fprintf(a.Err, "No profile reached %s:%d.\n", diag.Printable(source), line)
		}
		return fileio.WriteFile("-", a.Out, func(w io.Writer) error {
			for _, visit := range visits {
				fmt.Fprintf(w, "%d\t%s\n", visit.Count, diag.Printable(visit.Path))
			}
			return nil
		})
	})
}
