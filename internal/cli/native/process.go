package native

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/config"
)

// addProcessFlags adds --pid and --since.
func addProcessFlags(command *cobra.Command, options *config.Options) {
	command.Flags().Var(processFlag{ids: &options.Inputs.Processes}, "pid",
		"take counters and binaries from the running Linux process `ID`, without stopping it; may be repeated")
	command.Flags().Func("since", "subtract `PROFILE`, which an earlier merge --pid wrote", func(path string) error {
		if path == "" || options.Inputs.Since != "" {
			return errors.New("it takes the name of one file")
		}
		options.Inputs.Since = path
		return nil
	})
}

// processFlag collects the IDs of processes.
type processFlag struct{ ids *[]int }

func (processFlag) String() string { return "" }
func (processFlag) Type() string   { return "int" }

// Set also takes a list, as pidof and pgrep print it.
func (f processFlag) Set(text string) error {
	words := strings.Fields(strings.ReplaceAll(text, ",", " "))
	if len(words) == 0 {
		return errors.New("it needs the ID of a process")
	}
	for _, word := range words {
		id, err := strconv.Atoi(word)
		if err != nil || id <= 0 {
			return errors.New("the ID of a process is a number above 0")
		}
		*f.ids = append(*f.ids, id)
	}
	return nil
}

// needsPathOrProcess checks the arguments of a command that has no default path.
func needsPathOrProcess(command *cobra.Command, paths []string) error {
	if command.Flags().Changed("pid") {
		return nil
	}
	return cobra.MinimumNArgs(1)(command, paths)
}
