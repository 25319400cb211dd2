//go:build unix

package demangler

import (
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/profcov/profcov/internal/testkit"
)

func TestUndnameAnswersInParagraphsAndFailsOnOneBadName(t *testing.T) {
	testkit.Need(t, "sh")
	// These are the answers of llvm-undname 22.
	const script = "#!/bin/sh\nprintf '?bad\\n\\n?f@@YAHH@Z\\nint __cdecl f(int)\\n\\n'\nexit 1\n"
	program := filepath.Join(t.TempDir(), "llvm-undname-22")
	if err := os.WriteFile(program, []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	got, err := Run(t.Context(), []string{program}, []string{"?bad", "main", "?f@@YAHH@Z"})
	if want := map[string]string{"?f@@YAHH@Z": "int __cdecl f(int)"}; err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	if _, err := Run(t.Context(), []string{program}, []string{"?other"}); err == nil {
		t.Error("the answers for other names were taken")
	}
}
