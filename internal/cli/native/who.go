package native

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/pipeline"
)

func (a *app) whoCommand() *cobra.Command {
	options := config.Options{Sources: config.Sources{AllFiles: true}}
	var sources sourceFlags
	command := &cobra.Command{
		Use:   "who SOURCE:LINE [PATH...]",
		Short: "List the profiles, and so the tests, that reached a line",
		Long: "List the profiles that reached a line: the count, a tab and the path, highest count first.\n" +
			"SOURCE is the file's path, or enough of the end of it.\n\n" + defaultPathsHelp,
		Example: "  profcov who src/parse.c:120 build/",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			source, line, err := parseLocation(args[0])
			if err != nil {
				return err
			}
			if err := sources.apply(&options.Sources); err != nil {
				return err
			}
			a.setPaths(&options, args[1:])
			return a.who(command.Context(), source, line, &options)
		},
	}
	sources.add(command)
	addStrictFlag(command, &options)
	return command
}

// parseLocation splits SOURCE:LINE at its last colon, since a path may have others.
func parseLocation(text string) (source string, line uint32, err error) {
	colon := strings.LastIndexByte(text, ':')
	number, err := strconv.ParseUint(text[colon+1:], 10, 32)
	if err != nil || number == 0 || colon <= 0 {
		return "", 0, fmt.Errorf("%q is not SOURCE:LINE, such as src/parse.c:120", text)
	}
	return text[:colon], uint32(number), nil
}

func (a *app) who(ctx context.Context, source string, line uint32, options *config.Options) error {
	visits, problems := pipeline.Who(ctx, options, source, line)
	return a.writeThenConclude(ctx, !problems.Failed(), problems, func() error {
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
