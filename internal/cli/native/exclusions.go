package native

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/policy"
)

// addExclusionFlags adds the flags that say what counts within a file.
func addExclusionFlags(command *cobra.Command, options *config.Options) {
	flags, rules := command.Flags(), &options.Exclusions
	flags.BoolVar(&options.Sources.NoMarkers, "no-markers", false, "count the code that LCOV_EXCL_LINE and its like exclude")
	flags.StringSliceVar(&rules.Ignore, "ignore", nil, "leave out code of each `KIND,...`: "+strings.Join(policy.Kinds(), ", "))
	flags.StringArrayVar(&rules.Expect, "expect", nil,
		"count what no binary has of the sources that match `GLOB` as not covered; may be repeated")
	flags.StringArrayVar(&rules.Macros, "exclude-macro", nil,
		"leave out the regions and branches within the macros that match `GLOB`; may be repeated")
	flags.StringArrayVar(&rules.Functions, "exclude-function", nil, "leave out the functions that match `GLOB`; may be repeated")
	flags.StringArrayVar(&rules.Lines, "exclude-line", nil, "leave out the lines that match `REGEX`; may be repeated")
	flags.StringArrayVar(&rules.Branches, "exclude-branch", nil,
		"leave out the branches of the lines that match `REGEX`; may be repeated")
}

// checkExclusions makes a wrong pattern a fault of usage, which is found before anything runs.
func checkExclusions(options *config.Options) error {
	_, err := policy.New(options)
	return err
}
