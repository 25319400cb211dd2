package diag_test

import (
	"io"
	"slices"
	"testing"

	"github.com/profcov/profcov/internal/diag"
)

func TestToleratedTurnsErrorsIntoLossesInACopy(t *testing.T) {
	original := diag.List{diag.Errorf(diag.InputUnknown, "bad"), diag.Warnf(diag.ProfileEmpty, "empty")}
	tolerated := original.Tolerated()
	if tolerated.Failed() || !tolerated[0].Lossy || tolerated[1].Lossy {
		t.Errorf("got %v, want two warnings of which the first is a loss", tolerated)
	}
	if !original.Failed() || original.Lossy() {
		t.Errorf("the original became %v", original)
	}
}

func TestStrictAddsAnErrorOnlyToWarnings(t *testing.T) {
	for _, severity := range []diag.Severity{diag.Note, diag.Warning, diag.Error} {
		problems := diag.List{diag.New(severity, diag.ProfileEmpty, "empty")}
		if got := problems.Settled(true); got.Has(diag.Strict) != (severity == diag.Warning) {
			t.Errorf("a %s gives %v", severity, got)
		}
		if got := problems.Settled(false); got.Has(diag.Strict) {
			t.Errorf("without strict, a %s gives %v", severity, got)
		}
	}
}

func TestAdvisedReplacesTheFixInACopy(t *testing.T) {
	original := diag.List{diag.Errorf(diag.NoProfile, "none").WithFix("old"), diag.Errorf(diag.NoMatch, "none").WithFix("old")}
	advised := original.Advised(map[diag.Code]string{diag.NoProfile: "add %p"})
	got := []string{advised[0].Fix, advised[1].Fix, original[0].Fix}
	if want := []string{"add %p", "old", "old"}; !slices.Equal(got, want) {
		t.Errorf("the fixes are %q, want %q", got, want)
	}
}

func TestListsMadeByWithShareNoEnd(t *testing.T) {
	roomy := make(diag.List, 0, 4)
	first := roomy.With(diag.Errorf(diag.NoProfile, "first"))
	second := roomy.With(io.ErrUnexpectedEOF).With(nil)
	if !first.Has(diag.NoProfile) || len(second) != 1 || !second.Has(diag.InputUnreadable) {
		t.Errorf("got %v and %v", first, second)
	}
}
