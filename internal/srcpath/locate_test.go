package srcpath

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// project returns a new folder with some empty files.
func project(t *testing.T, files ...string) (root string) {
	root = Resolve("", t.TempDir())
	for _, file := range files {
		path := filepath.Join(root, file)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestLocate(t *testing.T) {
	root := project(t, "src/a.c", "vendor/src/a.c", "app/src/lib.rs", "one/util.c", "two/util.c")
	missing := []string{"/ci/src/a.c", "/ci/app/src/lib.rs", "/deps/x/src/lib.rs", "/ci/util.c", "/ci/gone.c"}
	found, ambiguous := Locate(t.Context(), root, missing, missing)

	wantFound := map[string]string{"/ci/src/a.c": root + "/src/a.c", "/ci/app/src/lib.rs": root + "/app/src/lib.rs"}
	if diff := cmp.Diff(wantFound, found); diff != "" {
		t.Errorf("found (-want +got):\n%s", diff)
	}
	wantAmbiguous := map[string][]string{"/ci/util.c": {root + "/one/util.c", root + "/two/util.c"}}
	if diff := cmp.Diff(wantAmbiguous, ambiguous); diff != "" {
		t.Errorf("ambiguous (-want +got):\n%s", diff)
	}
}

func TestMoveIsTheMappingThatLeadsToTheFile(t *testing.T) {
	if got := Move("/ci/src/a.c", "/home/me/src/a.c"); got != (Mapping{From: "/ci", To: "/home/me"}) {
		t.Errorf("got %+v", got)
	}
}

func TestResolverAppliesTheLongestMapping(t *testing.T) {
	root := project(t, "here.c")
	r := Resolver{Root: root, Mappings: []Mapping{
		{From: "/app/lib", To: "/vendor"},
		{From: "/app", To: "/home"},
		{From: "C:/Work", To: "/mnt"},
		{From: "/idle", To: "/x"},
	}}
	for name, want := range map[string]string{
		"/app/a.c":     "/home/a.c",
		"/app/lib/a.c": "/vendor/a.c",
		"/apple/a.c":   "/apple/a.c",
		`c:\work\a.c`:  "/mnt/a.c",
		"here.c":       root + "/here.c",
		"elsewhere.c":  "elsewhere.c",
	} {
		if got := r.Resolve("", name); got != want {
			t.Errorf("%s becomes %s, want %s", name, got, want)
		}
	}
	if got := r.Unused(); !slices.Equal(got, []string{"/idle"}) {
		t.Errorf("unused mappings %v", got)
	}
}

func TestRepositorySeesThroughLinks(t *testing.T) {
	r := Repository{Root: project(t, "src/a.c")}
	link := project(t) + "/link"
	if err := os.Symlink(r.Root, link); err != nil {
		t.Skip(err)
	}
	for path, want := range map[string]string{link + "/src/a.c": "src/a.c", "/outside/a.c": "/outside/a.c"} {
		if got := r.Relative(path); got != want {
			t.Errorf("%s becomes %s, want %s", path, got, want)
		}
	}
}
