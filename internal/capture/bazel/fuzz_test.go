package bazel

import (
	"os"
	"strings"
	"testing"
)

// FuzzLists takes its input for a manifest, for a list of replacements, and for a baseline.
func FuzzLists(f *testing.F) {
	f.Add("src/.*", "SF:bazel-out/a.h\r\n/b/execroot/w/a.gcno:a.h\nt.runfiles/w/a.c:b\n")
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, filter, list string) {
		if strings.Contains(list, "runtime_objects_list.txt") {
			t.Skip("this names a further list, which could be any file of the machine")
		}
		t.Chdir(folder)
		const name = "baseline_coverage.dat"
		if err := os.WriteFile(name, []byte(list), 0o666); err != nil {
			t.Fatal(err)
		}
		uncountedSources(name)
		test, err := ReadTest(&Call{
			CoverageFolder: ".",
			Output:         name,
			Filters:        []string{filter},
			Manifest:       name,
			Replacements:   name,
			Workspace:      Workspace{Folder: "/work", Name: "w"},
		})
		if err != nil {
			return
		}
		if len(test.Counts) > 0 {
			t.Errorf("a test that left nothing has the counts %q", test.Counts)
		}
		for word := range strings.FieldsSeq(list) {
			test.Reports(test.Workspace.Spell(filter, word))
		}
	})
}
