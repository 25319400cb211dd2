package pipeline

import (
	"context"
	"fmt"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/pertest"
)

// ListTests returns each test with what it covers, or only those of a small set that covers as much as all.
// Each profile among the inputs is a test.
func ListTests(ctx context.Context, options *config.Options, onlyMinimal bool) (*pertest.Listing, diag.List) {
	withTests := *options
	withTests.Tests = config.Tests{Wanted: true, OfProfiles: true, Required: true}
	withTests.Gate = config.Gate{}
	r, problems := Report(ctx, &withTests, nil)
	if r == nil {
		return nil, problems
	}
	// A pass without outputs gives the warnings that only the sources' text can bring.
	summary, err := r.Publish(ctx, nil, nil)
	problems = summary.Problems.With(err)
	if problems.Failed() {
		return nil, problems
	}

	matrix := r.Suite.Matrix(r.Suite.Index(ctx, r.Suite.Stretches()), r.Files())
	listing := &pertest.Listing{Rows: matrix.Rows(), Total: matrix.Total}
	problems = append(problems, r.Suite.ExplainIncomplete()...)
	if unowned := matrix.Unowned; unowned != (pertest.Amount{}) {
		lines, sides := diag.Count(unowned.Lines, "line"), diag.Count(unowned.Sides, "branch side")
		problems = append(problems, explainNoTest(fmt.Sprintf("the counts of %s and %s belong to no test", lines, sides)))
	}
	if onlyMinimal {
		all := listing.Rows
		listing.Rows = nil
		var failed []string
		for _, test := range matrix.Minimal() {
			listing.Rows = append(listing.Rows, all[test])
			if r.Suite.Tests[test].Result.IsFailure() {
				failed = append(failed, all[test].Name)
			}
		}
		needsFailed := diag.New(diag.Note, diag.TestsPartial,
			"the set has tests that failed, for code that no other test covers")
		problems = append(problems, needsFailed.WithItems(failed).IfAny()...)
	}
	return unlessFailed(listing, problems.With(ctx.Err()))
}
