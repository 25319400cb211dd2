package native

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/engine"
	"github.com/profcov/profcov/internal/fileio"
)

const pathsHelp = `A PATH is a binary, a profile, a folder to search for both, or @FILE with one
path on each line. Files are recognised by their contents, in any order.`

func addStrictFlag(command *cobra.Command, request *engine.Request) {
	command.Flags().BoolVar(&request.Strict, "strict", false, "fail on any warning")
}

// memoryFlag collects FILE[@ADDRESS].
type memoryFlag struct{ images *[]engine.Memory }

func (memoryFlag) String() string { return "" }
func (memoryFlag) Type() string   { return "string" }

func (f memoryFlag) Set(text string) error {
	image := engine.Memory{Path: text}
	if _, err := os.Stat(text); err != nil && strings.Contains(text, "@") {
		at := strings.LastIndexByte(text, '@')
		if image.Address, err = strconv.ParseUint(text[at+1:], 0, 64); err != nil {
			return errors.New("there is no such file, and what follows @ is no address, such as 0x20000000")
		}
		image.Path, image.HasAddress = text[:at], true
	}
	*f.images = append(*f.images, image)
	return nil
}

func addMemoryFlag(command *cobra.Command, request *engine.Request) {
	command.Flags().Var(memoryFlag{&request.Memory}, "memory", "take counters from `FILE[@ADDRESS]`, an image of the program's memory; may be repeated")
}

// setPaths completes a request. Without paths, the current folder is searched.
func (a *app) setPaths(request *engine.Request, paths []string) {
	if request.Paths, request.Stdin = paths, a.In; len(paths) == 0 {
		request.Paths = []string{"."}
	}
}

// checkOutputs returns the paths that some flags name, which must differ.
func checkOutputs(command *cobra.Command, flags ...string) (paths []string, err error) {
	writers := map[string]string{}
	for _, flag := range flags {
		if !command.Flags().Changed(flag) {
			continue
		}
		path := command.Flags().Lookup(flag).Value.String()
		destination, _ := filepath.Abs(path)
		if flag == "html" {
			destination = filepath.Join(destination, "index.html")
		}
		if fileio.IsStdout(path) {
			destination = "standard output"
		}
		switch other := writers[destination]; {
		case path == "":
			return nil, fmt.Errorf("--%s needs a file name", flag)
		case strings.HasPrefix(path, "--"):
			return nil, fmt.Errorf("--%s needs a file name, and %s looks like a flag", flag, path)
		case other != "" && path != os.DevNull:
			return nil, fmt.Errorf("--%s and --%s cannot both write to %s", other, flag, destination)
		}
		writers[destination], paths = flag, append(paths, path)
	}
	return paths, nil
}
