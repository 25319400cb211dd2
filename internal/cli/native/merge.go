package native

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/cli/console"
	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/profdata"
	"github.com/profcov/profcov/internal/pipeline"
)

func (a *app) mergeCommand() *cobra.Command {
	var options config.Options
	var output, release string
	command := &cobra.Command{
		Use:   "merge PATH... -o FILE",
		Short: "Add profiles up into one that compilers read",
		Long: "Add up raw, indexed, text and heap profiles, or else sample profiles. The result\n" +
			"has a version that the compiler which made them can read.\n\n" + pathsHelp,
		Example: `  profcov merge profiles/ -o app.profdata
  profcov merge batch/ --weighted 5,interactive/ -o app.profdata
  profcov merge shard-*.profdata --sparse -o all.profdata
  profcov merge default.profraw --for llvm-19 -o app.profdata
  profcov merge --pid 4121 -o before.profdata
  profcov merge app.profdata --text -o -`,
		Args: func(command *cobra.Command, paths []string) error {
			if len(options.Inputs.Weighted) > 0 {
				return nil
			}
			return needsPathOrProcess(command, paths)
		},
		RunE: func(command *cobra.Command, paths []string) (err error) {
			if output == "" {
				return errors.New("merge needs an output: -o FILE, or -o - for standard output")
			}
			if !options.Merge.Text && fileio.IsStdout(output) && console.IsTerminal(a.Out) {
				return errors.New("an indexed profile is not for the terminal: add --text, or name a file")
			}
			if command.Flags().Changed("for") {
				options.Merge.Release, err = parseRelease(release)
				if err != nil {
					return err
				}
			}
			options.Outputs, err = readOutputs(command, "output")
			if err != nil {
				return err
			}
			a.setPaths(&options, paths)
			return a.merge(command.Context(), &options, output)
		},
	}
	flags := command.Flags()
	flags.StringVarP(&output, "output", "o", "", "write the profile to `FILE`; - is standard output")
	flags.Var(weightedFlag{paths: &options.Inputs.Weighted}, "weighted",
		"add `N,PATH`, a profile or folder whose counts are multiplied by N; may be repeated")
	flags.BoolVar(&options.Merge.Sparse, "sparse", false,
		"leave out functions that never ran; right for coverage, wrong for PGO")
	flags.BoolVar(&options.Merge.Text, "text", false, "write the text form")
	flags.StringVar(&release, "for", "", "write the version that release `llvm-N` reads")
	flags.BoolVar(&options.Merge.Salvage, "salvage", false, "merge what is sound even if some inputs are damaged")
	addStrictFlag(command, &options)
	addMemoryFlag(command, &options)
	command.MarkFlagsMutuallyExclusive("text", "for")
	return command
}

// weightedFlag collects N,PATH.
type weightedFlag struct{ paths *[]config.Weighted }

func (weightedFlag) String() string { return "" }
func (weightedFlag) Type() string   { return "string" }

// Set takes all after the first comma for the path, which may have more.
func (f weightedFlag) Set(text string) error {
	number, path, _ := strings.Cut(text, ",")
	weight, err := strconv.ParseUint(number, 10, 64)
	if err != nil || weight == 0 || path == "" {
		return errors.New("expected a whole number from 1 up, a comma and a path, such as 3,app.profdata")
	}
	*f.paths = append(*f.paths, config.Weighted{Weight: weight, Path: path})
	return nil
}

func parseRelease(text string) (int, error) {
	release, err := strconv.Atoi(strings.TrimPrefix(strings.TrimPrefix(text, "llvm-"), "clang-"))
	if err != nil || !profdata.IsRelease(release) {
		return 0, fmt.Errorf("--for takes llvm-%d to llvm-%d, not %q", profdata.OldestRelease, profdata.NewestRelease, text)
	}
	return release, nil
}

func (a *app) merge(ctx context.Context, options *config.Options, output string) error {
	watched, stop := a.showProgress(ctx)
	merged, problems := pipeline.Merge(watched, options)
	stop()
	if err := a.conclude(ctx, problems); err != nil {
		return err
	}
	if err := fileio.WriteFile(output, a.Out, merged.Write); err != nil {
		return err
	}
	if !fileio.IsStdout(output) {
		fmt.Fprintf(a.Out, "Merged %s into %s: %s, %s.\n",
			diag.Count(merged.Files, "profile"), output, describeContents(merged), describeForm(merged))
	}
	return nil
}

func describeContents(merged *pipeline.Merged) string {
	switch samples := merged.Samples; {
	case samples != nil && samples.Contexts:
		return "samples of " + diag.Count(len(samples.Functions), "context")
	case samples != nil:
		return "samples of " + diag.Count(len(samples.Functions), "function")
	}
	functions := diag.Count(len(merged.Profile.Records), "function")
	heap := merged.Profile.Heap
	if heap == nil || merged.Version < profdata.SinceHeapVersions {
		return functions
	}
	contexts := diag.Count(heap.Summarize().Contexts, "heap context")
	if len(merged.Profile.Records) == 0 {
		return contexts
	}
	return functions + " and " + contexts
}

func describeForm(merged *pipeline.Merged) string {
	if merged.Samples != nil {
		return merged.Samples.Options.Encoding.String()
	}
	if merged.Version == 0 {
		return "text"
	}
	return fmt.Sprintf("indexed version %d, for LLVM %d and later", merged.Version, profdata.FirstRelease(merged.Version))
}
