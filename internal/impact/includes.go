package impact

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/source"
)

// includeGraph knows neither the search paths nor the macros of the build. So it takes
// each #include to be active, and to stand for every file of that name.
type includeGraph struct {
	// up leads from a file to those that include it, and down the other way.
	up, down map[string][]string
}

// mayInclude reports, by its ending, a file that is no C source but may have #include lines.
func mayInclude(file string) bool {
	endings := []string{".s", ".y", ".yy", ".l", ".ll", ".rl", ".re", ".in", ".def", ".tpp", ".txx", ".ixx"}
	return slices.Contains(endings, strings.ToLower(filepath.Ext(file)))
}

// isLoose reports a file that is no unit, and that nothing includes.
// The build may bring it into any unit, as it does a precompiled header.
func (t *tree) isLoose(path string) bool {
	return !source.IsUnit(path) && len(t.includes().up[path]) == 0
}

func (t *tree) includes() *includeGraph {
	if t.graph != nil {
		return t.graph
	}
	named := map[string][]string{}
	for path := range t.sources {
		if source.LanguageOf(path) == source.Rust {
			continue
		}
		name := source.IncludeName(path)
		named[name] = append(named[name], path)
		if !source.IsUnit(path) {
			named[source.AnyFile] = append(named[source.AnyFile], path)
		}
	}
	t.graph = &includeGraph{up: map[string][]string{}, down: map[string][]string{}}
	for path, file := range t.sources {
		for _, name := range file.Includes() {
			for _, included := range named[name] {
				t.graph.up[included] = append(t.graph.up[included], path)
				t.graph.down[path] = append(t.graph.down[path], included)
			}
		}
	}
	return t.graph
}

// includers returns some files with all that include them, at any depth.
func (t *tree) includers(paths ...string) []string { return closure(t.includes().up, paths) }

// included returns some files with all that they include, at any depth.
func (t *tree) included(paths ...string) []string { return closure(t.includes().down, paths) }

// closure returns, in order, some names with all that they lead to.
func closure(edges map[string][]string, names []string) []string {
	seen := map[string]bool{}
	for pending := slices.Clone(names); len(pending) > 0; pending = pending[1:] {
		if name := pending[0]; !seen[name] {
			seen[name] = true
			pending = append(pending, edges[name]...)
		}
	}
	return slices.Sorted(maps.Keys(seen))
}
