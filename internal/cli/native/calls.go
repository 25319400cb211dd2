package native

import (
	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/pgo"
	"github.com/profcov/profcov/internal/pipeline"
	"github.com/profcov/profcov/internal/render/callsout"
)

func (a *app) callsCommand() *cobra.Command {
	var options config.Options
	var asTSV bool
	command := &cobra.Command{
		Use:   "calls [PATH...]",
		Short: "List indirect calls, their targets, and which of those LLVM would promote",
		Long: "List each indirect call with its targets, hottest first. Given a raw profile and its\n" +
			"binary, it also names the targets that LLVM leaves blank. A binary built with -g gives\n" +
			"the file and line of each call.\n\n" + defaultPathsHelp,
		Example: "  profcov calls app default.profraw\n  profcov calls app.profdata --tsv",
		RunE: func(command *cobra.Command, paths []string) error {
			a.setPaths(&options, paths)
			calls, problems := pipeline.Calls(command.Context(), &options)
			write := func() error { return a.writeCalls(calls, asTSV) }
			return a.writeThenConclude(command.Context(), calls != nil, problems, write)
		},
	}
	command.Flags().BoolVar(&asTSV, "tsv", false,
		"write function, site, target and count, mangled and separated by tabs")
	addDemanglerFlag(command, &options)
	addStrictFlag(command, &options)
	return command
}

func (a *app) writeCalls(calls *pgo.Calls, asTSV bool) error {
	w := callsout.Writer{
		Calls:        calls.Calls,
		Name:         calls.Names.Targets(),
		Readable:     calls.Names.Readable,
		OnlyInBinary: calls.OnlyInBinary,
		Promotions:   calls.Promotions,
		Places:       calls.Locate(),
		Color:        a.colors(a.Out),
	}
	if asTSV {
		return fileio.WriteFile("-", a.Out, w.WriteTSV)
	}
	return fileio.WriteFile("-", a.Out, w.WriteText)
}
