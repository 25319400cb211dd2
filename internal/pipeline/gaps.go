package pipeline

import (
	"context"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/gaps"
	"github.com/profcov/profcov/internal/report"
)

// Gaps lists what is not covered, the largest first. With a diff, it lists only what touches the changed lines.
func Gaps(ctx context.Context, options *config.Options, diff *report.Diff) ([]gaps.Gap, diag.List) {
	named := *options
	named.FunctionNames = true
	named.Gate = config.Gate{Diff: options.Gate.Diff}
	r, problems := Report(ctx, &named, diff)
	if r == nil {
		return nil, problems
	}
	// A pass without outputs gives the warnings that only the sources' text can bring.
	summary, err := r.Publish(ctx, nil, nil)
	problems = summary.Problems.With(err)
	if problems.Failed() {
		return nil, problems
	}
	var all []gaps.Gap
	for file := range r.Files() {
		for _, gap := range gaps.In(file, r.Program.Names) {
			if diff == nil || gap.Touches(file.Changed) {
				all = append(all, gap)
			}
		}
	}
	gaps.Sort(all)
	return all, problems
}
