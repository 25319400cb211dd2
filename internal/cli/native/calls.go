package native

import (
	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/engine"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/render/callsout"
)

func (a *app) callsCommand() *cobra.Command {
	var request engine.Request
	var asTSV bool
	command := &cobra.Command{
		Use:   "calls [PATH...]",
		Short: "List indirect calls, their targets, and which of those LLVM would promote",
		Long: "List each indirect call with its targets, hottest first. Given a raw profile and its\nbinary, it also names the targets that LLVM leaves blank.\n\n" +
			pathsHelp + "\nThe default is the current folder.",
		Example: "  profcov calls app default.profraw\n  profcov calls app.profdata --tsv",
		RunE: func(command *cobra.Command, paths []string) error {
			a.setPaths(&request, paths)
			calls, problems := engine.LoadCalls(command.Context(), &request)
			return a.writeThenConclude(command.Context(), calls != nil, problems, func() error {
				w := callsout.Writer{Calls: calls.Calls, Name: calls.Name, OnlyInBinary: calls.OnlyInBinary, Color: a.colors(a.Out)}
				if asTSV {
					return fileio.WriteFile("-", a.Out, w.WriteTSV)
				}
				return fileio.WriteFile("-", a.Out, w.WriteText)
			})
		},
	}
	command.Flags().BoolVar(&asTSV, "tsv", false, "write function, site, target and count, mangled and separated by tabs")
	addStrictFlag(command, &request)
	return command
}
