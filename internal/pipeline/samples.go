package pipeline

import (
	"context"
	"slices"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/pgo"
	"github.com/profcov/profcov/internal/progress"
)

// mergeSamples is the rest of Merge, for inputs whose only counts are samples.
func mergeSamples(
	ctx context.Context, in *load.Inputs, options *config.Options, ofInputs diag.List,
) (*Merged, diag.List) {
	settings := options.Merge
	if settings.Sparse {
		return nil, refuse(ctx, in, options, ofInputs,
			diag.Errorf(diag.Unsupported, "--sparse is for instrumented profiles, and these are sample profiles").
				WithFix("leave it out"))
	}
	files, unread := in.ReadSampleProfiles(ctx)
	ofInputs = slices.Concat(ofInputs, unread)
	if len(files) == 0 {
		return nil, refuse(ctx, in, options, ofInputs, nil)
	}
	if mixed := pgo.CheckSampleKinds(files); mixed != nil {
		return nil, refuse(ctx, in, options, ofInputs, mixed)
	}
	progress.Begin(ctx, "merging", 0)
	merged, warnings := pgo.MergeSamples(ctx, files, &pgo.Policy{Text: settings.Text, Release: settings.Release})
	problems := judgeLosses(slices.Concat(in.Set.Absent, ofInputs.Tolerated(), warnings), settings.Salvage)
	return unlessFailed(&Merged{Samples: merged, Files: len(files)}, conclude(ctx, in, options, problems))
}

// explainUnmergedSamples is for the sample profiles that lie beside instrumented ones. One that was named is an error.
func explainUnmergedSamples(in *load.Inputs) diag.List {
	var problems diag.List
	for _, file := range in.Set.OfKind(input.SampleProfile) {
		problem := diag.Errorf(diag.KindsMixed, "this is a sample profile, which does not add up with instrumented ones")
		if !file.Named {
			problem = diag.Warnf(diag.KindsMixed, "this sample profile is left out, beside instrumented ones")
		}
		problems = append(problems, problem.In(file.Path).WithFix("merge each kind apart"))
	}
	return problems
}
