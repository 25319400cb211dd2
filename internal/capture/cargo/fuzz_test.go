package cargo

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func FuzzConfig(f *testing.F) {
	f.Add("+nightly --color never cov --target-dir a -- b", []byte(`
		alias = { cov = "test --workspace" }
		build = { rustflags = ["-C", "instrument-coverage"], target = "a-b", rustc-workspace-wrapper = "bin/w" }
		target = { a-b = { runner = ["bin/r", "-v"] }, 'cfg(unix)' = { rustflags = "-g" } }`))
	f.Fuzz(func(t *testing.T, arguments string, text []byte) {
		noVariables := func(string) (string, bool) { return "", false }
		s := &settings{lookupEnv: noVariables, files: []configFile{parseConfig(text, "base")}}
		s.instrumentItself(s.target())
		s.runner(s.target(), "RUNNER")
		s.workspaceWrapper(".")
		command := s.withoutAlias(strings.Fields("cargo " + arguments))
		command.toolchain()
		command.values("--target-dir")
		if at := command.subcommand(); at >= len(command) {
			t.Errorf("the subcommand of %q is at %d", command, at)
		}
	})
}

func FuzzFingerprint(f *testing.F) {
	f.Add("0100000000000000", `{"rustc": 1, "features": "[]", "deps": [[1, "itself", false, 1], []]}`)
	folder := f.TempDir()
	record := filepath.Join(folder, fingerprints, "k-0", "test-integration-test-api")
	if err := os.MkdirAll(filepath.Dir(record), 0o777); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, fingerprint, description string) {
		for path, text := range map[string]string{record: fingerprint, record + ".json": description} {
			if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		unit := new(Layout).UnitOf(filepath.Join(folder, "deps", "api-0"))
		if unit != nil && !unit.Companions()[unit] {
			t.Error("a unit is not among its own companions")
		}
	})
}
