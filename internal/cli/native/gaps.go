package native

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/gaps"
	"github.com/profcov/profcov/internal/pipeline"
	"github.com/profcov/profcov/internal/srcpath"
)

// gapsFlags are the flags of gaps.
type gapsFlags struct {
	options config.Options
	sources sourceFlags
	limit   uint
	asJSON  bool
}

func (a *app) gapsCommand() *cobra.Command {
	var f gapsFlags
	command := &cobra.Command{
		Use:   "gaps [PATH...]",
		Short: "List what to test next, the largest gap first",
		Long: "List the code that never ran with the condition that guards it, the functions that were never\n" +
			"called, and the missing MC/DC tests, each as FILE:LINE:COLUMN: MESSAGE.\n\n" + defaultPathsHelp,
		Example: "  profcov gaps build/ --limit 20\n  profcov gaps build/ --diff main",
		RunE: func(command *cobra.Command, paths []string) error {
			if command.Flags().Changed("diff") && f.options.Gate.Diff == "" {
				return errors.New("--diff is empty")
			}
			if err := cmp.Or(checkExclusions(&f.options), f.sources.apply(&f.options.Sources)); err != nil {
				return err
			}
			a.setPaths(&f.options, paths)
			return a.gaps(command.Context(), &f)
		},
	}
	flags := command.Flags()
	flags.StringVar(&f.options.Gate.Diff, "diff", "",
		"list only the gaps in lines changed since `REF`, or in those of a unified diff in that file")
	flags.UintVar(&f.limit, "limit", 0, "list at most `N` gaps; 0 lists all")
	flags.BoolVar(&f.asJSON, "json", false, "write JSON")
	addFilterFlags(command, &f.options.Sources)
	f.sources.add(command)
	addExclusionFlags(command, &f.options)
	addDemanglerFlag(command, &f.options)
	addStrictFlag(command, &f.options)
	addMemoryFlag(command, &f.options)
	return command
}

func (a *app) gaps(ctx context.Context, f *gapsFlags) error {
	diff, err := pipeline.ReadDiff(ctx, &f.options)
	if err != nil {
		return err
	}
	watched, stop := a.showProgress(ctx)
	all, problems := pipeline.Gaps(watched, &f.options, diff)
	stop()
	shown := all
	if f.limit > 0 && f.limit < uint(len(all)) {
		shown = all[:f.limit]
	}
	write := func(w io.Writer) error {
		if f.asJSON {
			return gaps.WriteJSON(w, shown, len(all), problems)
		}
		if len(all) == 0 {
			fmt.Fprintln(a.Err, "No gap found.")
		}
		return gaps.WriteText(w, fromFolder(f.options.Sources.Folder, shown))
	}
	return a.writeThenConclude(ctx, !problems.Failed(), problems, func() error { return fileio.WriteFile("-", a.Out, write) })
}

// fromFolder shortens the paths that lie below a folder, in place.
func fromFolder(folder string, all []gaps.Gap) []gaps.Gap {
	for i := range all {
		all[i].Path, _ = srcpath.Below(srcpath.Resolve("", folder), all[i].Path)
	}
	return all
}
