package config_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/config"
)

func ExampleParseThresholds() {
	thresholds, _ := config.ParseThresholds([]string{"80", " patch = 66.67% "})
	for _, threshold := range thresholds {
		fmt.Println(threshold.Metric, threshold.Percent(), threshold.NeedsDiff())
	}
	// Output:
	// lines 80 false
	// patch 66.67 true
}

func TestNeededIsExactAndRoundsUp(t *testing.T) {
	for _, c := range []struct {
		percent     string
		total, want int
	}{
		{percent: "66.66", total: 3, want: 2},
		{percent: "66.67", total: 3, want: 3},
		{percent: "7", total: 100, want: 7}, // In floating point, 0.07 * 100 is above 7.
		{percent: "0", total: 5, want: 0},
		{percent: "100", total: 5, want: 5},
	} {
		thresholds, err := config.ParseThresholds([]string{c.percent})
		if err != nil {
			t.Fatal(err)
		}
		if got := thresholds[0].Needed(c.total); got != c.want {
			t.Errorf("%s%% of %d needs %d, want %d", c.percent, c.total, got, c.want)
		}
	}
}

func TestBadThresholdsAreExplained(t *testing.T) {
	for items, want := range map[string]string{
		"":            "no percentage",
		"100.1":       "no percentage",
		"-1":          "no percentage",
		"1/2":         "no percentage",
		"1e1":         "no percentage",
		"line=80":     "no metric",
		"80,lines=90": "two thresholds",
	} {
		_, err := config.ParseThresholds(strings.Split(items, ","))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", items, err, want)
		}
	}
}
