package native

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/capture/bazel"
	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/pipeline"
	"github.com/profcov/profcov/internal/report"
	"github.com/profcov/profcov/internal/srcpath"
)

// bazelCommand is report, on what the last "bazel coverage" left.
func (a *app) bazelCommand() *cobra.Command {
	command := a.reportCommand()
	reportOn := command.RunE
	command.Use = "bazel [LIST]"
	command.Short = "Report on the tests of the last bazel coverage"
	command.Long = "Report on the tests of the last \"bazel coverage --combined_report=lcov\", as report does.\n\n" +
		"LIST is Bazel's list of their results. The default is " + bazel.ReportsList + "."
	command.Example = "  profcov bazel --html cov/ --fail-under lines=80,mcdc=60"
	command.Args = cobra.MaximumNArgs(1)
	command.RunE = func(command *cobra.Command, args []string) error {
		list := bazel.ReportsList
		if len(args) > 0 {
			list = args[0]
		}
		reports, err := bazel.ReadReports(list)
		if err != nil {
			return err
		}
		if len(reports.Counts) == 0 {
			return diag.Errorf(diag.NoProfile, "no test covered any source").In(list).
				WithFix("check that tests passed, and that Bazel's --instrumentation_filter matches the code under test")
		}
		return reportOn(command, reports.Counts)
	}
	return command
}

// isBazelCall reports the arguments that Bazel gives to a generator, which have no command.
func isBazelCall(args []string) bool {
	namesInputs := func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return name == "--coverage_dir" || name == "--reports_file"
	}
	return len(args) > 0 && strings.HasPrefix(args[0], "--") && slices.ContainsFunc(args, namesInputs)
}

// bazelGenerator takes the place of all other commands when Bazel calls.
// It reads no settings file, since Bazel would show it one only outside the sandbox.
func (a *app) bazelGenerator() *cobra.Command {
	var call bazel.Call
	var list string
	command := &cobra.Command{
		Use:           "profcov",
		Short:         "Serve as Bazel's --coverage_output_generator or --coverage_report_generator",
		Args:          cobra.NoArgs,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(command *cobra.Command, _ []string) error {
			if call.Output == "" || fileio.IsStdout(call.Output) {
				return errors.New("--output_file needs a file name")
			}
			// Without the current folder, the other ways to know the workspace's root remain.
			folder, _ := os.Getwd()
			call.Workspace = bazel.Workspace{Folder: folder, Name: a.Getenv("TEST_WORKSPACE")}
			if command.Flags().Changed("reports_file") {
				return a.combineForBazel(command.Context(), list, &call)
			}
			return a.saveBazelTest(command.Context(), call)
		},
	}
	flags := command.Flags()
	flags.StringVar(&call.Output, "output_file", "", "write a test's snapshot, or the LCOV of all, to `FILE`")
	flags.StringVar(&list, "reports_file", "", "add up the files that `LIST` names")
	flags.StringVar(&call.CoverageFolder, "coverage_dir", "", "take one test's counts from `FOLDER`")
	flags.StringArrayVar(&call.Filters, "filter_sources", nil, "leave out sources that match `REGEX`; may be repeated")
	flags.StringVar(&call.Manifest, "source_file_manifest", "", "keep only the sources that `FILE` lists")
	flags.StringVar(&call.Replacements, "sources_to_replace_file", "", "rename sources by the pairs in `FILE`")
	flagsOfTest := []string{"coverage_dir", "filter_sources", "source_file_manifest", "sources_to_replace_file"}
	for _, ofTest := range flagsOfTest {
		command.MarkFlagsMutuallyExclusive("reports_file", ofTest)
	}
	return command
}

func (a *app) saveBazelTest(ctx context.Context, call bazel.Call) error {
	if call.CoverageFolder == "" {
		return errors.New("--coverage_dir needs a folder")
	}
	call.Runfiles = cmp.Or(a.Getenv("TEST_SRCDIR"), a.Getenv("RUNFILES_DIR"))
	// These paths go into the snapshot and its warnings, which must not depend on the sandbox.
	for _, path := range []*string{&call.CoverageFolder, &call.Output, &call.Runfiles} {
		if relative, isBelow := srcpath.Below(call.Workspace.Folder, *path); isBelow && call.Workspace.Folder != "" {
			*path = relative
		}
	}
	if err := input.CheckReplaceable(config.Output{Format: report.Snapshot, Path: call.Output}); err != nil {
		return err
	}
	test, err := bazel.ReadTest(&call)
	if err != nil {
		return err
	}
	return a.conclude(ctx, pipeline.SaveBazelTest(ctx, test, call.Output))
}

func (a *app) combineForBazel(ctx context.Context, list string, call *bazel.Call) error {
	if call.Output == list {
		return input.WouldReplace(list)
	}
	if err := input.CheckReplaceable(config.Output{Format: "lcov", Path: call.Output}); err != nil {
		return err
	}
	reports, err := bazel.ReadReports(list)
	if err != nil {
		return err
	}
	summary, problems := pipeline.CombineForBazel(ctx, reports, &call.Workspace, call.Output)
	return a.writeThenConclude(ctx, summary != nil, problems, func() error {
		return a.writeTable(summary, config.Table{})
	})
}
