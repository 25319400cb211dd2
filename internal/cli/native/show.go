package native

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/render/annotate"
)

func (a *app) showCommand() *cobra.Command {
	options := config.Options{Sources: config.Sources{AllFiles: true}}
	var sources sourceFlags
	var function string
	command := &cobra.Command{
		Use:   "show SOURCE[:FROM-TO] [PATH...]",
		Short: "Print a source file with its counts, branches and MC/DC",
		Long: "Print a source file with the count of each line, the code that never ran, and its\n" +
			"branches and MC/DC decisions. SOURCE is its path, or enough of the end of it.\n\n" + defaultPathsHelp,
		Example: "  profcov show src/parse.c build/\n  profcov show lib.rs:120-140 target/\n" +
			"  profcov show src/parse.c --function parse_number",
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if info, err := os.Stat(args[0]); err == nil && info.IsDir() {
				return fmt.Errorf("%s is a folder; the source file comes first", args[0])
			}
			if err := cmp.Or(checkExclusions(&options), sources.apply(&options.Sources)); err != nil {
				return err
			}
			if err := checkBaselineFlag(command, &options.Gate); err != nil {
				return err
			}
			a.setPaths(&options, args[1:])
			if function != "" {
				options.FunctionNames = true
			}
			return a.show(command.Context(), args[0], function, &options)
		},
	}
	command.Flags().StringVar(&function, "function", "", "print only the functions whose name matches `GLOB`")
	addBaselineFlag(command, &options.Gate)
	sources.add(command)
	addExclusionFlags(command, &options)
	addDemanglerFlag(command, &options)
	addStrictFlag(command, &options)
	addMemoryFlag(command, &options)
	return command
}

func (a *app) show(ctx context.Context, typed, function string, options *config.Options) error {
	wanted, within, err := splitRange(typed)
	if err != nil {
		return err
	}
	r, problems := a.loadReport(ctx, options, nil)
	if r == nil {
		return a.conclude(ctx, problems)
	}
	file, problems, unseen := r.View(wanted)
	verdict := a.conclude(ctx, problems)
	if err := cmp.Or(verdict, unseen); err != nil {
		return err
	}
	ranges, err := rangesToShow(file, r.Program.Names, within, function)
	if err != nil {
		return err
	}
	return fileio.WriteFile("-", a.Out, func(w io.Writer) error {
		return annotate.WriteRanges(w, file, ranges, a.colors(a.Out))
	})
}
