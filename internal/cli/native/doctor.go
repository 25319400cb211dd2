package native

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/doctor"
	"github.com/profcov/profcov/internal/engine"
	"github.com/profcov/profcov/internal/fileio"
)

func (a *app) doctorCommand() *cobra.Command {
	var request engine.Request
	var asJSON bool
	command := &cobra.Command{
		Use:   "doctor [PATH...]",
		Short: "Describe binaries and profiles, and explain what is wrong with them",
		Long: "Describe each binary and profile, say which belong together, and explain every\nproblem with its fix. The exit status is 1 if there is a problem.\n\n" +
			pathsHelp + "\nThe default is the current folder.",
		Example: "  profcov doctor build/\n  profcov doctor app.wasm default.profraw --json",
		RunE: func(command *cobra.Command, paths []string) error {
			a.setPaths(&request, paths)
			var found *engine.Examination
			request.Progress = new(engine.Progress)
			a.withProgress(request.Progress, func() { found = engine.Examine(command.Context(), &request) })
			if err := command.Context().Err(); err != nil {
				return err
			}
			err := fileio.WriteFile("-", a.Out, func(w io.Writer) error {
				if asJSON {
					return doctor.WriteJSON(w, found)
				}
				return doctor.WriteText(w, found, a.colors(a.Out))
			})
			if err == nil && found.Problems.Worst() > diag.Note {
				return exitFailed
			}
			return err
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "write JSON")
	addMemoryFlag(command, &request)
	return command
}
