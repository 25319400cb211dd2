package input_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/testkit"
)

var (
	folder = testkit.Path("bad-region")
	binary = filepath.Join(folder, "two")
	raw    = filepath.Join(folder, "two.profraw")
)

func find(t *testing.T, paths ...string) (*input.Set, diag.List) {
	t.Helper()
	set, problems, err := input.Find(t.Context(), &input.Request{Inputs: config.Inputs{Paths: paths}})
	if err != nil {
		t.Fatal(err)
	}
	return set, problems
}

func TestASearchRecognisesInputsAndPassesOverTheRest(t *testing.T) {
	set, problems := find(t, folder)
	got := map[string]input.Kind{}
	for _, file := range set.Files {
		got[filepath.Base(file.Path)] = file.Kind
	}
	want := map[string]input.Kind{"two": input.Binary, "two.profraw": input.RawProfile, "expected.lcov": input.Tracefile}
	if !maps.Equal(got, want) || len(problems) > 0 {
		t.Errorf("got %v and %v, want %v", got, problems, want)
	}
}

func TestAFileCountsAsOftenAsItIsNamed(t *testing.T) {
	list := write(t, "list", "\ufeff"+raw+"\r \r\n\r\n")
	set, problems := find(t, raw, "@"+list, folder)
	files := set.OfKind(input.RawProfile)
	if len(files) != 1 || len(problems) > 0 {
		t.Fatalf("got %d raw profiles and %v, want one", len(files), problems)
	}
	if file := files[0]; file.Weight != 2 || !file.Named || !file.Found {
		t.Errorf("got %+v, want it named twice and found", file)
	}
}

func TestAbsentPathsAreKeptApartFromUnusableFiles(t *testing.T) {
	set, problems := find(t, filepath.Join(folder, "absent"), write(t, "empty", ""), write(t, "junk", "\x01\x02\x03"))
	if len(set.Files) != 0 || len(set.Absent) != 1 {
		t.Errorf("got %+v, want no file and one absent path", set)
	}
	if len(problems) != 2 || !problems.Has(diag.ProfileEmpty) || !problems.Has(diag.InputUnknown) {
		t.Errorf("got %v", problems)
	}
}

func TestAnOutputMayNotReplaceARawProfile(t *testing.T) {
	_, _, err := input.Find(t.Context(), &input.Request{Outputs: []string{raw}})
	if err == nil || diag.From(err, "").Code != diag.OutputUnwritable {
		t.Errorf("got %v, want %s", err, diag.OutputUnwritable)
	}
}

func TestListKeepsAPlaceForAFileInTheWrongRole(t *testing.T) {
	set, problems := input.List(t.Context(), []input.Entry{{Path: binary}, {Path: raw}, {Path: binary, IsBinary: true}}, nil)
	var got []input.Kind
	for _, file := range set.Files {
		got = append(got, file.Kind)
	}
	want := []input.Kind{input.Unknown, input.RawProfile, input.Binary}
	if !slices.Equal(got, want) || len(problems) != 1 {
		t.Errorf("got %v and %v, want %v and one error", got, problems, want)
	}
}

// write saves a file in a new folder, and returns its path.
func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}
