package pipeline

import (
	"context"
	"os"
	"slices"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/hot"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/load"
)

// Hot ranks the functions of some profiles, and compares them with the binaries and with an earlier training.
// Unlike other errors, that of a gate leaves a result.
func Hot(ctx context.Context, options *config.Options) ([]*hot.Training, diag.List) {
	// A search passes over the earlier profile as it does over a baseline.
	current := *options
	current.Gate.Baseline = options.Hot.Against
	in, trainings, problems := readTrainings(ctx, &current)
	if trainings == nil {
		return nil, conclude(ctx, in, options, problems)
	}
	builds, ofBuilds := readBuilds(ctx, in, in.Builds.Binaries, trainings)
	problems = append(problems, ofBuilds...)
	for i, training := range trainings {
		trainings[i] = training.Compare(builds)
	}
	if options.Hot.Against != "" {
		problems = append(problems, addDrift(ctx, in, trainings, options)...)
	}
	problems = append(problems, spellNames(ctx, in.Names, options)...)
	if problems.Failed() {
		return nil, conclude(ctx, in, options, problems)
	}

	isNamed := func(file *input.File) bool { return file.Named }
	switch most := options.Hot.MaxStale; {
	case most != nil && problems.Lossy():
		problems = append(problems, diag.Errorf(diag.Unmeasured, "--max-stale needs all inputs, and some are lost").
			WithFix("mend the inputs above"))
	case most != nil:
		problems = append(problems, hot.Gate(trainings, *most)...)
	case slices.ContainsFunc(in.Set.OfKind(input.Binary), isNamed):
		problems = append(problems, hot.ExplainUncompared(trainings, diag.Warning)...)
	}
	return trainings, conclude(ctx, in, options, problems)
}

// readTrainings returns the trainings in which anything ran. If there are none, the diagnostics say why.
func readTrainings(ctx context.Context, options *config.Options) (*load.Inputs, []*hot.Training, diag.List) {
	in, problems := readProfiles(ctx, options, reading{ignored: input.RawHeap | input.HeapYAML, samples: true})
	if in == nil {
		return nil, nil, problems
	}
	samples, ofSamples := in.ReadSampleProfiles(ctx)
	problems = slices.Concat(problems, ofSamples, in.Names.Resolve(ctx))
	all := append(hot.OfCounters(in.Runs.All, in.Names), hot.OfSamples(samples, in.Names)...)
	if len(all) == 0 {
		return in, nil, slices.Concat(in.Set.Absent, problems).With(in.ExplainNoProfile())
	}
	ran := slices.DeleteFunc(all, func(t *hot.Training) bool { return t.Total == 0 })
	if len(ran) == 0 {
		idle := diag.Errorf(diag.NoProfile, "every count in the profiles is 0").
			WithFix("run the instrumented program on a typical workload")
		return in, nil, slices.Concat(in.Set.Absent, problems).With(idle)
	}
	return in, ran, slices.Concat(in.Set.Absent, problems.Tolerated())
}

// readBuilds reads the functions of some instrumented binaries and, for samples, of those with pseudo-probes.
// It resolves their names.
func readBuilds(
	ctx context.Context, in *load.Inputs, instrumented []*load.Binary, trainings []*hot.Training,
) ([]hot.Build, diag.List) {
	builds, problems := hot.ReadInstrumented(instrumented, in.Names)
	if slices.ContainsFunc(trainings, func(t *hot.Training) bool { return t.Kind == hot.Sample }) {
		probed, ofProbed := hot.ReadProbed(in.Builds.Plain, in.Names)
		builds = append(builds, probed...)
		problems = append(problems, ofProbed...)
	}
	return builds, append(problems, in.Names.Resolve(ctx)...)
}

// addDrift replaces each training that the earlier profile has a match for.
func addDrift(ctx context.Context, in *load.Inputs, trainings []*hot.Training, options *config.Options) diag.List {
	against := options.Hot.Against
	alone := config.Options{Inputs: config.Inputs{Paths: []string{against}, Stdin: options.Inputs.Stdin}}
	earlierIn, earlier, problems := readTrainings(ctx, &alone)
	if earlierIn != nil {
		problems = earlierIn.NameFunctions(ctx, problems)
	}
	if earlier == nil {
		return problems
	}
	if path := foundInBoth(in.Set, earlierIn.Set); path != "" {
		return problems.With(diag.Errorf(diag.BaselineUnusable, "it is part of both trainings").In(path).
			WithFix("name only the profiles of the later training as paths"))
	}
	problems = append(problems, earlierIn.Names.Resolve(ctx)...)
	// The demangler must see the functions that are gone too.
	in.Names.AddNames(earlierIn.Names.Symbols())
	isCompared := false
	for i, training := range trainings {
		at := slices.IndexFunc(earlier, func(t *hot.Training) bool { return t.Kind == training.Kind })
		if at >= 0 {
			trainings[i] = training.Against(earlier[at])
			isCompared = true
		}
	}
	if isCompared {
		return problems
	}
	return problems.With(diag.Errorf(diag.KindsMixed, "its %s counts cannot be compared with %s counts",
		earlier[0].Kind, trainings[0].Kind).In(against).WithFix("give --against a profile of the same kind"))
}

// foundInBoth returns a profile of the earlier set that a search for the later one came upon too, or "".
func foundInBoth(later, earlier *input.Set) string {
	isFound := map[fileio.Identity]bool{}
	for _, file := range later.OfKind(^input.Binary) {
		if info, err := os.Stat(file.Path); err == nil && !file.Named {
			isFound[fileio.Identify(file.Path, info)] = true
		}
	}
	for _, file := range earlier.Files {
		if info, err := os.Stat(file.Path); err == nil && isFound[fileio.Identify(file.Path, info)] {
			return file.Path
		}
	}
	return ""
}

// compareUnmapped returns the trainings for doctor to warn of, with their staleness.
// It leaves out the builds for coverage, whose matching has warnings of its own.
func compareUnmapped(ctx context.Context, in *load.Inputs, samples []load.SampleFile) ([]*hot.Training, diag.List) {
	unmapped := slices.DeleteFunc(slices.Clone(in.Builds.Binaries), (*load.Binary).HasMapping)
	problems := in.Names.Resolve(ctx)
	trainings := hot.OfSamples(samples, in.Names)
	if len(unmapped) > 0 {
		trainings = append(trainings, hot.OfCounters(in.Runs.All, in.Names)...)
	}
	// A binary without usable records is for other checks to explain.
	builds, _ := readBuilds(ctx, in, unmapped, trainings)
	for i, training := range trainings {
		trainings[i] = training.Compare(training.WithoutBystanders(builds))
	}
	return trainings, problems
}
