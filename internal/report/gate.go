package report

import (
	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/render"
)

// checkThresholds returns the result of each threshold, and an error for each that does not pass.
// Unmeasured lists the changed files whose counts cannot be trusted.
func (r *Report) checkThresholds(summary *render.Summary, unmeasured []string) ([]render.Check, diag.List) {
	var checks []render.Check
	var failures diag.List
	for _, threshold := range r.options.Gate.Thresholds {
		tally := tallyOf(threshold, summary)
		failure := r.judge(threshold, tally, unmeasured)
		if failure != nil {
			failures = append(failures, failure)
		}
		checks = append(checks, render.Check{
			Metric:     threshold.Metric,
			Least:      threshold.Percent(),
			Tally:      tally,
			Passed:     failure == nil,
			Unmeasured: failure != nil && failure.Code == diag.Unmeasured,
		})
	}
	return checks, failures
}

func tallyOf(threshold config.Threshold, summary *render.Summary) cover.Tally {
	for metric := range cover.Metrics {
		if metric.String() == threshold.Metric {
			return summary.Totals[metric]
		}
	}
	return *summary.Patch
}

// judge returns nil if a threshold passes. A change without code passes. A metric that was not measured
// does not, nor does a change of which any part was not.
func (r *Report) judge(threshold config.Threshold, tally cover.Tally, unmeasured []string) *diag.Diagnostic {
	short := threshold.Needed(tally.Total) - tally.Covered
	switch {
	case tally.Total == 0 && !threshold.NeedsDiff():
		return diag.Errorf(diag.Unmeasured, "%s has a threshold, but was not measured", threshold.Metric).
			WithFix("%s", howToMeasure(threshold.Metric))
	case short > 0:
		return diag.Errorf(diag.BelowThreshold, "%s: %s (%s) is below %s%%; cover %d more",
			threshold.Metric, render.Percent(tally), render.Fraction(tally), threshold.Percent(), short)
	case !threshold.NeedsDiff():
		return nil
	case len(unmeasured) > 0:
		return diag.Errorf(diag.Unmeasured, "patch has a threshold, but some changed files could not be measured").
			WithItems(unmeasured).WithFix("build, run and take the diff from the same sources, and remove older binaries")
	case r.changes.missesSources:
		return diag.Errorf(diag.Unmeasured, "patch has a threshold, but some changed code is not in the report").
			WithNote("the warning %s names it", diag.DiffUnmatched).
			WithFix("add the binaries that hold those files, or leave the files out with --exclude")
	}
	return nil
}

func howToMeasure(metric string) string {
	switch metric {
	case cover.MCDC.String():
		return "drop the threshold, or build with -fcoverage-mcdc (GCC: -fcondition-coverage)"
	case cover.BranchSides.String():
		return "drop the threshold, or build with clang 12 or later (nightly rustc: -Zcoverage-options=branch)"
	case cover.Regions.String():
		return "drop the threshold; gcov and LCOV have no regions"
	}
	return "drop the threshold"
}
