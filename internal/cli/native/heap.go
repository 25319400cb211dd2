package native

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/memprof"
	"github.com/profcov/profcov/internal/pgo"
	"github.com/profcov/profcov/internal/pipeline"
	"github.com/profcov/profcov/internal/render/heapout"
)

func (a *app) heapCommand() *cobra.Command {
	var options config.Options
	command := &cobra.Command{
		Use:   "heap [PATH...]",
		Short: "List the allocation sites of a MemProf profile, and which are cold",
		Long: "List allocation sites by bytes, with each calling context and whether LLVM takes it\n" +
			"for cold. A raw heap profile needs its binary, with debug information.\n\n" + defaultPathsHelp,
		Example: "  profcov heap app memprof.profraw.*\n  profcov heap app memprof.profraw.* --pprof heap.pb.gz",
		RunE: func(command *cobra.Command, paths []string) (err error) {
			options.Outputs, err = readOutputs(command, "yaml", "pprof")
			if err != nil {
				return err
			}
			a.setPaths(&options, paths)
			heap, problems := pipeline.Heap(command.Context(), &options)
			write := func() error { return a.writeHeap(heap, &options) }
			return a.writeThenConclude(command.Context(), heap != nil, problems, write)
		},
	}
	command.Flags().String("yaml", "", "write what llvm-profdata show --memory does to `FILE`; - is standard output")
	command.Flags().String("pprof", "", "write a profile for go tool pprof to `FILE`; - is standard output")
	addDemanglerFlag(command, &options)
	addStrictFlag(command, &options)
	return command
}

func (a *app) writeHeap(heap *pgo.Heap, options *config.Options) error {
	w := heapout.Writer{Profile: heap.Profile, Names: heap.Names, Color: a.colors(a.Out)}
	writers := map[string]func(io.Writer) error{
		"yaml":  func(out io.Writer) error { return memprof.WriteYAML(out, heap.Profile, heap.Names) },
		"pprof": w.WritePprof,
	}
	for _, output := range options.Outputs {
		if err := fileio.WriteFile(output.Path, a.Out, writers[output.Format]); err != nil {
			return err
		}
	}
	if takesStdout(options) {
		return nil
	}
	return fileio.WriteFile("-", a.Out, w.WriteText)
}
