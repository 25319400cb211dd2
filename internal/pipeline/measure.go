package pipeline

import (
	"context"
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/snapshot"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/match"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/progress"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/report"
	"github.com/profcov/profcov/internal/source"
)

// measurement has the result of each stage on the way from inputs to coverage. A stage that was not reached left nil.
type measurement struct {
	in    *load.Inputs
	lines *load.LineCounts
	// runs are those that can give coverage.
	runs []load.Run

	plan *match.Plan
	// reported has the local path of each recorded one that is reported.
	reported map[string]string
	// flat is what lines holds for the reported files, by their local paths.
	flat     map[string][]cover.Flat
	coverage *report.Coverage
	// tests is in the order of names. It is filled only if the options ask for tests.
	tests []load.Test
	// ofOriginals are the problems of the inputs other than snapshots. A new snapshot keeps the warnings among them.
	ofOriginals diag.List
}

// hasMappings reports whether some binary has one.
func (m measurement) hasMappings() bool {
	return slices.ContainsFunc(m.in.Builds.Binaries, func(b *load.Binary) bool { return len(b.Functions) > 0 })
}

// hasReadyCounts reports counts that need no matching: those of gcov, LCOV and snapshots.
func (m measurement) hasReadyCounts() bool {
	return len(m.lines.BySource)+len(m.in.Builds.Saved.Files) > 0
}

// hasOriginals reports inputs other than snapshots.
func (m measurement) hasOriginals() bool {
	return len(m.runs)+len(m.lines.Gcov)+len(m.lines.Tracefiles) > 0 || m.hasMappings()
}

// withCoverage returns m with its plan and, unless the diagnostics have an error, its coverage.
func (m measurement) withCoverage(ctx context.Context, finder *source.Finder, wantsNames bool) (measurement, diag.List) {
	progress.Begin(ctx, "matching", 0)
	var choice *source.Choice
	var problems diag.List
	var result *match.Result
	var err error
	// Functions from gcov and LCOV are matched by their names.
	wantsNames = wantsNames || len(m.lines.BySource) > 0
	unnamed := load.WhileNaming(ctx, m.in.Names, wantsNames, func() {
		m.plan = match.NewPlan(m.in.Builds, m.runs)
		choice, problems = finder.Choose(ctx, m.recordedSources())
		m.plan = m.plan.WithPaths(choice.Reported)
		result, err = m.plan.Apply(ctx, m.runs, m.in.Builds.Saved.Runs...)
	})
	if err != nil {
		return m, unnamed.With(err)
	}

	program := result.Program
	program.Names = m.in.Names
	flat, negative := m.lineCountsOf(choice.Reported)
	m.flat = flat
	m.reported = choice.Reported
	program.AddFlat(flat)
	problems = slices.Concat(problems, unnamed, result.Explain(ctx, m.in.Names),
		excuseNegative(m.in.Set, match.ExplainNegative(append(negative, result.Negative...))))

	if !result.Matched && len(m.runs) > 0 && m.hasMappings() {
		unmatched := diag.Errorf(diag.NoMatch, "no function of the profiles is in the binaries").
			WithFix("pass the binaries that wrote these profiles")
		if len(flat)+len(m.in.Builds.Saved.Files) == 0 {
			return m, append(problems, unmatched)
		}
		m.ofOriginals = diag.List{unmatched}.Tolerated()
		problems = append(problems, m.ofOriginals...)
	}
	if program.Len() == 0 {
		return m, append(problems, diag.Errorf(diag.NoSource, "no source file is left to report").
			WithFix("loosen --include and --exclude, or add --all-files"))
	}
	m.coverage = &report.Coverage{
		Program:    program,
		MacroPaths: m.macroPaths(choice),
		Used:       m.used(choice),
		Texts:      m.savedTexts(choice),
		Commits:    m.in.Builds.Saved.Header.Commits,
	}
	return m, problems
}

func (m measurement) recordedSources() source.Recorded {
	recorded := source.Recorded{}
	for path, onlySpare := range m.plan.Sources() {
		recorded[path] = source.Evidence{OnlySpare: onlySpare}
	}
	for _, path := range m.unlistedSources() {
		delete(recorded, path)
	}
	for path := range m.lines.BySource {
		evidence := recorded[path]
		evidence.LineCounts = true
		recorded[path] = evidence
	}
	return recorded
}

// unlistedSources returns the recorded paths that the snapshots leave out. Beside binaries, there are none.
func (m measurement) unlistedSources() (unlisted []string) {
	if m.hasMappings() {
		return nil
	}
	for path, isListed := range m.in.Builds.Saved.IsListed {
		if !isListed {
			unlisted = append(unlisted, path)
		}
	}
	return unlisted
}

// lineCountsOf returns gcov's and LCOV's coverage by reported path, and the functions with negative counts in it.
func (m measurement) lineCountsOf(reported map[string]string) (flat map[string][]cover.Flat, negative []uint64) {
	flat = map[string][]cover.Flat{}
	for recorded, counts := range m.lines.BySource {
		if path, isReported := reported[recorded]; isReported {
			flat[path] = append(flat[path], counts...)
			negative = append(negative, m.lines.Negative[recorded]...)
		}
	}
	return flat, negative
}

// macroPaths is indexed as the files of definitions are, where one more stands for no file.
func (m measurement) macroPaths(choice *source.Choice) []string {
	var paths []string
	for _, recorded := range m.in.Builds.Catalog.Paths {
		paths = append(paths, choice.Local(recorded))
	}
	return append(paths, "")
}

// savedTexts returns what the snapshots know of the text of each file, by its local path.
func (m measurement) savedTexts(choice *source.Choice) map[string][]snapshot.Text {
	byLocal := map[string][]snapshot.Text{}
	for recorded, texts := range m.in.Builds.Saved.Texts {
		local := choice.Local(recorded)
		for _, text := range texts {
			byLocal[local] = snapshot.AddText(byLocal[local], text)
		}
	}
	return byLocal
}

func (m measurement) used(choice *source.Choice) render.Used {
	header := &m.in.Builds.Saved.Header
	used := render.Used{
		Inputs:         header.Inputs,
		ToolchainFiles: choice.Toolchain,
		FilteredFiles:  choice.Filtered,
		FoundFiles:     choice.Found,
	}
	// A binary that did not run in one shard may have in another.
	if !m.plan.Usage().SavedSparesAdd {
		used.PassedOver += used.Unprofiled
		used.Unprofiled = 0
	}
	used.Inputs.Add(m.originalInputs(m.plan))
	if len(header.Shards) > 1 {
		used.Shards = len(header.Shards)
	}
	return used
}

// originalInputs counts those that are no snapshots.
func (m measurement) originalInputs(plan *match.Plan) snapshot.Inputs {
	binaries := plan.Usage()
	inputs := snapshot.Inputs{
		RawProfiles:    m.in.Runs.RawFiles,
		MergedProfiles: countNotRaw(m.runs),
		GcovNotes:      len(m.lines.Gcov),
		Tracefiles:     len(m.lines.Tracefiles),
		Binaries:       binaries.Binaries,
		Objects:        binaries.Objects,
		Unprofiled:     binaries.Unprofiled,
		PassedOver:     binaries.PassedOver,
	}
	for _, unit := range m.lines.Gcov {
		inputs.GcovData += len(unit.Data)
	}
	return inputs
}

// countNotRaw counts the runs that are not sums of raw profiles. Each of those is one file.
func countNotRaw(runs []load.Run) int {
	count := 0
	for _, run := range runs {
		if run.Origin.Format != profile.Raw {
			count++
		}
	}
	return count
}
