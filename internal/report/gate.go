package report

import (
	"fmt"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/srcpath"
)

// gate checks thresholds against a complete summary.
type gate struct {
	*Report
	summary *render.Summary
	// found tells of the changed files whose counts cannot be trusted.
	found *sourceFindings

	checks   []render.Check
	failures diag.List
}

// scope is what a threshold is about: a component, or the whole report if the group has no name.
type scope struct {
	*render.Group
	holds func(path string) bool
}

// checkThresholds returns the result of each threshold, and an error for each that does not pass.
func (r *Report) checkThresholds(summary *render.Summary, found *sourceFindings) ([]render.Check, diag.List) {
	g := gate{Report: r, summary: summary, found: found}
	whole := scope{Group: new(render.Group), holds: func(string) bool { return true }}
	for i := range summary.Files {
		whole.Add(&summary.Files[i])
	}
	for _, threshold := range r.options.Gate.Thresholds {
		g.check(threshold, whole)
	}
	for i, component := range r.options.Gate.Components {
		for _, threshold := range component.Thresholds {
			g.check(threshold, scope{Group: &summary.Components[i], holds: membership(component)})
		}
	}
	for _, threshold := range r.options.Gate.FileThresholds {
		g.checkEachFile(threshold, whole)
	}
	if r.options.Gate.SkipsPatch {
		g.failures = append(g.failures, diag.New(diag.Note, diag.Unmeasured,
			"the thresholds on changed code are not checked without --diff").In(r.options.SettingsFile))
	}
	return g.checks, g.failures
}

// sumComponents returns a group for each component.
func (r *Report) sumComponents(files []render.FileTotals) []render.Group {
	var groups []render.Group
	for _, component := range r.options.Gate.Components {
		group := render.Group{Name: component.Name}
		holds := membership(component)
		for i := range files {
			if holds(r.Program.Path(i)) {
				group.Add(&files[i])
			}
		}
		if r.baseline != nil {
			for path, totals := range r.baseline.before {
				if holds(path) {
					group.Before.Add(&totals)
				}
			}
		}
		groups = append(groups, group)
	}
	return groups
}

// membership returns a function, for one goroutine, that reports the files of a component.
func membership(component config.Component) func(path string) bool {
	root := srcpath.Resolve("", component.Folder)
	filter := srcpath.Filter{Include: component.Include, Exclude: component.Exclude, AllFiles: true, Root: root}
	used := map[string]bool{}
	return func(path string) bool { return filter.Judge(path, used) == srcpath.Kept }
}

func tallyOf(threshold config.Threshold, all, changed *cover.Totals) cover.Tally {
	if threshold.NeedsDiff() {
		return changed[threshold.Of]
	}
	return all[threshold.Of]
}

// check judges the sum of a scope's files.
func (g *gate) check(threshold config.Threshold, group scope) {
	tally := tallyOf(threshold, &group.Sums, &group.Changed)
	failure := g.judge(threshold, tally, group)
	if failure != nil && group.Name != "" {
		failure.Message = group.Name + ": " + failure.Message
	}
	g.record(render.Check{Tally: tally, Component: group.Name}, threshold, failure)
}

// checkEachFile passes over the files that have nothing of the metric, such as one without branches.
func (g *gate) checkEachFile(threshold config.Threshold, whole scope) {
	var below []string
	var files cover.Tally
	for i := range g.summary.Files {
		file := &g.summary.Files[i]
		tally := tallyOf(threshold, &file.Sums, &file.ChangedSums)
		passes := tally.Covered >= threshold.Needed(tally.Total)
		files.Count(passes)
		if !passes {
			below = append(below, fmt.Sprintf("%s: %s (%s)", file.Relative, render.Percent(tally), render.Fraction(tally)))
		}
	}
	failure := g.explainUnmeasured(threshold, whole)
	if len(below) > 0 {
		failure = diag.Errorf(diag.BelowThreshold, "%s: %s below %s%%",
			threshold.Metric, diag.Count(len(below), "file"), threshold.Percent()).WithItems(below)
	}
	g.record(render.Check{Tally: files, EachFile: true}, threshold, failure)
}

func (g *gate) record(check render.Check, threshold config.Threshold, failure *diag.Diagnostic) {
	check.Metric = threshold.Metric
	check.Least = threshold.Percent()
	check.Passed = failure == nil
	if failure != nil {
		check.Unmeasured = failure.Code == diag.Unmeasured
		g.failures = append(g.failures, failure)
	}
	g.checks = append(g.checks, check)
}

// judge returns nil if a threshold passes.
func (g *gate) judge(threshold config.Threshold, tally cover.Tally, group scope) *diag.Diagnostic {
	if short := threshold.Needed(tally.Total) - tally.Covered; short > 0 {
		return diag.Errorf(diag.BelowThreshold, "%s: %s (%s) is below %s%%; cover %d more",
			threshold.Metric, render.Percent(tally), render.Fraction(tally), threshold.Percent(), short)
	}
	return g.explainUnmeasured(threshold, group)
}

// explainUnmeasured returns nil if all that a threshold is about was measured.
// A change without code was. A metric that the build lacks was not, nor a change of which any part is unseen.
func (g *gate) explainUnmeasured(threshold config.Threshold, group scope) *diag.Diagnostic {
	unmeasured := func(reason string) *diag.Diagnostic {
		return diag.Errorf(diag.Unmeasured, "%s has a threshold, but %s", threshold.Metric, reason)
	}
	switch {
	case group.Name != "" && group.Files == 0:
		return unmeasured("the component has no file in the report").
			WithFix("check its globs, which start at the folder of the settings file")
	case g.summary.Totals[threshold.Of].Total == 0:
		return unmeasured("was not measured").WithFix("%s", howToMeasure(threshold.Of))
	case group.Sums[threshold.Of].Total == 0:
		return unmeasured("the component has none").WithFix("%s", howToMeasure(threshold.Of))
	case !threshold.NeedsDiff():
		return nil
	case len(g.found.unmeasured) > 0:
		return unmeasured("some changed files could not be measured").WithItems(g.found.unmeasured).
			WithFix("build, run and take the diff from the same sources, and remove older binaries")
	case g.changes.missesSources:
		return unmeasured("some changed code is not in the report").
			WithNote("the warning %s names it", diag.DiffUnmatched).
			WithFix("add the binaries that hold those files, or leave the files out with --exclude")
	}
	var coarse []string
	for _, change := range g.found.coarse {
		if change.lacks(threshold.Of) && group.holds(change.path) {
			coarse = append(coarse, change.relative)
		}
	}
	if len(coarse) == 0 {
		return nil
	}
	return unmeasured("was not measured for some changed lines").WithItems(coarse).
		WithNote("gcov and LCOV have no regions, and what --expect adds has only lines").
		WithFix("add the binaries that hold that code, or set the threshold on a component without those files")
}

func howToMeasure(metric cover.Metric) string {
	switch metric {
	case cover.MCDC:
		return "drop the threshold, or build with -fcoverage-mcdc (GCC: -fcondition-coverage)"
	case cover.BranchSides:
		return "drop the threshold, or build with clang 12 or later (nightly rustc: -Zcoverage-options=branch)"
	case cover.Regions:
		return "drop the threshold; gcov and LCOV have no regions"
	}
	return "drop the threshold"
}
