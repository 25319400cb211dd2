package report

import (
	"fmt"
	"strconv"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/render"
)

// checkLimits returns the comparison with the result of each limit, and an error for each that does not pass.
// The comparison is nil without a baseline.
func (r *Report) checkLimits(summary *render.Summary) (baseline *render.Baseline, failures diag.List) {
	gate := &r.options.Gate
	if gate.SkipsLimits {
		return nil, diag.List{diag.New(diag.Note, diag.Unmeasured,
			"max-drop and max-lost are not checked without --baseline").In(r.options.SettingsFile)}
	}
	if r.baseline == nil {
		return nil, nil
	}
	baseline = new(r.baseline.Baseline)
	record := func(limit render.Limit, failure *diag.Diagnostic) {
		limit.Passed = failure == nil
		if failure != nil {
			limit.Unmeasured = failure.Code == diag.Unmeasured
			failures = append(failures, failure)
		}
		baseline.Limits = append(baseline.Limits, limit)
	}
	for _, drop := range gate.MaxDrops {
		record(r.baseline.judgeDrop(drop, summary))
	}
	if gate.MaxLost != nil {
		record(r.baseline.judgeLost(*gate.MaxLost, summary))
	}
	return baseline, failures
}

func (c *comparison) judgeDrop(drop config.Threshold, summary *render.Summary) (render.Limit, *diag.Diagnostic) {
	limit := render.Limit{Metric: drop.Metric, Most: drop.Percent()}
	before, after := c.Totals[drop.Of], summary.Totals[drop.Of]
	switch {
	case c.isUnrelated:
		return limit, explainUnrelated("--max-drop " + drop.Metric)
	case after.Total == 0:
		return limit, diag.Errorf(diag.Unmeasured, "--max-drop names %s, which was not measured", drop.Metric).
			WithFix("%s", howToMeasure(drop.Of))
	case !c.Compared[drop.Of]:
		return limit, diag.Errorf(diag.Unmeasured,
			"--max-drop names %s, which the baseline lacks or counts in another way", drop.Metric).
			WithFix("make the baseline with --save, from a build with the same flags")
	}
	limit.Found = render.Change(before, after) + " points"
	if drop.AllowsChange(render.Points(before, after)) {
		return limit, nil
	}
	return limit, diag.Errorf(diag.BelowThreshold, "%s: %s (%s) was %s (%s), which is %s; the drop may be %s",
		drop.Metric, render.Percent(after), render.Fraction(after), render.Percent(before), render.Fraction(before),
		limit.Found, limit.Bound())
}

func (c *comparison) judgeLost(most int, summary *render.Summary) (render.Limit, *diag.Diagnostic) {
	limit := render.Limit{Metric: render.LostLines, Most: strconv.Itoa(most)}
	if c.isUnrelated {
		return limit, explainUnrelated("--max-lost")
	}
	limit.Found = diag.Count(c.Lines.Lost, "line")
	switch {
	case c.Lines.Lost > most:
		failure := diag.Errorf(diag.BelowThreshold, "%s lost coverage; %s may", limit.Found, limit.Bound())
		addItem := func(relative string, lost render.Lines) {
			if lost.Count > 0 {
				failure.Items = append(failure.Items, fmt.Sprintf("%s: %s", relative, render.Ranges(lost.Ranges)))
			}
		}
		for _, file := range summary.Files {
			addItem(file.Relative, file.Change.Lost)
		}
		for _, file := range c.Deleted {
			addItem(file.Relative, file.Lost)
		}
		return limit, failure
	case len(c.undecided) > 0:
		return limit, diag.Errorf(diag.Unmeasured, "--max-lost is set, but the lines of some files cannot be matched").
			WithItems(c.undecided).WithFix(matchingFix)
	case len(c.unchecked) > 0:
		return limit, diag.Errorf(diag.Unmeasured,
			"--max-lost is set, but without the sources it is not known whether some files were deleted or lost").
			WithItems(c.unchecked).WithFix("run this in a checkout of the sources, or give --source-root")
	}
	return limit, nil
}

func explainUnrelated(flag string) *diag.Diagnostic {
	return diag.Errorf(diag.Unmeasured, "%s is set, but the baseline has nothing to compare with", flag)
}
