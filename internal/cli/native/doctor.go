package native

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/doctor"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/pipeline"
)

func (a *app) doctorCommand() *cobra.Command {
	var options config.Options
	var asJSON, all bool
	command := &cobra.Command{
		Use:   "doctor [PATH...]",
		Short: "Describe binaries and profiles, and explain what is wrong with them",
		Long: "Say whether anything is wrong, explain every problem with its fix, and describe\n" +
			"the binaries and profiles. The exit status is 1 if there is a problem.\n\n" + defaultPathsHelp,
		Example: "  profcov doctor build/\n  profcov doctor app.wasm default.profraw --json",
		RunE: func(command *cobra.Command, paths []string) error {
			a.setPaths(&options, paths)
			return a.doctor(command.Context(), &options, asJSON, all)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "write JSON")
	command.Flags().BoolVar(&all, "all", false, "describe each file, however many there are, as JSON always does")
	addDemanglerFlag(command, &options)
	addMemoryFlag(command, &options)
	return command
}

func (a *app) doctor(ctx context.Context, options *config.Options, asJSON, all bool) error {
	watched, stop := a.showProgress(ctx)
	found := pipeline.Examine(watched, options)
	stop()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	err := fileio.WriteFile("-", a.Out, func(w io.Writer) error {
		if asJSON {
			return doctor.WriteJSON(w, found)
		}
		return doctor.WriteText(w, found, doctor.TextOptions{Color: a.colors(a.Out), All: all})
	})
	if err == nil && found.Problems.Worst() > diag.Note {
		return exitFailed
	}
	return err
}
