package native

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/pipeline"
)

func (a *app) whoCommand() *cobra.Command {
	options := config.Options{Sources: config.Sources{AllFiles: true}}
	var sources sourceFlags
	var function string
	var change changeFlags
	command := &cobra.Command{
		Use:   "who SOURCE[:LINE[-LAST]] [PATH...]",
		Short: "List the tests that reached some code, or that a change needs",
		Long: "List the tests of a snapshot, or the profiles, that reached some code: the count, a tab and the\n" +
			"name, highest count first. SOURCE is the file's path, or enough of the end of it.\n\n" + defaultPathsHelp,
		Example: "  profcov who src/parse.c:120 tests.cov\n  profcov who src/parse.c:120-140 build/\n" +
			"  profcov who --function parse_number tests.cov\n  profcov who --diff main tests.cov",
		RunE: func(command *cobra.Command, args []string) error {
			if err := sources.apply(&options.Sources); err != nil {
				return err
			}
			if change.areGiven(command) {
				a.setPaths(&options, args)
				return a.whoForChange(command, &change, &options)
			}
			if function != "" {
				a.setPaths(&options, args)
				return a.who(command.Context(), pipeline.Question{Function: function}, function, &options)
			}
			question, err := parseQuestion(args)
			if err != nil {
				return err
			}
			a.setPaths(&options, args[1:])
			return a.who(command.Context(), question, args[0], &options)
		},
	}
	command.Flags().StringVar(&function, "function", "", "ask about the function of that `NAME`, in place of a SOURCE")
	change.add(command)
	command.MarkFlagsMutuallyExclusive("function", "diff")
	keepFromSettings(command, "function")
	sources.add(command)
	addDemanglerFlag(command, &options)
	addStrictFlag(command, &options)
	return command
}

// parseQuestion reads the first argument.
func parseQuestion(args []string) (question pipeline.Question, err error) {
	if len(args) == 0 {
		return question, errors.New("who needs a source, such as src/parse.c:120, or --function")
	}
	if info, err := os.Stat(args[0]); err == nil && info.IsDir() {
		return question, fmt.Errorf("%s is a folder; the source file comes first", args[0])
	}
	question.Source, question.Lines, err = splitRange(args[0])
	return question, err
}

func (a *app) who(ctx context.Context, question pipeline.Question, typed string, options *config.Options) error {
	answer, problems := pipeline.Who(ctx, options, question)
	return a.writeThenConclude(ctx, answer != nil, problems, func() error {
		switch {
		case len(answer.Visits) > 0:
		case answer.HasTests:
			fmt.Fprintf(a.Err, "No test reached %s.\n", diag.Printable(typed))
		default:
			fmt.Fprintf(a.Err, "No profile reached %s.\n", diag.Printable(typed))
		}
		return fileio.WriteFile("-", a.Out, func(w io.Writer) error {
			for _, visit := range answer.Visits {
				fmt.Fprintf(w, "%d\t%s\n", visit.Count, diag.Printable(visit.Name))
			}
			return nil
		})
	})
}
