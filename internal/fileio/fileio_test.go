package fileio

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/diag"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func needUnix(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links and modes are different on Windows")
	}
}

// inFolderWith moves the test to a new folder with some files, which each hold "old".
func inFolderWith(t *testing.T, paths ...string) {
	t.Chdir(t.TempDir())
	for _, path := range paths {
		check(t, WriteBytes(path, []byte("old")))
	}
}

func wantText(t *testing.T, path, want string) {
	t.Helper()
	got, err := ReadFile(path, nil)
	if err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

// wantEntries also sees temporary files that were left behind.
func wantEntries(t *testing.T, want ...string) {
	t.Helper()
	got, err := filepath.Glob("*")
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("the folder has %v (%v), want %v", got, err, want)
	}
}

func TestOutputReplacesAFileOnlyAtCommit(t *testing.T) {
	inFolderWith(t, "out")
	out, err := Create("out", nil)
	check(t, err)
	out.WriteString("new")
	check(t, out.Flush())
	wantText(t, "out", "old")
	check(t, out.Commit())
	wantText(t, "out", "new")
	wantEntries(t, "out")
}

func TestFailedWriteLeavesTheOldFile(t *testing.T) {
	inFolderWith(t, "out")
	failure := errors.New("out of ideas")
	err := WriteFile("out", nil, func(w io.Writer) error {
		io.WriteString(w, "half")
		return failure
	})
	if !errors.Is(err, failure) {
		t.Errorf("error %v, want %v", err, failure)
	}
	wantText(t, "out", "old")
	wantEntries(t, "out")
}

func TestUnwritableOutputIsNamedInTheError(t *testing.T) {
	inFolderWith(t, "file")
	err := WriteBytes("file/out", nil)
	d, _ := errors.AsType[*diag.Diagnostic](err)
	if d == nil || d.Code != diag.OutputUnwritable || d.File != "file/out" {
		t.Errorf("error %v", err)
	}
}

func TestOutputKeepsLinksAndModes(t *testing.T) {
	needUnix(t)
	inFolderWith(t, "private")
	check(t, os.Chmod("private", 0o600))
	for link, target := range map[string]string{"link": "private", "dangling": "missing"} {
		check(t, os.Symlink(target, link))
		check(t, WriteBytes(link, []byte("new")))
		wantText(t, target, "new")
	}
	info, err := os.Stat("private")
	check(t, err)
	if info.Mode().Perm() != 0o600 {
		t.Errorf("mode %v, want 0600", info.Mode())
	}
}

func TestDashIsTheStandardStream(t *testing.T) {
	data, err := ReadFile("-", strings.NewReader("piped"))
	check(t, err)
	var stdout strings.Builder
	out, err := Create("-", &stdout)
	check(t, err)
	out.Write(data)
	check(t, out.Commit())
	if stdout.String() != "piped" {
		t.Errorf("printed %q", stdout.String())
	}
}

func TestBatchIsAllOrNothing(t *testing.T) {
	inFolderWith(t, "index")
	produce := func(write func([]byte)) { write([]byte("new")) }

	var failing Batch
	failing.Add("index", produce)
	failing.Add("index/page", produce) // That is no folder.
	if failing.Commit() == nil {
		t.Error("a batch with an unwritable file was committed")
	}
	wantText(t, "index", "old")
	wantEntries(t, "index")

	var batch Batch
	batch.Add("pages/a", produce)
	batch.Add("index", produce)
	check(t, batch.Commit())
	wantText(t, "pages/a", "new")
	wantText(t, "index", "new")
	wantEntries(t, "index", "pages")
}

func TestBatchFolderAppearsAtCommit(t *testing.T) {
	inFolderWith(t, "index")
	fill := func(folder string) *Batch {
		batch := new(Batch)
		batch.AddFolder(folder)
		batch.Add(filepath.Join(folder, "sub", "a"), func(write func([]byte)) { write([]byte("new")) })
		return batch
	}
	fill("discarded").Discard()
	wantEntries(t, "index")

	batch := fill("pages")
	if _, err := os.Stat("pages"); err == nil {
		t.Error("the folder has its name before Commit")
	}
	check(t, batch.Commit())
	wantText(t, "pages/sub/a", "new")

	batch = fill("shared")
	check(t, WriteBytes("shared/sub/other", []byte("kept")))
	check(t, batch.Commit())
	wantText(t, "shared/sub/a", "new")
	wantText(t, "shared/sub/other", "kept")
	wantEntries(t, "index", "pages", "shared")
}

func TestWalksEnterEachFolderOnce(t *testing.T) {
	needUnix(t)
	inFolderWith(t, "top/z", "top/sub/a", "top/.git/config", "top/"+temporaryPrefix+"x")
	check(t, os.Symlink("..", "top/sub/loop"))
	check(t, os.Symlink("nowhere", "top/dangling"))

	files, errs := Walk(t.Context(), []string{"top", "missing", "./top"})
	if !slices.Equal(files, []string{"top/z", "top/sub/a"}) || len(errs) != 1 {
		t.Errorf("Walk gives %v, and the errors %v", files, errs)
	}

	files, err := ListAsStored("top")
	slices.Sort(files)
	if !slices.Equal(files, []string{"top/.git/config", "top/sub/a", "top/z"}) || err != nil {
		t.Errorf("ListAsStored gives %v, and the error %v", files, err)
	}
}

func TestFileThatShrinksWhileBorrowedIsAnError(t *testing.T) {
	needUnix(t)
	inFolderWith(t, "input")
	err := BorrowFile("input", func(data []byte) error {
		check(t, os.Truncate("input", 0))
		return errors.New("still reads " + string(data))
	})
	if !errors.Is(err, ErrShrank) {
		t.Errorf("error %v, want %v", err, ErrShrank)
	}
}

func TestReadRegularRefusesAFolder(t *testing.T) {
	if _, err := ReadRegular(t.TempDir(), nil); err == nil || !strings.Contains(err.Error(), "not a regular file") {
		t.Errorf("error %v", err)
	}
}

func TestTextIsTheSameHoweverItWasSaved(t *testing.T) {
	for name, data := range map[string]string{
		"plain":        "é\nb\n",
		"BOM and CRLF": "\ufeffé\r\nb",
		"UTF-16":       "\xff\xfe\xe9\x00\n\x00b\x00",
	} {
		if got := Lines(Text([]byte(data))); !slices.Equal(got, []string{"é", "b"}) {
			t.Errorf("%s: lines %q", name, got)
		}
	}
}
