package engine

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/render"
)

// patchMetric names the changed lines.
const patchMetric = "patch"

// Threshold is the least coverage that passes.
type Threshold struct {
	metric string
	// percent is exact, so that rounding decides nothing.
	percent *big.Rat
}

// NeedsDiff reports a threshold on the changed lines.
func (t Threshold) NeedsDiff() bool { return t.metric == patchMetric }

// ParseThresholds reads METRIC=PERCENT items. A bare number is for lines.
func ParseThresholds(items []string) (thresholds []Threshold, err error) {
	var metrics []string
	for metric := range cover.Metrics {
		metrics = append(metrics, metric.String())
	}
	metrics = append(metrics, patchMetric)
	for _, item := range items {
		metric, number, named := strings.Cut(item, "=")
		if !named {
			metric, number = cover.Lines.String(), item
		}
		metric, number = strings.TrimSpace(metric), strings.TrimSuffix(strings.TrimSpace(number), "%")
		if !slices.Contains(metrics, metric) {
			return nil, fmt.Errorf("%q is no metric; there are %s", metric, strings.Join(metrics, ", "))
		}
		var percent *big.Rat
		if strings.Trim(number, "0123456789.") == "" {
			percent, _ = new(big.Rat).SetString(number)
		}
		switch {
		case percent == nil || percent.Cmp(big.NewRat(100, 1)) > 0:
			return nil, fmt.Errorf("%q is no percentage from 0 to 100", number)
		case slices.ContainsFunc(thresholds, func(t Threshold) bool { return t.metric == metric }):
			return nil, fmt.Errorf("%s has two thresholds", metric)
		}
		thresholds = append(thresholds, Threshold{metric, percent})
	}
	return thresholds, nil
}

// needed is the least number of things that must be covered.
func (t Threshold) needed(total int) int {
	share := new(big.Rat).Mul(t.percent, big.NewRat(int64(total), 100))
	whole := int(new(big.Int).Quo(share.Num(), share.Denom()).Int64())
	if !share.IsInt() {
		whole++
	}
	return whole
}

func (r *Report) checkThresholds() {
	s := &r.Summary
	for _, t := range r.request.Thresholds {
		digits, _ := t.percent.FloatPrec()
		check := render.Check{Metric: t.metric, Least: t.percent.FloatString(digits)}
		for metric := range cover.Metrics {
			if metric.String() == t.metric {
				check.Tally = s.Totals[metric]
			}
		}
		if t.NeedsDiff() {
			check.Tally = *s.Patch
		}
		switch short := t.needed(check.Total) - check.Covered; {
		case t.NeedsDiff() && check.Total == 0 && r.changes.missesSources:
			s.Problems = append(s.Problems, diag.Errorf(diag.Unmeasured, "patch has a threshold, but the changed code is not in the report").
				WithFix("add the binaries that hold those files, or leave the files out with --exclude"))
		case check.Total == 0 && !t.NeedsDiff():
			s.Problems = append(s.Problems, diag.Errorf(diag.Unmeasured, "%s has a threshold, but was not measured", t.metric).WithFix("%s", howToMeasure(t.metric)))
		case short > 0:
			s.Problems = append(s.Problems, diag.Errorf(diag.BelowThreshold, "%s: %s (%s) is below %s%%; cover %d more",
				t.metric, render.Percent(check.Tally), render.Fraction(check.Tally), check.Least, short))
		default:
			check.Passed = true
		}
		s.Checks = append(s.Checks, check)
	}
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
