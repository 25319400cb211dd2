package config

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/cover"
)

// PatchMetric names the coverage of the lines that a diff adds.
const PatchMetric = "patch"

// Threshold is the least coverage that passes.
type Threshold struct {
	// Metric is the name of a cover.Metric, or one that starts with PatchMetric.
	Metric string
	// Of is what it counts.
	Of cover.Metric
	// percent is exact, so that rounding decides nothing.
	percent *big.Rat
}

// ParseThresholds reads METRIC=PERCENT items. A bare number is for lines.
func ParseThresholds(items []string) ([]Threshold, error) {
	var thresholds []Threshold
	for _, item := range items {
		threshold, err := parseThreshold(item)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(thresholds, func(t Threshold) bool { return t.Metric == threshold.Metric }) {
			return nil, fmt.Errorf("%s has two thresholds", threshold.Metric)
		}
		thresholds = append(thresholds, threshold)
	}
	return thresholds, nil
}

func parseThreshold(item string) (Threshold, error) {
	metric, number, isNamed := strings.Cut(item, "=")
	if !isNamed {
		metric = cover.Lines.String()
		number = item
	}
	metric = strings.TrimSpace(metric)
	known := metrics()
	at := slices.IndexFunc(known, func(t Threshold) bool { return t.Metric == metric })
	if at < 0 {
		return Threshold{}, fmt.Errorf("%q is no metric; there are %s", metric, MetricNames())
	}
	threshold := known[at]
	percent, err := parsePercent(number)
	threshold.percent = percent
	return threshold, err
}

// metrics has a threshold without a percentage for each metric.
func metrics() []Threshold {
	var all []Threshold
	for metric := range cover.Metrics {
		all = append(all, Threshold{Metric: metric.String(), Of: metric})
	}
	all = append(all, Threshold{Metric: PatchMetric, Of: cover.Lines})
	for _, metric := range []cover.Metric{cover.Regions, cover.BranchSides, cover.MCDC} {
		all = append(all, Threshold{Metric: PatchMetric + "-" + metric.String(), Of: metric})
	}
	return all
}

// MetricNames lists, for people, what a threshold can be on.
func MetricNames() string {
	var names []string
	for _, threshold := range metrics() {
		names = append(names, threshold.Metric)
	}
	return strings.Join(names, ", ")
}

func parsePercent(text string) (*big.Rat, error) {
	number := strings.TrimSuffix(strings.TrimSpace(text), "%")
	// big.Rat would also take fractions, signs and exponents.
	if strings.Trim(number, "0123456789.") == "" {
		percent, isNumber := new(big.Rat).SetString(number)
		if isNumber && percent.Cmp(big.NewRat(100, 1)) <= 0 {
			return percent, nil
		}
	}
	return nil, fmt.Errorf("%q is no percentage from 0 to 100", number)
}

// NeedsDiff reports a threshold on changed code.
func (t Threshold) NeedsDiff() bool { return strings.HasPrefix(t.Metric, PatchMetric) }

// Percent returns the threshold in decimal, with as many digits as it needs.
func (t Threshold) Percent() string {
	digits, _ := t.percent.FloatPrec()
	return t.percent.FloatString(digits)
}

// Needed returns the least number of things, out of a total, that must be covered.
func (t Threshold) Needed(total int) int {
	share := new(big.Rat).Mul(t.percent, big.NewRat(int64(total), 100))
	whole := int(new(big.Int).Quo(share.Num(), share.Denom()).Int64())
	if !share.IsInt() {
		whole++
	}
	return whole
}

// ParseDrops reads the METRIC=POINTS items of --max-drop.
func ParseDrops(items []string) ([]Threshold, error) {
	drops, err := ParseThresholds(items)
	if at := slices.IndexFunc(drops, Threshold.NeedsDiff); at >= 0 {
		return nil, fmt.Errorf("%s has no earlier figure to drop from", drops[at].Metric)
	}
	return drops, err
}

// AllowsChange takes the threshold for the largest drop that passes. The change is in points, and negative for a drop.
func (t Threshold) AllowsChange(points *big.Rat) bool {
	return new(big.Rat).Neg(points).Cmp(t.percent) <= 0
}
