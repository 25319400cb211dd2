package pgo_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/pgo"
)

// These are text profiles. A record is a name, a hash, the number of counters, and the counters.
const (
	first  = "idle\n1\n1\n0\n\nmain\n2\n2\n1\n5\n\nold\n3\n1\n4\n"
	second = "main\n2\n2\n1\n7\n\nnew\n3\n1\n6\n"
)

func read(t *testing.T, texts ...string) *load.Inputs {
	t.Helper()
	set := new(input.Set)
	for _, text := range texts {
		var problems diag.List
		set, problems = set.Extended(t.Context(), []input.Entry{{Path: "-", Weight: 1}}, strings.NewReader(text))
		if len(problems) > 0 {
			t.Fatal(problems)
		}
	}
	in, problems := load.Read(t.Context(), set, load.Options{})
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	return in
}

// describe lists the functions of a profile with their counts, sorted.
func describe(merged *pgo.Merged) string {
	var functions []string
	for _, record := range merged.Profile.Records {
		functions = append(functions, fmt.Sprint(merged.Names.Name(record.NameHash), merged.Profile.Counts(&record)))
	}
	slices.Sort(functions)
	return strings.Join(functions, " ")
}

func TestMergeFollowsItsPolicyAndChangesNoRun(t *testing.T) {
	rename := map[string]string{"old": "new"}
	isMain := func(name string) bool { return name == "main" }
	for name, c := range map[string]struct {
		policy pgo.Policy
		want   string
	}{
		"plain":  {want: "idle[0] main[2 12] new[6] old[4]"},
		"sparse": {policy: pgo.Policy{Sparse: true}, want: "main[2 12] new[6] old[4]"},
		"rename": {policy: pgo.Policy{Rename: rename}, want: "idle[0] main[2 12] new[10]"},
		"both":   {policy: pgo.Policy{Sparse: true, Rename: rename}, want: "main[2 12] new[10]"},
		"keep":   {policy: pgo.Policy{Keep: isMain}, want: "main[2 12]"},
	} {
		t.Run(name, func(t *testing.T) {
			in := read(t, first, second)
			merged, problems := pgo.Merge(t.Context(), in.Runs.All, in.Names, &c.policy)
			if got := describe(merged); got != c.want || len(problems) > 0 {
				t.Errorf("got %s and %v, want %s", got, problems, c.want)
			}
			for i, fresh := range read(t, first, second).Runs.All {
				if got := in.Runs.All[i].Profile; !reflect.DeepEqual(got, fresh.Profile) {
					t.Errorf("run %d became %+v, from %+v", i, got, fresh.Profile)
				}
			}
		})
	}
}

func TestRecordsOfDifferentSizesAreNeverAdded(t *testing.T) {
	in := read(t, "f\n1\n1\n3\n", "f\n1\n2\n4\n5\n")
	for firstWins, want := range map[bool]string{false: "f[3] f[4 5]", true: "f[3]"} {
		merged, problems := pgo.Merge(t.Context(), in.Runs.All, in.Names, &pgo.Policy{FirstShapeWins: firstWins})
		if got := describe(merged); got != want || !problems.Has(diag.CounterMismatch) {
			t.Errorf("got %s and %v, want %s and a warning", got, problems, want)
		}
	}
}

func TestCheckKindsRefusesIRBesideCoverage(t *testing.T) {
	if problem := pgo.CheckKinds(read(t, first, second).Runs.All); problem != nil {
		t.Errorf("profiles of one kind give %v", problem)
	}
	if pgo.CheckKinds(read(t, first, ":ir\n"+second).Runs.All) == nil {
		t.Error("profiles of two kinds are accepted")
	}
}
