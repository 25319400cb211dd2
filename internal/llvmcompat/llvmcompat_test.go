package llvmcompat_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/llvmcompat"
	"github.com/profcov/profcov/internal/testkit"
)

var (
	whole = llvmcompat.WeightedPath{Path: testkit.Path("truncated-profraw/whole.profraw"), Weight: 1}
	cut   = llvmcompat.WeightedPath{Path: testkit.Path("truncated-profraw/cut-in-counters.profraw"), Weight: 1}
)

func TestTheFailureModeSaysHowManyInputsMayBeBad(t *testing.T) {
	inputs := []llvmcompat.WeightedPath{whole, cut}
	for _, c := range []struct {
		mode   llvmcompat.FailureMode
		inputs []llvmcompat.WeightedPath
		fails  bool
	}{
		{mode: llvmcompat.FailOnAny, inputs: inputs, fails: true},
		{mode: llvmcompat.FailOnAll, inputs: inputs},
		{mode: llvmcompat.FailOnAll, inputs: inputs[1:], fails: true},
		{mode: llvmcompat.FailNever, inputs: inputs[1:]},
	} {
		merged, problems := llvmcompat.Merge(t.Context(), &llvmcompat.MergeRequest{Inputs: c.inputs, FailureMode: c.mode})
		if (merged == nil) != c.fails || problems.Failed() != c.fails || !problems.Has(diag.ProfileTruncated) {
			t.Errorf("%+v gives %v", c, problems)
		}
	}
}

func TestAWeightMultipliesCounts(t *testing.T) {
	merged, problems := llvmcompat.Merge(t.Context(), &llvmcompat.MergeRequest{
		Inputs: []llvmcompat.WeightedPath{{Path: "-", Weight: 3}},
		Stdin:  strings.NewReader("main\n7\n2\n1\n5\n"),
	})
	if merged == nil {
		t.Fatal(problems)
	}
	if got, want := merged.Profile.Counters, []uint64{3, 15}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestLoadCovNeedsEachFileInItsRole(t *testing.T) {
	binary := testkit.Path("releases/llvm22/cov")
	indexed := binary + ".profdata"
	program, problems := llvmcompat.LoadCov(t.Context(), &llvmcompat.CovRequest{Profile: indexed, Objects: []string{binary}})
	if program == nil {
		t.Errorf("a sound pair gives %v", problems)
	}
	program, problems = llvmcompat.LoadCov(t.Context(), &llvmcompat.CovRequest{Profile: binary, Objects: []string{indexed}})
	if program != nil || !problems.Failed() {
		t.Errorf("a swapped pair gives %v, want an error and no program", problems)
	}
}
