package native

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/profcov/profcov/internal/capture/wasm"
	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/load"
)

// isModule goes by a file's contents, and by its name only if it cannot be read.
func isModule(path string) bool {
	const magic = "\x00asm"
	source, err := fileio.Open(path)
	if err != nil {
		return strings.HasSuffix(path, ".wasm")
	}
	defer source.Close()
	head, _ := source.Head(make([]byte, len(magic)))
	return string(head) == magic
}

// runModule runs a WebAssembly module, and sets the inputs to what it left.
func (a *app) runModule(ctx context.Context, args []string, stdout io.Writer, f *runFlags) (status int, err error) {
	command := &f.module
	command.Args = args
	command.Stdin = a.In
	command.Stdout = stdout
	command.Stderr = a.Err
	for i, variable := range command.Env {
		if !strings.Contains(variable, "=") {
			command.Env[i] += "=" + a.Getenv(variable)
		}
	}
	result, err := wasm.Run(ctx, command)
	if err != nil {
		return 0, err
	}
	if result.Trap != nil {
		for _, line := range fileio.Lines(result.Trap.Error()) {
			fmt.Fprintln(a.Err, diag.Printable(line))
		}
	}

	module, inputs := args[0], &f.options.Inputs
	inputs.Problems = result.Problems
	if len(command.Folders) > 0 && !load.IsInstrumented(module) {
		// A --coverage build has only the .gcda files that its runtime wrote.
		for _, folder := range command.Folders {
			host, _, _ := strings.Cut(folder, "::")
			inputs.Paths = append(inputs.Paths, host)
		}
		return result.Status, nil
	}
	inputs.Paths = []string{module}
	inputs.Memory = []config.Memory{{
		Path:       "the memory of " + module,
		Data:       append([]byte{}, result.Memory...),
		HasAddress: true,
		Trap:       result.Trap,
	}}
	return result.Status, nil
}
