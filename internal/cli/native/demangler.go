package native

import (
	"errors"
	"os/exec"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/cli/console"
	"github.com/profcov/profcov/internal/config"
)

// addDemanglerFlag is for the commands that show the names of functions. The flag has no key in the settings file,
// since anyone who can send a pull request could then choose a program to run.
func addDemanglerFlag(command *cobra.Command, options *config.Options) {
	command.Flags().Var(demanglerFlag{words: &options.Demangler}, "demangler",
		"have `COMMAND` spell the names of functions, such as llvm-undname or 'swift demangle'")
}

// demanglerFlag takes a program with its arguments.
type demanglerFlag struct{ words *[]string }

func (demanglerFlag) String() string { return "" }
func (demanglerFlag) Type() string   { return "string" }

// Set looks for the program at once, so that run does not miss it only after all tests.
func (f demanglerFlag) Set(text string) error {
	words := console.SplitArguments(text)
	if len(words) == 0 {
		return errors.New("it names no program")
	}
	*f.words = words
	_, err := exec.LookPath(words[0])
	return err
}
