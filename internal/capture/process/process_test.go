//go:build unix

package process

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/diag"
)

func TestStatusIsThatOfAShell(t *testing.T) {
	for script, want := range map[string]int{"true": 0, "exit 3": 3, "kill -KILL $$": 137} {
		result, err := Run(exec.Command("sh", "-c", script), Settings{Folder: t.TempDir()})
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
	if _, err := Run(command, Settings{Folder: folder}); err != nil {
		t.Fatal(err)
	}
	if want := folder + "/llvm/%p/%m.profraw " + folder + "/gcov\n"; output.String() != want {
		t.Errorf("got %q, want %q", output.String(), want)
	}
}

func TestCommandThatCannotStartIsAnError(t *testing.T) {
	folder := t.TempDir()
	_, err := Run(exec.Command(filepath.Join(folder, "missing")), Settings{Folder: folder})
	if err == nil || diag.From(err, "").Code != diag.RunFailed {
		t.Errorf("error %v, want %s", err, diag.RunFailed)
	}
}

func TestProcessThatDiesGetsAnEmptyProfile(t *testing.T) {
	// The runtime makes the folder at the start, and the file at the end.
	result, err := Run(exec.Command("sh", "-c", `mkdir "${LLVM_PROFILE_FILE%/*/*}/$$"`), Settings{Folder: t.TempDir()})
	if err != nil || len(result.Writers) != 1 {
		t.Fatalf("result %+v and error %v, want one writer", result, err)
	}
	for path, writer := range result.Writers {
		if info, err := os.Stat(path); err != nil || info.Size() != 0 || writer.CommandLine == "" {
			t.Errorf("%s is by %q, with the error %v; want an empty file and a command line", path, writer, err)
		}
	}
}
