package native

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/hot"
	"github.com/profcov/profcov/internal/pipeline"
)

// hotFlags are the flags of hot.
type hotFlags struct {
	options  config.Options
	maxStale string
	limit    uint
	asJSON   bool
}

func (a *app) hotCommand() *cobra.Command {
	var f hotFlags
	command := &cobra.Command{
		Use:   "hot [PATH...]",
		Short: "List the hottest functions of a profile, and say how stale it is",
		Long: "List the functions with the most counts. Given today's instrumented binary, also say what share\n" +
			"of the counts the compiler will discard, and which functions changed, went or are new.\n\n" +
			defaultPathsHelp,
		Example: `  profcov hot app.profdata
  profcov hot app app.profdata --max-stale 10
  profcov hot june.profdata --against april.profdata`,
		RunE: func(command *cobra.Command, paths []string) error {
			if command.Flags().Changed("against") && f.options.Hot.Against == "" {
				return errors.New("--against is empty")
			}
			if command.Flags().Changed("max-stale") {
				most, err := strconv.ParseFloat(strings.TrimSuffix(f.maxStale, "%"), 64)
				if err != nil || math.IsNaN(most) || most < 0 || most > 100 {
					return fmt.Errorf("--max-stale takes a percentage from 0 to 100, not %q", f.maxStale)
				}
				f.options.Hot.MaxStale = &most
			}
			a.setPaths(&f.options, paths)
			return a.hot(command.Context(), &f)
		},
	}
	flags := command.Flags()
	flags.StringVar(&f.maxStale, "max-stale", "",
		"exit with 3 if the compiler will discard more than `PERCENT` of the counts")
	flags.StringVar(&f.options.Hot.Against, "against", "", "show what moved since `PROFILE`, an earlier training")
	flags.UintVar(&f.limit, "limit", 20, "list at most `N` functions in each list; 0 lists all")
	flags.BoolVar(&f.asJSON, "json", false, "write JSON")
	keepFromSettings(command, "limit")
	addDemanglerFlag(command, &f.options)
	addStrictFlag(command, &f.options)
	return command
}

func (a *app) hot(ctx context.Context, f *hotFlags) error {
	watched, stop := a.showProgress(ctx)
	trainings, problems := pipeline.Hot(watched, &f.options)
	stop()
	limit := int(min(f.limit, math.MaxInt32))
	write := func(w io.Writer) error {
		if f.asJSON {
			return hot.WriteJSON(w, trainings, limit, problems)
		}
		return hot.WriteText(w, trainings, limit)
	}
	toStdout := func() error { return fileio.WriteFile("-", a.Out, write) }
	return a.writeThenConclude(ctx, trainings != nil, problems, toStdout)
}
