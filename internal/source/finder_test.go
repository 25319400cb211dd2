package source_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/source"
	"github.com/profcov/profcov/internal/srcpath"
)

// project makes a folder of empty files, and returns its path as a Finder spells it.
func project(t *testing.T, names ...string) string {
	t.Helper()
	folder := t.TempDir()
	for _, name := range names {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return srcpath.Resolve("", folder)
}

func TestAMovedSourceIsFoundByTheEndOfItsPath(t *testing.T) {
	folder := project(t, "src/a.c", "test/a.c")
	finder := source.NewFinder(&config.Sources{Folder: folder})
	choice, problems := finder.Choose(t.Context(), source.Recorded{"/ci/app/src/a.c": {}})
	if choice.Reported["/ci/app/src/a.c"] != folder+"/src/a.c" || !problems.Has(diag.SourceFound) {
		t.Errorf("got %+v and %v", choice, problems)
	}
}

func TestOfTwoEqualCandidatesNeitherIsTaken(t *testing.T) {
	finder := source.NewFinder(&config.Sources{Folder: project(t, "one/src/a.c", "two/src/a.c")})
	choice, problems := finder.Choose(t.Context(), source.Recorded{"/ci/app/src/a.c": {}})
	if len(choice.Moved) > 0 || !problems.Has(diag.SourceAmbiguous) {
		t.Errorf("got %+v and %v", choice, problems)
	}
}

func TestChooseCountsWhatItLeavesOut(t *testing.T) {
	folder := project(t, "src/a.c", "test/b.c")
	finder := source.NewFinder(&config.Sources{Folder: folder, Exclude: []string{"test/**", "tset/**"}})
	recorded := source.Recorded{folder + "/src/a.c": {}, folder + "/test/b.c": {}, "/usr/include/stdio.h": {}}
	choice, problems := finder.Choose(t.Context(), recorded)
	if len(choice.Reported) != 1 || choice.Filtered != 1 || choice.Toolchain != 1 {
		t.Errorf("got %+v, want one file each reported, filtered and of the toolchain", choice)
	}
	if len(problems) != 1 || !slices.Equal(problems[0].Items, []string{"tset/**"}) {
		t.Errorf("got %v, want a note on the unused pattern", problems)
	}
}

func TestResolveMapsWholeFolders(t *testing.T) {
	folder := project(t)
	finder := source.NewFinder(&config.Sources{Folder: folder, MapPaths: []srcpath.Mapping{{From: "/ci/app", To: "lib"}}})
	for directory, want := range map[string]string{"/ci/app": folder + "/lib/a.c", "/ci/apple": "/ci/apple/a.c"} {
		if got := finder.Resolve(directory, "a.c"); got != want {
			t.Errorf("a.c in %s is %s, want %s", directory, got, want)
		}
	}
}
