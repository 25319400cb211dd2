package native

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/cruntime"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/input"
)

func (a *app) runtimeCommand() *cobra.Command {
	var output string
	command := &cobra.Command{
		Use:   "runtime [-o FILE.c]",
		Short: "Write a small C runtime, for targets that lack LLVM's",
		Long: "Write one C file to compile into a program in place of compiler-rt's profile library.\n" +
			"It serves WebAssembly, MinGW and bare metal, and its first comment is its manual.",
		Example: "  profcov runtime -o profcov_runtime.c",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if err := input.CheckReplaceable(config.Output{Format: "runtime", Path: output}); err != nil {
				return err
			}
			return fileio.WriteFile(output, a.Out, func(w io.Writer) error {
				_, err := io.WriteString(w, cruntime.Source)
				return err
			})
		},
	}
	command.Flags().StringVarP(&output, "output", "o", "-", "write the source to `FILE`; - is standard output")
	return command
}
