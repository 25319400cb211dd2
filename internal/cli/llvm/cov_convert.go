package llvm

import (
	"errors"
	"fmt"
	"io"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/llvmcompat"
)

// convert is "llvm-cov convert-for-testing". It writes a binary's mapping alone, which the other subcommands take
// in place of the binary.
func (t *tool) convert(args []string) error {
	var binaries []string
	var output string
	flags := flagSet{overview: "Write the coverage mapping of a binary to a file", usage: "<binary> -o <file>"}
	flags.positional = func(arg string) { binaries = append(binaries, arg) }
	flags.text(&output, "o", "<file>", "The file to write")
	if err := t.parse(&flags, args); err != nil {
		return err
	}
	switch {
	case len(binaries) != 1:
		return fmt.Errorf("expected one binary, and found %d", len(binaries))
	case output == "":
		return errors.New("for the -o option: must be specified at least once")
	case fileio.SameFile(binaries[0], output):
		return input.WouldReplace(output)
	}
	mapping, err := llvmcompat.ExtractMapping(binaries[0])
	if err != nil {
		return diag.From(err, diag.InputUnreadable)
	}
	return fileio.WriteFile(output, t.Out, func(w io.Writer) error {
		_, err := w.Write(mapping)
		return err
	})
}
