//go:build unix

package fileio_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/profcov/profcov/internal/fileio"
)

func TestAWalkFollowsLinksSidewaysOnly(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range []string{"project/build/own", "project/above", "cache/out/linked", "cache/above"} {
		if err := fileio.WriteBytes(path, []byte("x")); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range map[string]string{
		"project/build/up":      "..",
		"project/build/out":     "../../cache/out",
		"project/build/process": "/proc/self",
		"cache/out/up":          "..",
		"cache/out/back":        "../../project",
	} {
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
	}
	files, errs := fileio.Walk(t.Context(), []string{"project/build"})
	if want := []string{"project/build/own", "project/build/out/linked"}; !slices.Equal(files, want) || errs != nil {
		t.Errorf("got %v and %v, want %v", files, errs, want)
	}
}

func TestOneWriterHasAFolderAtATime(t *testing.T) {
	folder := t.TempDir()
	const writers = 8
	errs := make(chan error)
	for range writers {
		go func() {
			unlock := fileio.LockFolder(t.Context(), folder)
			// This fails if another writer is between the two calls.
			err := os.Mkdir(filepath.Join(folder, "mine"), 0o777)
			os.Remove(filepath.Join(folder, "mine"))
			unlock()
			errs <- err
		}()
	}
	for range writers {
		if err := <-errs; err != nil {
			t.Error(err)
		}
	}
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}
