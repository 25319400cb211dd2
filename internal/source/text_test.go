package source

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/testkit"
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

func TestLinesEndAtEachLFWhereverItLiesInAWord(t *testing.T) {
	// The others differ from LF by one bit, or by a borrow.
	const alphabet = "\n\n\x8a\x0b\x09\x00\xffa"
	for seed := range 200 {
		random := testkit.Random(seed)
		text := make([]byte, random.IntN(40))
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		var file File
		file.Set("a.c", text)
		want := slices.Collect(bytes.Lines(text))
		if file.Len() != len(want) {
			t.Fatalf("%q has %d lines", text, file.Len())
		}
		for i, line := range want {
			if got := file.Line(uint32(i + 1)); !bytes.Equal(got, bytes.TrimSuffix(line, []byte("\n"))) {
				t.Fatalf("line %d of %q is %q", i+1, text, got)
			}
		}
	}
}
