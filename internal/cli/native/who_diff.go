package native

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/impact"
	"github.com/profcov/profcov/internal/pipeline"
	"github.com/profcov/profcov/internal/srcpath"
)

// changeFlags are those with which who selects the tests for a change.
type changeFlags struct {
	change pipeline.Change
	filter string
}

const filterNames = "ctest, ctest-exclude, gtest or cargo"

func (f *changeFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.change.Revision, "diff", "", "list the tests that the change since `REF` needs")
	flags.StringVar(&f.filter, "filter", "", "with --diff, print a filter for `RUNNER`: "+filterNames)
	flags.StringArrayVar(&f.change.Unrelated, "unrelated", nil,
		"with --diff, trust that no test depends on the files that match `GLOB`; may be repeated")
}

func (f *changeFlags) areGiven(command *cobra.Command) bool {
	return slices.ContainsFunc([]string{"diff", "filter", "unrelated"}, command.Flags().Changed)
}

// dialect checks the flags. It returns nil if they ask for names.
func (f *changeFlags) dialect(command *cobra.Command) (*impact.Dialect, error) {
	if f.change.Revision == "" {
		return nil, errors.New("give --diff a branch or a commit")
	}
	if err := (&srcpath.Filter{Exclude: f.change.Unrelated}).Check(); err != nil {
		return nil, err
	}
	if !command.Flags().Changed("filter") {
		return nil, nil
	}
	at := slices.IndexFunc(impact.Dialects, func(d impact.Dialect) bool { return d.Name == f.filter })
	if at < 0 {
		return nil, fmt.Errorf("--filter takes %s, not %q", filterNames, f.filter)
	}
	return &impact.Dialects[at], nil
}

func (a *app) whoForChange(command *cobra.Command, f *changeFlags, options *config.Options) error {
	dialect, err := f.dialect(command)
	if err != nil {
		return err
	}
	ctx := command.Context()
	selection, problems := pipeline.TestsForChange(ctx, options, f.change)
	if selection != nil && dialect != nil {
		if tests := slices.Concat(selection.Needed, selection.Spared); !slices.ContainsFunc(tests, dialect.Knows) {
			return fmt.Errorf("the snapshot has no test of %s; use --filter %s", dialect.Runner, tests[0].Runner)
		}
	}
	return a.writeThenConclude(ctx, !problems.Failed(), problems, func() error {
		a.explainSelection(selection)
		return fileio.WriteFile("-", a.Out, func(w io.Writer) error {
			if dialect == nil {
				a.writeNeeded(w, selection)
			} else {
				a.writeFilter(w, selection, dialect)
			}
			return nil
		})
	})
}

func (a *app) explainSelection(selection *impact.Selection) {
	const mostDoubts = 5
	doubts := selection.Doubts
	if len(doubts) == 0 {
		needed := len(selection.Needed)
		fmt.Fprintf(a.Err, "Tests selected: %d of %d.\n", needed, needed+len(selection.Spared))
	}
	for _, doubt := range doubts[:min(len(doubts), mostDoubts)] {
		fmt.Fprintf(a.Err, "All tests are selected: %s.\n", diag.Printable(doubt))
	}
	if len(doubts) > mostDoubts {
		fmt.Fprintf(a.Err, "Further reasons: %d.\n", len(doubts)-mostDoubts)
	}
}

func (a *app) writeNeeded(w io.Writer, selection *impact.Selection) {
	for _, test := range selection.Needed {
		fmt.Fprintln(w, diag.Printable(test.Name))
	}
	if len(selection.NewTests) > 0 {
		names := diag.Printable(strings.Join(selection.NewTests, ", "))
		fmt.Fprintf(a.Err, "Run the new tests too, as --filter does: %s.\n", names)
	}
}

func (a *app) writeFilter(w io.Writer, selection *impact.Selection, dialect *impact.Dialect) {
	filter, extra := dialect.Filter(selection)
	fmt.Fprintln(w, filter)
	if extra == 0 {
		return
	}
	fmt.Fprintf(a.Err, "Tests that are not needed, but that the filter cannot leave out: %d.\n", extra)
	if dialect.Name == "ctest" {
		fmt.Fprintln(a.Err, "For many tests, use ctest -E with --filter ctest-exclude.")
	}
}
