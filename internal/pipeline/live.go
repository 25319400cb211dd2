package pipeline

import (
	"context"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/load"
)

// countsOnDisk are the kinds that a search passes over under --since, where only what memory has gained is wanted.
const countsOnDisk = input.Profiles | input.LineCounts | input.Memory | input.Empty

// subtractEarlier applies --since. If the inputs are nil, the diagnostics say why.
func subtractEarlier(ctx context.Context, in *load.Inputs, options *config.Options) (*load.Inputs, diag.List) {
	set, problems, err := input.Find(ctx, &input.Request{
		Inputs:  config.Inputs{Paths: []string{options.Inputs.Since}, Stdin: options.Inputs.Stdin},
		Outputs: options.OutputPaths(),
	})
	if err != nil {
		return nil, problems.With(err)
	}
	if problems = append(problems, set.Absent...); problems.Failed() {
		return nil, problems
	}
	later, ofSubtracting := in.Since(set)
	return later, in.NameFunctions(ctx, append(problems, ofSubtracting...))
}

// excuseNegative turns the warning of negative counts into a note if a process
// was read while it ran, since even a healthy build then has a few.
func excuseNegative(set *input.Set, negative diag.List) diag.List {
	if !set.HasProcess() {
		return negative
	}
	var notes diag.List
	for _, warning := range negative {
		notes = append(notes, warning.Clone().WithSeverity(diag.Note).
			WithNote("so does a function that was running while its counters were read"))
	}
	return notes
}
