package pipeline

import (
	"context"
	"slices"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/doctor"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/match"
	"github.com/profcov/profcov/internal/pgo"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/source"
)

// Examine describes the inputs and looks for every problem. Unlike a report, it needs
// neither binaries nor profiles, and it returns a result whatever the problems are.
func Examine(ctx context.Context, options *config.Options) *doctor.Examination {
	finder := source.NewFinder(&config.Sources{AllFiles: true})
	in, ofInputs := read(ctx, options, reading{
		samples: true,
		Options: load.Options{
			ResolveSource: finder.Resolve, ResolveSaved: finder.ResolveSaved, Namesakes: finder.Namesakes,
			AuditAll: true, KeepHeaders: true,
		},
	})
	if in == nil {
		return &doctor.Examination{Problems: conclude(ctx, in, options, ofInputs)}
	}
	lines, ofLines := load.ReadLineCounts(ctx, in, finder.Resolve)
	optimising, others := splitRuns(in.Runs.All)
	runs, ofRuns := match.CoverageRuns(others)
	m := measurement{in: in, lines: lines, runs: runs}
	samples, ofSamples := in.ReadSampleProfiles(ctx)
	ofBinaries := slices.Concat(in.ExplainLinkDamage(ctx, in.Builds.Binaries), doctor.CheckBinaries(in, lines))
	// A program is sampled as it is, without instrumentation.
	if len(samples) == 0 || len(in.Runs.All) > 0 {
		ofBinaries = slices.Concat(m.explainUninstrumented(), ofBinaries)
	}
	_, ofCalls := pgo.FindCalls(ctx, in, optimising)
	problems := slices.Concat(ofInputs, ofLines, ofRuns, ofSamples, ofBinaries, ofCalls)

	hasCode := m.hasMappings() || m.hasReadyCounts()
	fatal := slices.Concat(in.Set.Absent, in.Builds.Saved.Problems)
	switch {
	case !hasCode && len(in.Builds.Binaries)+len(in.Runs.All)+len(samples)+len(problems)+len(fatal) == 0:
		problems = append(problems, load.NoProfile().WithNote("there is no binary among them either"))
	case hasCode:
		var ofMatching diag.List
		m, ofMatching = m.withCoverage(ctx, finder, false)
		if len(runs) > 0 {
			problems = problems.Tolerated()
		} else {
			// Before the first run, it is no fault that there is nothing to report.
			ofMatching = slices.DeleteFunc(ofMatching, func(d *diag.Diagnostic) bool { return d.Severity == diag.Error })
		}
		problems = append(problems, ofMatching...)
	}

	examination := doctor.List(in, lines, m.plan)
	examination.Samples = samples
	trainings, ofNames := compareUnmapped(ctx, in, samples)
	problems = slices.Concat(fatal, problems, ofNames, spellNames(ctx, in.Names, options))
	for _, training := range trainings {
		problems = append(problems, training.ExplainStale()...)
	}
	examination.Problems = conclude(ctx, in, options, problems)
	return examination
}

// splitRuns returns the runs with counts for optimisation, and those that are meant for coverage. Heap profiles are neither.
func splitRuns(runs []load.Run) (optimising, others []load.Run) {
	for _, run := range runs {
		switch {
		case run.Kind.Has(profile.IR):
			optimising = append(optimising, run)
		case !run.Kind.Has(profile.Heap):
			others = append(others, run)
		}
	}
	return optimising, others
}
