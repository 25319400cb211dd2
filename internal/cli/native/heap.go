package native

import (
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/engine"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/memprof"
	"github.com/profcov/profcov/internal/render/heapout"
)

func (a *app) heapCommand() *cobra.Command {
	var request engine.Request
	var yamlPath, pprofPath string
	command := &cobra.Command{
		Use:   "heap [PATH...]",
		Short: "List the allocation sites of a MemProf profile, and which are cold",
		Long: "List allocation sites by bytes, with each calling context and whether LLVM takes it\nfor cold. A raw heap profile needs its binary, with debug information.\n\n" +
			pathsHelp + "\nThe default is the current folder.",
		Example: "  profcov heap app memprof.profraw.*\n  profcov heap app memprof.profraw.* --pprof heap.pb.gz",
		RunE: func(command *cobra.Command, paths []string) (err error) {
			if request.Outputs, err = checkOutputs(command, "yaml", "pprof"); err != nil {
				return err
			}
			a.setPaths(&request, paths)
			result, problems := engine.LoadHeap(command.Context(), &request)
			return a.writeThenConclude(command.Context(), result != nil, problems, func() (err error) {
				w := heapout.Writer{Profile: result.Profile, Names: result.Names, Color: a.colors(a.Out)}
				if yamlPath != "" {
					err = fileio.WriteFile(yamlPath, a.Out, func(out io.Writer) error { return memprof.WriteYAML(out, w.Profile, w.Names) })
				}
				if pprofPath != "" && err == nil {
					err = fileio.WriteFile(pprofPath, a.Out, w.WritePprof)
				}
				if err != nil || slices.ContainsFunc(request.Outputs, fileio.IsStdout) {
					return err
				}
				return fileio.WriteFile("-", a.Out, w.WriteText)
			})
		},
	}
	command.Flags().StringVar(&yamlPath, "yaml", "", "write what llvm-profdata show --memory does to `FILE`; - is standard output")
	command.Flags().StringVar(&pprofPath, "pprof", "", "write a profile for go tool pprof to `FILE`; - is standard output")
	addStrictFlag(command, &request)
	return command
}
