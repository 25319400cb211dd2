package native

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/cli/console"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/engine"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/profdata"
)

func (a *app) mergeCommand() *cobra.Command {
	var request engine.MergeRequest
	var output, release string
	command := &cobra.Command{
		Use:   "merge PATH... -o FILE",
		Short: "Add profiles up into one that compilers read",
		Long:  "Add up raw, indexed, text and heap profiles. The result has a version that the\ncompiler which made them can read.\n\n" + pathsHelp,
		Example: `  profcov merge profiles/ -o app.profdata
  profcov merge shard-*.profdata --sparse -o all.profdata
  profcov merge default.profraw --for llvm-19 -o app.profdata
  profcov merge app.profdata --text -o -`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) (err error) {
			switch {
			case output == "":
				return errors.New("merge needs an output: -o FILE, or -o - for standard output")
			case !request.Text && fileio.IsStdout(output) && console.IsTerminal(a.Out):
				return errors.New("an indexed profile is not for the terminal: add --text, or name a file")
			case command.Flags().Changed("for"):
				if request.Release, err = parseRelease(release); err != nil {
					return err
				}
			}
			a.setPaths(&request.Request, paths)
			if request.Outputs, err = checkOutputs(command, "output"); err != nil {
				return err
			}
			return a.merge(command.Context(), &request, output)
		},
	}
	flags := command.Flags()
	flags.StringVarP(&output, "output", "o", "", "write the profile to `FILE`; - is standard output")
	flags.BoolVar(&request.Sparse, "sparse", false, "leave out functions that never ran; right for coverage, wrong for PGO")
	flags.BoolVar(&request.Text, "text", false, "write the text form")
	flags.StringVar(&release, "for", "", "write the version that release `llvm-N` reads")
	flags.BoolVar(&request.Salvage, "salvage", false, "merge what is sound even if some inputs are damaged")
	addStrictFlag(command, &request.Request)
	addMemoryFlag(command, &request.Request)
	command.MarkFlagsMutuallyExclusive("text", "for")
	return command
}

func parseRelease(text string) (int, error) {
	release, err := strconv.Atoi(strings.TrimPrefix(strings.TrimPrefix(text, "llvm-"), "clang-"))
	if err != nil || !profdata.IsRelease(release) {
		return 0, fmt.Errorf("--for takes llvm-%d to llvm-%d, not %q", profdata.OldestRelease, profdata.NewestRelease, text)
	}
	return release, nil
}

func (a *app) merge(ctx context.Context, request *engine.MergeRequest, output string) error {
	var merged *engine.Merged
	var problems diag.List
	request.Progress = new(engine.Progress)
	a.withProgress(request.Progress, func() { merged, problems = engine.Merge(ctx, request) })
	if err := a.conclude(ctx, problems); err != nil {
		return err
	}
	if err := fileio.WriteFile(output, a.Out, merged.Write); err != nil || fileio.IsStdout(output) {
		return err
	}
	form := "text"
	if merged.Version != 0 {
		form = fmt.Sprintf("indexed version %d, as from %s", merged.Version, profdata.Releases(merged.Version))
	}
	contents := diag.Count(len(merged.Profile.Records), "function")
	if heap := merged.Profile.Heap; heap != nil && merged.Version >= profdata.SinceHeapVersions {
		contents = strings.TrimPrefix(contents+" and ", "0 functions and ") + diag.Count(heap.Summarize().Contexts, "heap context")
	}
	fmt.Fprintf(a.Out, "Merged %s into %s: %s, %s.\n", diag.Count(merged.Files, "profile"), output, contents, form)
	return nil
}
