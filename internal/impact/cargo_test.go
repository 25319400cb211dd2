package impact

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestCodeThatCargoRunsIsPartOfTheBuild(t *testing.T) {
	files := map[string]string{
		"Cargo.toml":        "package.name = 'app'\n[target.'cfg(unix)'.build-dependencies]\nt = { package = 'tables' }",
		"build.rs":          `include!("src/shared.rs");`,
		"derive/Cargo.toml": "package.name = 'derive'\nlib.proc-macro = true\ndependencies.syntax = '1'",
		"syntax/Cargo.toml": "package.name = 'syntax'",
		"tables/Cargo.toml": "package.name = 'tables'",
		"plain/Cargo.toml":  "package.name = 'plain'\ndependencies.derive = '1'",
	}
	sources := tree{root: t.TempDir(), record: new(Record)}
	for name, text := range files {
		path := filepath.Join(sources.root, name)
		if os.MkdirAll(filepath.Dir(path), 0o777) != nil || os.WriteFile(path, []byte(text), 0o666) != nil {
			t.Fatal("cannot write", path)
		}
	}
	tracked := slices.Collect(maps.Keys(files))
	sources.findBuildPackages(tracked)
	sources.readSources(tracked)
	for path, want := range map[string]bool{
		"build.rs": true, "src/shared.rs": true, "derive/src/lib.rs": true, "syntax/src/a/b.rs": true,
		"tables/lib.rs": true, "src/lib.rs": false, "plain/src/lib.rs": false,
	} {
		if got := sources.runsInBuild(path); got != want {
			t.Errorf("%s: got %v", path, got)
		}
	}
}
