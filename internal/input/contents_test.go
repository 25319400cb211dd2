package input_test

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/testkit"
)

const tracefile = "SF:/src/a.c\nDA:1,1\nend_of_record\n"

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	w.Write([]byte(text))
	w.Close()
	return out.String()
}

func zstandard(text string) string { return string(zstd.EncodeTo(nil, []byte(text))) }

// folderWith returns a new folder with some files.
func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, contents := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(contents), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestACompressedFileIsWhatItHolds(t *testing.T) {
	for kind, contents := range map[input.Kind]string{
		input.Tracefile:  tracefile,
		input.Binary:     string(testkit.Read(t, "bad-region/two")),
		input.RawProfile: string(testkit.Read(t, "bad-region/two.profraw")),
	} {
		set, problems := find(t, folderWith(t, map[string]string{"a": gzipped(contents), "b": zstandard(contents)}))
		if len(set.OfKind(kind)) != 2 || len(problems) > 0 {
			t.Fatalf("kind %d: got %v and %v", kind, set.Files, problems)
		}
		for _, file := range set.Files {
			if data, err := file.ReadAll(); string(data) != contents {
				t.Errorf("%s has other contents: %v", file.Path, err)
			}
		}
	}
}

func TestACompressedCopyCountsOnce(t *testing.T) {
	set, _ := find(t, folderWith(t, map[string]string{
		"a.info":     tracefile,
		"a.info.gz":  gzipped(tracefile),
		"a.info.zst": zstandard(tracefile + tracefile),
	}))
	if len(set.Files) != 2 || filepath.Base(set.Files[1].Path) != "a.info.zst" || set.Files[1].Order != 1 {
		t.Errorf("got %v, want a.info and a.info.zst", set.Files)
	}
}

func TestACutCompressedFileIsAnError(t *testing.T) {
	whole := gzipped(strings.Repeat(tracefile, 100))
	set, _ := find(t, folderWith(t, map[string]string{"a.gz": whole[:len(whole)-4]}))
	if _, err := set.Files[0].ReadAll(); err == nil || !strings.Contains(err.Error(), "cannot inflate") {
		t.Errorf("got %v", err)
	}
}

func TestAShardThatGivesNothingIsWarnedOf(t *testing.T) {
	for _, c := range []struct {
		name, contents string
		want           diag.Code
	}{
		{name: "a.info", want: diag.ProfileEmpty},
		{name: "a.info", contents: "\ufeff\r\n", want: diag.ProfileEmpty},
		{name: "a.profdata", want: diag.ProfileEmpty},
		{name: "a.lcov.gz", contents: gzipped(""), want: diag.ProfileEmpty},
		{name: "a.info", contents: "\x00\x00\x00", want: diag.InputUnknown},
		{name: "a.info.gz", contents: gzipped(tracefile)[:9], want: diag.InputUnreadable},
		{name: "manual.info.gz", contents: gzipped("This is a manual.\n")},
		{name: "cut.tar.gz", contents: gzipped(tracefile)[:9]},
		{name: "stamp"},
	} {
		set, problems := find(t, folderWith(t, map[string]string{c.name: c.contents}))
		if len(set.Files) > 0 || c.want == "" && len(problems) > 0 || c.want != "" && !problems.Has(c.want) {
			t.Errorf("%s: got %v and %v, want %q", c.name, set.Files, problems, c.want)
		}
	}
}

func TestAFileOfSizeZeroIsReadToItsEnd(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs /proc")
	}
	file := input.File{Path: "/proc/self/cmdline", Named: true}
	if data, err := file.ReadAll(); string(data) != strings.Join(os.Args, "\x00")+"\x00" {
		t.Errorf("got %q and %v", data, err)
	}
}
