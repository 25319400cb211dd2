package pipeline

import (
	"context"
	"slices"
	"sync"

	"github.com/profcov/profcov/internal/capture/git"
	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/match"
	"github.com/profcov/profcov/internal/policy"
	"github.com/profcov/profcov/internal/report"
	"github.com/profcov/profcov/internal/source"
)

// ReadDiff reads the diff that the options name, or returns nil if they name none.
// It is a step of its own, so that a caller can find its faults before it runs any test.
func ReadDiff(ctx context.Context, options *config.Options) (*report.Diff, error) {
	return report.ReadDiff(ctx, options.Gate.Diff, options.Inputs.Stdin, source.NewFinder(&options.Sources))
}

// Report measures coverage, and that of a diff if it is not nil.
func Report(ctx context.Context, options *config.Options, diff *report.Diff) (*report.Report, diag.List) {
	rules, err := policy.New(options)
	if err != nil {
		return nil, diag.List{}.With(err)
	}
	finder := source.NewFinder(&options.Sources)
	head := askForHead(ctx, finder, options)
	m, problems := measureInputs(ctx, options, finder, rules.NeedNames())
	if m.coverage == nil {
		return nil, conclude(ctx, m.in, options, problems)
	}
	expected := options.Exclusions.Expect
	coverage := *m.coverage
	// What is checked out now says nothing of a snapshot, which may have been saved anywhere.
	if m.hasOriginals() && len(coverage.Commits) == 0 {
		coverage.Head = head
	}
	if len(m.tests) > 0 {
		coverage.Suite = m.suite()
	} else if options.Tests.Required {
		noTest := diag.Errorf(diag.Unsupported, "the inputs have added up all runs, and have no tests").WithFix(howToRecord)
		return nil, conclude(ctx, m.in, options, problems.With(noTest))
	}
	if options.MaySave {
		coverage.EncodeSnapshot = func(ctx context.Context) ([]byte, error) { return m.encodeSnapshot(ctx, finder) }
	}
	if len(expected) > 0 {
		var ofExpected diag.List
		coverage, ofExpected = coverage.WithExpected(ctx, expected, finder)
		problems = append(problems, ofExpected...)
	}
	if len(expected) > 0 {
		problems = append(problems, m.in.Names.Resolve(ctx)...)
	}
	problems = append(problems, spellNames(ctx, m.in.Names, options)...)
	r, unmatched := report.New(coverage, diff, finder, rules, options)
	if options.Gate.Baseline != "" {
		var ofBaseline diag.List
		r, ofBaseline = withBaseline(ctx, r, m.in.Set, options)
		problems = append(problems, ofBaseline...)
	}
	r.Problems = conclude(ctx, m.in, options, append(problems, unmatched...))
	narrower, err := r.WithoutEmptied(ctx)
	return unlessFailed(narrower, r.Problems.With(err))
}

// askForHead returns a function that gives the commit that is checked out, or "". Only HTML shows it.
// If that is among the outputs, git starts now, and has its answer by the time that the inputs are read.
func askForHead(ctx context.Context, finder *source.Finder, options *config.Options) func() string {
	root := finder.Repository()
	// The Go API may ask for pages after the context of loading has ended.
	ctx = context.WithoutCancel(ctx)
	head := sync.OnceValue(func() string { return git.Head(ctx, root) })
	if slices.ContainsFunc(options.Outputs, report.IsHTML) {
		go head()
	}
	return head
}

// measureInputs goes from paths to coverage. If there is none, the diagnostics have an error.
// It resolves the names of functions if they are wanted, or if the options need them.
func measureInputs(
	ctx context.Context, options *config.Options, finder *source.Finder, wantsNames bool,
) (measurement, diag.List) {
	in, ofInputs := read(ctx, options, reading{
		ignored: input.RawHeap | input.HeapYAML,
		Options: load.Options{
			ResolveSource: finder.Resolve,
			ResolveSaved:  finder.ResolveSaved,
			PacksShapes:   true,
			MayCollect:    options.OwnsProcess,
			Namesakes:     finder.Namesakes,
			Tests:         options.Tests.Wanted || options.MaySave,
		},
	})
	if in == nil {
		return measurement{}, ofInputs
	}
	saved := &in.Builds.Saved
	if saved.Problems.Failed() {
		return measurement{in: in}, slices.Concat(in.Set.Absent, ofInputs, saved.Problems)
	}
	lines, ofLines := load.ReadLineCounts(ctx, in, finder.Resolve)
	// The test program of a crate without tests leaves a profile without records, which still shows that it ran.
	builds, runs := match.WithoutCargoCache(in.Builds, in.Runs.All, options.Inputs.Wanted)
	// An LLVM build that left an empty or damaged profile did run, and stays in the totals.
	lostCounts := ofInputs.Has(diag.ProfileEmpty) || slices.ContainsFunc(ofInputs, isLossy)
	if len(in.Runs.All) == 0 && lines.HasGcovData() && !lostCounts {
		builds = match.WithoutLLVMBuilds(builds, options.Inputs.Wanted)
	}
	runs, ofRuns := match.CoverageRuns(runs)
	in = in.WithBuilds(builds)
	m := measurement{in: in, lines: lines, runs: runs}
	ofInputs = slices.Concat(ofInputs, ofLines, ofRuns, m.explainUninstrumented(), in.Builds.ExplainUnmappedFiles())
	ofInputs = slices.Concat(ofInputs, in.Builds.ExplainDroppedTables(), saved.ExplainCountedTwice(runs, lines))

	// Half of LLVM's pair is only a warning beside counts that need no binary.
	lack := m.explainLack(ctx)
	if lack.Failed() && !m.hasReadyCounts() {
		return m, slices.Concat(in.Set.Absent, ofInputs, lack)
	}
	ofInputs = slices.Concat(ofInputs, lack).Tolerated()

	// Changed files are checked for functions that are not where their names are, and a baseline's are found by name.
	wantsNames = wantsNames || options.FunctionNames || options.Gate.Diff != "" || options.Gate.Baseline != ""
	m, ofMatching := m.withCoverage(ctx, finder, wantsNames)
	ofInputs = slices.Concat(ofInputs, m.plan.ExplainUnmappedWriters(), in.ExplainLinkDamage(ctx, m.plan.Primary()))
	m = m.withTests(ctx, finder, options.Tests.OfProfiles, ofInputs)
	m.ofOriginals = append(m.ofOriginals, ofInputs...)
	problems := slices.Concat(in.Set.Absent, ofInputs, ofMatching, saved.Problems)
	if options.Strict {
		// Damaged names are a warning, and --strict must fail on it whichever outputs are asked for.
		problems = append(problems, in.Names.Resolve(ctx)...)
	}
	return m, problems
}

func isLossy(d *diag.Diagnostic) bool { return d.Lossy }

// explainUninstrumented is silent beside gcov's notes, since no section marks a build with --coverage.
func (m measurement) explainUninstrumented() diag.List {
	if len(m.lines.Gcov) > 0 {
		return nil
	}
	return m.in.ExplainUninstrumented()
}

// explainLack wants counts, and the code that they are of.
func (m measurement) explainLack(ctx context.Context) diag.List {
	hasRuns := len(m.runs) > 0
	switch {
	case hasRuns && !m.hasMappings():
		return m.in.ExplainNoMapping(ctx)
	case !hasRuns && !m.hasMappings() && !m.hasReadyCounts():
		return append(m.in.ExplainLinkDamage(ctx, m.in.Builds.Binaries), m.in.ExplainNoProfile())
	case !hasRuns && m.hasMappings():
		return diag.List{m.in.ExplainNoProfile()}
	case !hasRuns && len(m.lines.Gcov) > 0 && !m.lines.HasGcovData():
		return diag.List{
			diag.Warnf(diag.NoProfile, "there is no .gcda file, so all code counts as not covered").
				WithFix("run the program, and let it exit normally"),
		}
	}
	return nil
}
