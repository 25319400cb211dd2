//go:build unix

package process

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/diag"
)

func TestStatusIsThatOfAShell(t *testing.T) {
	for script, want := range map[string]int{"true": 0, "exit 3": 3, "kill -KILL $$": 137} {
		result, err := Run(exec.Command("sh", "-c", script), t.TempDir())
		if err != nil || result.Status != want {
			t.Errorf("%s: result %+v and error %v, want the status %d", script, result, err, want)
		}
	}
}

func TestProfilesAreSentToTheFolder(t *testing.T) {
	t.Setenv("LLVM_PROFILE_FILE", "elsewhere.profraw")
	folder := t.TempDir()
	var output strings.Builder
	command := exec.Command("sh", "-c", `echo "$LLVM_PROFILE_FILE $GCOV_PREFIX"`)
	command.Stdout = &output
	if _, err := Run(command, folder); err != nil {
		t.Fatal(err)
	}
	if want := filepath.Join(folder, profilePattern) + " " + folder + "\n"; output.String() != want {
		t.Errorf("got %q, want %q", output.String(), want)
	}
}

func TestCommandThatCannotStartIsAnError(t *testing.T) {
	folder := t.TempDir()
	_, err := Run(exec.Command(filepath.Join(folder, "missing")), folder)
	if err == nil || diag.From(err, "").Code != diag.RunFailed {
		t.Errorf("error %v, want %s", err, diag.RunFailed)
	}
}
