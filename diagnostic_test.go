package profcov_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/profcov/profcov"
)

func TestAHealthyBuildHasNoWarnings(t *testing.T) {
	coverage, err := profcov.Load(t.Context(), []string{"example"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range coverage.Diagnostics() {
		if d.Severity != profcov.SeverityNote {
			t.Error(d)
		}
	}
}

func TestDiagnosticsSayWhatWasLost(t *testing.T) {
	const folder = "testdata/truncated-profraw"
	const damaged = folder + "/cut-in-counters.profraw"
	options := &profcov.LoadOptions{SourceRoot: folder}
	coverage, err := profcov.Load(t.Context(), []string{folder + "/steps", damaged}, options)
	if err != nil {
		t.Fatal(err)
	}
	all := coverage.Diagnostics()
	at := slices.IndexFunc(all, func(d profcov.Diagnostic) bool { return d.Code == "profile-truncated" })
	if at < 0 {
		t.Fatalf("no profile-truncated in %v", all)
	}
	d := all[at]
	if d.Severity != profcov.SeverityWarning || !d.Lossy || d.File != damaged || d.Fix == "" {
		t.Errorf("got %#v, want a lossy warning on %s, with a fix", d, damaged)
	}
	if want := "warning[profile-truncated]: " + damaged + ": " + d.Message; d.String() != want {
		t.Errorf("got %q, want %q", d, want)
	}

	// The caller owns what it was given.
	all[at].Code = "changed"
	if again := coverage.Diagnostics()[at].Code; again != "profile-truncated" {
		t.Errorf("the second call gives the code %q", again)
	}
}

func TestErrorHasALineForEachDiagnosticWithTheCauseFirst(t *testing.T) {
	const folder = "testdata/empty-profraw"
	_, err := profcov.Load(t.Context(), []string{folder + "/daemon", folder + "/killed.profraw"}, nil)
	failed, isOurs := errors.AsType[*profcov.Error](err)
	if !isOurs {
		t.Fatalf("got %v, want a *profcov.Error", err)
	}
	wantStarts := []string{"warning[profile-empty]: " + folder + "/killed.profraw: ", "error[no-profile]: no "}
	lines := strings.Split(failed.Error(), "\n")
	if !slices.EqualFunc(lines, wantStarts, strings.HasPrefix) {
		t.Errorf("got the lines %q, want them to start with %q", lines, wantStarts)
	}
}
