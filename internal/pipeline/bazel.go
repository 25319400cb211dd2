package pipeline

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/profcov/profcov/internal/capture/bazel"
	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/snapshot"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/report"
	"github.com/profcov/profcov/internal/source"
	"github.com/profcov/profcov/internal/srcpath"
)

// bazelOptions are those of Bazel's generators. Bazel has chosen the sources already, and
// does not give their text to a generator, so what it writes must not depend on that text.
func bazelOptions(workspace *bazel.Workspace, inputs config.Inputs, output config.Output) *config.Options {
	return &config.Options{
		Inputs:        inputs,
		Sources:       config.Sources{Spell: workspace.Spell, AllFiles: true, NoMarkers: true},
		Outputs:       []config.Output{output},
		FunctionNames: true,
	}
}

// SaveBazelTest writes the snapshot of one test, or an empty file if it has neither counts nor warnings.
// Lost counts do not fail the test. They are warnings, which the snapshot carries to the report.
func SaveBazelTest(ctx context.Context, test *bazel.Test, output string) diag.List {
	if len(test.Counts) == 0 {
		return diag.List{}.With(fileio.WriteBytes(output, nil))
	}
	inputs := config.Inputs{Paths: test.Counts, Builds: test.Builds}
	options := bazelOptions(&test.Workspace, inputs, config.Output{Format: report.Snapshot, Path: output})
	options.Advice = map[diag.Code]string{
		diag.NoMapping: "have the binaries in the test's runfiles, or give Bazel --experimental_generate_llvm_lcov",
	}
	m, problems := measureInputs(ctx, options, source.NewFinder(&options.Sources), true)
	if m.in == nil || ctx.Err() != nil {
		return conclude(ctx, m.in, options, problems)
	}

	// Two tests may well have the same counts, but never the same output.
	saved := snapshot.Snapshot{Origin: output}
	if m.coverage != nil {
		ofRuns, err := m.fillWithListed(ctx, test, &saved)
		if err != nil {
			return diag.List{}.With(err)
		}
		problems = slices.Concat(m.in.Set.Absent, m.ofOriginals, ofRuns)
	}
	problems = conclude(ctx, m.in, options, slices.DeleteFunc(problems, coversNothing).Tolerated())
	saved.Header.Warnings = snapshot.WarningsOf(problems)
	if len(saved.Code.Functions)+len(saved.Flats)+len(saved.Header.Warnings) == 0 {
		return problems.With(fileio.WriteBytes(output, nil))
	}
	data, err := saved.Encode(true)
	if err != nil {
		return problems.With(err)
	}
	return problems.With(fileio.WriteBytes(output, data))
}

// coversNothing reports what would be a fault in a whole report, but is none in one test.
func coversNothing(d *diag.Diagnostic) bool {
	return d.Code == diag.NoProfile || d.Code == diag.NoSource || d.Code == diag.TracefileEmpty
}

// fillWithListed gives a snapshot the coverage of the sources that Bazel wants, and returns the problems of those.
// It stores no digests of their text: Bazel keeps a test's result through an edit that changes no binary,
// and its snapshot would then seem to be of other sources than the rest.
func (m measurement) fillWithListed(
	ctx context.Context, test *bazel.Test, saved *snapshot.Snapshot,
) (diag.List, error) {
	listed := map[string]string{}
	var paths []string
	for _, path := range m.in.Builds.Catalog.Paths {
		if test.Reports(path) {
			listed[path] = path
		}
		paths = append(paths, spellInWorkspace(path))
	}
	plan := m.plan.WithPaths(listed).WithinPaths()
	result, err := plan.Apply(ctx, m.runs)
	if err != nil {
		return nil, err
	}
	saved.Code, saved.Runs, _ = result.Export(paths)
	saved.Names = m.namesOf(&saved.Code)
	saved.Header.Inputs = m.originalInputs(plan)
	mapped := plan.Sources()
	for _, path := range slices.Sorted(maps.Keys(mapped)) {
		if !test.Reports(path) {
			saved.Header.Unlisted = append(saved.Header.Unlisted, spellInWorkspace(path))
		}
	}

	flats := maps.Clone(m.lines.BySource)
	for path := range flats {
		// Some rules, such as Rust's, leave LCOV that they made from the same profiles.
		onlySpare, isMapped := mapped[path]
		if !test.Reports(path) || isMapped && !onlySpare {
			delete(flats, path)
		}
	}
	saved.Flats = m.savedFlats(flats, spellInWorkspace)
	return result.ExplainRuns(ctx, m.in.Names), nil
}

// spellInWorkspace turns a path as Bazel spells it into a snapshot's.
func spellInWorkspace(path string) string {
	if srcpath.IsAbs(path) {
		return path
	}
	return snapshot.RepositoryPath(path)
}

// CombineForBazel adds up the tests, and writes Bazel's LCOV file. The summary is nil if there are no counts.
func CombineForBazel(
	ctx context.Context, reports *bazel.Reports, workspace *bazel.Workspace, output string,
) (summary *render.Summary, problems diag.List) {
	options := bazelOptions(workspace, config.Inputs{Paths: reports.Counts}, config.Output{Format: "lcov", Path: output})
	var r *report.Report
	if len(reports.Counts) > 0 {
		r, problems = Report(ctx, options, nil)
		if r == nil {
			return nil, problems
		}
	}
	err := fileio.WriteFile(output, nil, func(w io.Writer) (err error) {
		var counted []render.FileTotals
		if r != nil {
			summary, err = r.Publish(ctx, []config.Output{{Format: "lcov", Path: "-"}}, w)
			if err != nil {
				return err
			}
			// That Bazel withholds the sources is nothing for the user to put right.
			summary.Used.MissingFiles = 0
			problems = summary.Problems
			counted = summary.Files
		}
		return writeUncounted(w, reports.Baseline, counted)
	})
	return unlessFailed(summary, problems.With(err))
}

// writeUncounted writes a record without lines for each source that has no row.
func writeUncounted(w io.Writer, sources []string, rows []render.FileTotals) error {
	hasRow := map[string]bool{}
	for _, row := range rows {
		hasRow[row.Relative] = true
	}
	for _, path := range sources {
		if hasRow[path] {
			continue
		}
		if _, err := fmt.Fprintf(w, "SF:%s\nend_of_record\n", path); err != nil {
			return err
		}
	}
	return nil
}
