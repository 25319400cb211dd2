package process

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func TestOrphanIsWaitedFor(t *testing.T) {
	late := filepath.Join(t.TempDir(), "late")
	result, err := Run(exec.Command("sh", "-c", `(sleep 0.2; : >"$0") &`, late), Settings{Folder: t.TempDir(), Grace: time.Minute})
	if err != nil || len(result.Running) > 0 {
		t.Fatalf("result %+v and error %v, want nothing running", result, err)
	}
	if _, err := os.Stat(late); err != nil {
		t.Error(err)
	}
}

func TestOrphanThatStaysIsNamed(t *testing.T) {
	result, err := Run(exec.Command("sh", "-c", "sleep 60 &"), Settings{Folder: t.TempDir()})
	if err != nil || len(result.Running) != 1 {
		t.Fatalf("result %+v and error %v, want one process running", result, err)
	}
	orphan := result.Running[0].ID
	if err := syscall.Kill(orphan, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	if _, err := syscall.Wait4(orphan, nil, 0, nil); err != nil {
		t.Error(err)
	}
}

func TestOrphanThatEndsLeavesNoZombie(t *testing.T) {
	const script = `id=$(sleep 0.1 >&- & echo $!)
		for try in $(seq 1000); do kill -0 $id || exit 0; sleep 0.02; done
		exit 1`
	result, err := Run(exec.Command("sh", "-c", script), Settings{Folder: t.TempDir()})
	if err != nil || result.Status != 0 {
		t.Errorf("result %+v and error %v, want the status 0", result, err)
	}
}
