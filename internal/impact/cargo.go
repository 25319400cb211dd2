package impact

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"github.com/profcov/profcov/internal/source"
)

// manifest is what a Cargo.toml says of the code that runs during a build.
type manifest struct {
	Package struct{ Name string }
	Lib     struct {
		ProcMacro      bool `toml:"proc-macro"`
		OlderProcMacro bool `toml:"proc_macro"`
	}
	dependencyTables
	Target map[string]dependencyTables
}

type dependencyTables struct {
	Dependencies      map[string]any
	BuildDependencies map[string]any `toml:"build-dependencies"`
}

// packagesIn lists a table of dependencies, which may have renamed some.
func packagesIn(table map[string]any) (names []string) {
	for key, value := range table {
		details, _ := value.(map[string]any)
		original, _ := details["package"].(string)
		names = append(names, cmp.Or(original, key))
	}
	return names
}

// findBuildPackages notes which packages the compiler runs: procedural macros, and all that
// they and build scripts depend on. Their own tests may enter a function, but what it generates is tested elsewhere.
func (t *tree) findBuildPackages(tracked []string) {
	names := map[string]string{}
	dependencies := map[string][]string{}
	var roots []string
	for _, file := range tracked {
		if path.Base(file) != "Cargo.toml" {
			continue
		}
		var m manifest
		// One that cargo could not read either is a template, or the input of a test.
		if text := t.read(file); text == nil || toml.Unmarshal(text.Text, &m) != nil {
			continue
		}
		name := m.Package.Name
		names[path.Dir(file)] = name
		if m.Lib.ProcMacro || m.Lib.OlderProcMacro {
			roots = append(roots, name)
		}
		for _, tables := range append(slices.Collect(maps.Values(m.Target)), m.dependencyTables) {
			dependencies[name] = append(dependencies[name], packagesIn(tables.Dependencies)...)
			roots = append(roots, packagesIn(tables.BuildDependencies)...)
		}
	}
	ofBuild := closure(dependencies, roots)
	t.isBuildPackage = map[string]bool{}
	for folder, name := range names {
		t.isBuildPackage[folder] = slices.Contains(ofBuild, name)
	}
}

// runsInBuild reports a build script, a file that one names, and a Rust source of a package that the compiler runs.
func (t *tree) runsInBuild(file string) bool {
	if source.LanguageOf(file) != source.Rust {
		return false
	}
	quoted := []byte(path.Base(file) + `"`)
	for script, text := range t.sources {
		if path.Base(script) == "build.rs" && (script == file || bytes.Contains(text.Text, quoted)) {
			return true
		}
	}
	for folder := path.Dir(file); ; folder = path.Dir(folder) {
		if isOfBuild, isPackage := t.isBuildPackage[folder]; isPackage || folder == path.Dir(folder) {
			return isOfBuild
		}
	}
}
