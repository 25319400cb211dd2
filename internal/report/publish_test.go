package report_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/pipeline"
	"github.com/profcov/profcov/internal/report"
)

// newReport measures a C file with a covered line, an uncovered one and one that a marker excludes.
// It returns the file's path too.
func newReport(t *testing.T, options *config.Options) (*report.Report, string) {
	t.Helper()
	path := write(t, "a.c", "ran();\nmissed();\nabort(); // LCOV_EXCL_LINE\n")
	options.Inputs.Paths = []string{write(t, "a.lcov", "SF:"+path+"\nDA:1,4\nDA:2,0\nDA:3,0\nend_of_record\n")}
	options.Sources.AllFiles = true
	options.FunctionNames = true
	r, problems := pipeline.Report(t.Context(), options, nil)
	if r == nil {
		t.Fatal(problems)
	}
	return r, path
}

func gate(t *testing.T, threshold string) *config.Options {
	t.Helper()
	thresholds, err := config.ParseThresholds([]string{threshold})
	if err != nil {
		t.Fatal(err)
	}
	return &config.Options{Gate: config.Gate{Thresholds: thresholds}}
}

func TestPublishDoesNotChangeItsReport(t *testing.T) {
	r, _ := newReport(t, gate(t, "100"))
	used := r.Used
	problems := slices.Clone(r.Problems)
	// JSON has the totals, the diagnostics and the count of excluded lines.
	publish := func() string {
		var out strings.Builder
		summary, err := r.Publish(t.Context(), []config.Output{{Format: "json", Path: "-"}}, &out)
		if err != nil {
			t.Fatal(err)
		}
		if summary.Used.ExcludedLines != 1 || !summary.Problems.Has(diag.BelowThreshold) || out.Len() == 0 {
			t.Fatalf("got %+v, want an output, an excluded line and a missed threshold", summary)
		}
		return out.String()
	}
	first := publish()
	if second := publish(); second != first {
		t.Errorf("the first output is\n%s\nand the second is\n%s", first, second)
	}
	if !reflect.DeepEqual(r.Used, used) || !slices.Equal(r.Problems, problems) {
		t.Errorf("the report now has %+v and %v", r.Used, r.Problems)
	}
}

func TestThresholdsJudgeWhatIsLeftAfterExclusions(t *testing.T) {
	for threshold, want := range map[string][]diag.Code{
		"50":     nil,
		"50.01":  {diag.BelowThreshold},
		"mcdc=0": {diag.Unmeasured},
	} {
		r, _ := newReport(t, gate(t, threshold))
		summary, err := r.Publish(t.Context(), nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		var got []diag.Code
		for _, problem := range summary.Problems {
			got = append(got, problem.Code)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s gives %v, want %v", threshold, got, want)
		}
	}
}

func TestAFailedOutputReplacesNoOther(t *testing.T) {
	r, sourcePath := newReport(t, &config.Options{})
	old := write(t, "out.lcov", "old")
	outputs := []config.Output{{Format: "lcov", Path: old}, {Format: "json", Path: filepath.Join(sourcePath, "out.json")}}
	if _, err := r.Publish(t.Context(), outputs, nil); err == nil {
		t.Error("a file was taken for a folder")
	}
	if got, err := os.ReadFile(old); string(got) != "old" {
		t.Errorf("the older output now has %q (%v)", got, err)
	}
}

// write saves a file in a new folder, and returns its path.
func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}
