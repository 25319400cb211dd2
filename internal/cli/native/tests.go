package native

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/pertest"
	"github.com/profcov/profcov/internal/pipeline"
)

// listingFlags are the flags of tests.
type listingFlags struct {
	options         config.Options
	sources         sourceFlags
	order           string
	minimal, asJSON bool
}

func (a *app) testsCommand() *cobra.Command {
	var f listingFlags
	sortKeys := strings.Join(pertest.SortKeys, ", ")
	command := &cobra.Command{
		Use:   "tests [PATH...]",
		Short: "List each test with what it covers, or a small set that covers as much as all",
		Long: "List each test with its result, its time, what it covers and what only it covers. The tests are\n" +
			"those of snapshots from run --per-test, and each profile is one too.\n\n" + defaultPathsHelp,
		Example: "  profcov tests tests.cov --sort alone\n  profcov tests tests.cov --minimal --exclude 'tests/**'",
		RunE: func(command *cobra.Command, paths []string) error {
			if !slices.Contains(pertest.SortKeys, f.order) {
				return fmt.Errorf("--sort takes one of %s, not %q", sortKeys, f.order)
			}
			if err := cmp.Or(checkExclusions(&f.options), f.sources.apply(&f.options.Sources)); err != nil {
				return err
			}
			a.setPaths(&f.options, paths)
			return a.printTests(command.Context(), &f)
		},
	}
	flags := command.Flags()
	flags.BoolVar(&f.minimal, "minimal", false, "print only the names of a small set that keeps all lines and branch sides")
	flags.StringVar(&f.order, "sort", "name", "order the tests by `KEY`, the highest first: "+sortKeys)
	keepFromSettings(command, "sort")
	flags.BoolVar(&f.asJSON, "json", false, "write JSON")
	addFilterFlags(command, &f.options.Sources)
	f.sources.add(command)
	addExclusionFlags(command, &f.options)
	addStrictFlag(command, &f.options)
	return command
}

func (a *app) printTests(ctx context.Context, f *listingFlags) error {
	watched, stop := a.showProgress(ctx)
	listing, problems := pipeline.ListTests(watched, &f.options, f.minimal)
	stop()
	write := func(w io.Writer) error {
		listing.Sort(f.order)
		switch {
		case f.asJSON:
			return listing.WriteJSON(w, problems)
		case f.minimal:
			return listing.WriteNames(w)
		}
		return listing.WriteTable(w)
	}
	return a.writeThenConclude(ctx, listing != nil, problems, func() error { return fileio.WriteFile("-", a.Out, write) })
}
