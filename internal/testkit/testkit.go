// Package testkit is what the tests of several packages share.
package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

// Root is the repository's folder.
func Root() string { return root }

// root is found before any test can change the current folder, which go test sets to that of the package.
var root = func() string {
	folder, _ := os.Getwd()
	for folder != filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			break
		}
		folder = filepath.Dir(folder)
	}
	return folder
}()

// Path returns the path of a file in the repository's testdata.
func Path(name string) string { return filepath.Join(Root(), "testdata", name) }

// Read returns the contents of a file in the repository's testdata, unpacked if it is a .zst.
func Read(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(Path(name))
	if err == nil && strings.HasSuffix(name, ".zst") {
		data, err = zstd.DecodeTo(nil, data)
	}
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// InCI reports whether every tool is expected to be installed.
func InCI() bool { return os.Getenv("PROFCOV_CI") != "" }

// Need skips the test if a program is not installed, or fails it in CI.
// An absolute path may name any file, such as a header.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		_, err := exec.LookPath(program)
		if filepath.IsAbs(program) {
			_, err = os.Stat(program)
		}
		if err != nil && InCI() {
			t.Fatal(err)
		} else if err != nil {
			t.Skip(err)
		}
	}
}
