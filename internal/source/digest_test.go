package source

import (
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/profcov/profcov/internal/format/snapshot"
)

func digestOf(t *testing.T, name, text string) snapshot.Digest {
	path := filepath.Join(t.TempDir(), name)
	var file File
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := file.Read(path); err != nil {
		t.Fatal(err)
	}
	return file.Digest()
}

func TestDigestOfALineIsThatOfItsCode(t *testing.T) {
	got := digestOf(t, "a.cpp", "  int a = - -b; // one\n\n/* two\n*/ f(R\"(x\n\n y)\");\n#define F (x)").Lines
	var want []uint32
	for _, code := range []string{"int a= - -b;", "", "", "f(R\"(x\n", "\n", " y)\");", "#define F (x)"} {
		want = append(want, crc32.ChecksumIEEE([]byte(code)))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}

func TestCheckoutsOfOneFileHaveOneDigest(t *testing.T) {
	for _, name := range []string{"a.rs", "a.f90"} {
		unix := digestOf(t, name, "f(\"a\nb\");\n")
		windows := digestOf(t, name, byteOrderMark+"f(\"a\r\nb\");\r\n")
		if unix.Sum != windows.Sum || !slices.Equal(unix.Lines, windows.Lines) || unix.Lines[1] == 0 {
			t.Errorf("%s: %x differs from %x", name, unix, windows)
		}
	}
}
