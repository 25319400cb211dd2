package native

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/report"
)

const pathsHelp = `A PATH is a binary, a profile, a folder to search for both, or @FILE with one
path on each line. Files are recognised by their contents, in any order.`

// defaultPathsHelp is pathsHelp for the commands that need no path.
const defaultPathsHelp = pathsHelp + "\nThe default is the current folder."

func addStrictFlag(command *cobra.Command, options *config.Options) {
	command.Flags().BoolVar(&options.Strict, "strict", false, "fail on any warning")
}

// addMemoryFlag adds the flags that take counters from memory.
func addMemoryFlag(command *cobra.Command, options *config.Options) {
	command.Flags().Var(memoryFlag{images: &options.Inputs.Memory}, "memory",
		"take counters from `FILE[@ADDRESS]`, a dump of the program's memory or a folder of dumps; may be repeated")
	addProcessFlags(command, options)
}

// memoryFlag collects FILE[@ADDRESS].
type memoryFlag struct{ images *[]config.Memory }

func (memoryFlag) String() string { return "" }
func (memoryFlag) Type() string   { return "string" }

// Set takes an @ for a part of the name if there is such a file.
func (f memoryFlag) Set(text string) error {
	image := config.Memory{Path: text}
	at := strings.LastIndexByte(text, '@')
	if _, absent := os.Stat(text); absent != nil && at >= 0 {
		address, err := strconv.ParseUint(text[at+1:], 0, 64)
		if err != nil {
			return errors.New("there is no such file, and what follows @ is no address, such as 0x20000000")
		}
		image = config.Memory{Path: text[:at], Address: address, HasAddress: true}
	}
	*f.images = append(*f.images, image)
	return nil
}

// setPaths completes the options with the settings file, and takes a command's arguments
// as its inputs. Without any, and without a process, the current folder is searched.
func (a *app) setPaths(options *config.Options, paths []string) {
	a.settings.complete(options)
	if len(paths) == 0 && len(options.Inputs.Processes)+len(options.Inputs.Weighted) == 0 {
		paths = []string{"."}
	}
	options.Inputs.Paths = paths
	options.Inputs.Stdin = a.In
}

// readOutputs returns an output for each of some flags that was given. No two may write to one place,
// and none may replace a file that is not an earlier output.
func readOutputs(command *cobra.Command, flags ...string) ([]config.Output, error) {
	var outputs []config.Output
	writers := map[string]string{}
	for _, flag := range flags {
		if !command.Flags().Changed(flag) {
			continue
		}
		output := config.Output{Format: flag, Path: command.Flags().Lookup(flag).Value.String()}
		destination := destinationOf(output)
		switch other := writers[destination]; {
		case output.Path == "":
			return nil, fmt.Errorf("--%s needs a file name", flag)
		case strings.HasPrefix(output.Path, "--"):
			return nil, fmt.Errorf("--%s needs a file name, and %s looks like a flag", flag, output.Path)
		case flag == report.HTML && fileio.IsStdout(output.Path):
			return nil, fmt.Errorf("--%s needs a folder, or a file that ends in .html", flag)
		case other != "" && output.Path != os.DevNull:
			return nil, fmt.Errorf("--%s and --%s cannot both write to %s", other, flag, destination)
		}
		if err := checkOutput(command, output); err != nil {
			return nil, err
		}
		writers[destination] = flag
		outputs = append(outputs, output)
	}
	return outputs, nil
}

// commandLineKey finds, in a command's context, the words that it was called with.
type commandLineKey struct{}

// checkOutput refuses the slips that would cost the user a file.
func checkOutput(command *cobra.Command, output config.Output) error {
	paths := command.Flags().Args()
	if slices.Contains(paths, "@"+output.Path) {
		return input.WouldReplace(output.Path)
	}
	if err := input.CheckReplaceable(output); err != nil {
		return err
	}
	// The parser forgets where the flags stood among the paths.
	words, _ := command.Context().Value(commandLineKey{}).([]string)
	at := slices.Index(words, output.Path)
	if at < 0 || slices.Contains(paths, output.Path) {
		return nil
	}
	return input.CheckForgottenName(output.Path, words[at+1:])
}

// destinationOf names the place that an output takes, in one spelling.
func destinationOf(output config.Output) string {
	if fileio.IsStdout(output.Path) {
		return "standard output"
	}
	if report.IsHTML(output) {
		output.Path = report.FirstPage(output.Path)
	}
	destination, _ := filepath.Abs(output.Path)
	return destination
}

// takesStdout reports whether an output goes to standard output, where nothing else may then be printed.
func takesStdout(options *config.Options) bool {
	return slices.ContainsFunc(options.OutputPaths(), fileio.IsStdout)
}
