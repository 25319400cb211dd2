package source

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/profcov/profcov/internal/cover"
)

func readText(t *testing.T, name, text string) *File {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	file := new(File)
	if err := file.Read(path); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestOnlyClangsColumnsCountAByteOrderMark(t *testing.T) {
	for name, column := range map[string]uint32{"a.c": 7, "a.rs": 4} {
		file := readText(t, name, byteOrderMark+"if x\r\nend")
		if file.Len() != 2 || string(file.Line(1)) != "if x" {
			t.Errorf("%s: %d lines, the first %q", name, file.Len(), file.Line(1))
		}
		if got := file.Excerpt(cover.Span{Start: cover.At(1, column), End: cover.At(2, 1)}); got != "x…" {
			t.Errorf("%s: the excerpt is %q", name, got)
		}
	}
}
