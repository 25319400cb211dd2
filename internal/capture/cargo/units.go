package cargo

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Unit is one call of rustc. Other features, flags or versions make another unit,
// whose files lie beside the old ones. Units can be compared by their addresses.
type Unit struct {
	pkg string
	// kind is followed by the name of the target, as in "lib-regex", "bin-rg" or "test-integration-test-api".
	kind string
	// settings are the compiler, its flags and the features.
	settings string
	// needs are the fingerprints of the units that it depends on.
	needs []uint64
	// isLibrary is set if other units link its code, which is not so for a procedural macro.
	isLibrary bool
	graph     *graph
}

// graph is the units of one folder such as target/debug. It lacks those whose records cannot be read.
type graph struct {
	byHash        map[string]*Unit
	byFingerprint map[uint64]*Unit
	// programs has the units of each package's bin targets.
	programs map[string][]*Unit
	// outputs are the files whose names have a hash.
	outputs []string
}

// UnitOf returns the unit that made a file, or nil if that is not known.
func (l *Layout) UnitOf(path string) *Unit {
	folder := enclosing(filepath.Dir(path), fingerprints)
	if folder == "" {
		return nil
	}
	if l.graphs == nil {
		l.graphs = map[string]*graph{}
	}
	if l.graphs[folder] == nil {
		l.graphs[folder] = readGraph(folder)
	}
	g := l.graphs[folder]
	if unit := g.byHash[hashOf(path)]; unit != nil {
		return unit
	}
	return g.byHash[hashOf(g.original(path))]
}

// Companions returns the units that cargo brings up to date whenever it does so for u: u itself,
// the libraries that it links and, for an integration test, the programs of its package.
// So they are the same after any earlier build.
func (u *Unit) Companions() map[*Unit]bool {
	found := map[*Unit]bool{}
	u.addWithLibraries(found)
	if !strings.HasPrefix(u.kind, "test-integration-test-") {
		return found
	}
	// No record ties a test to the programs. They are those that were built like it, from the same libraries.
	isForeign := func(fingerprint uint64) bool { return !slices.Contains(u.needs, fingerprint) }
	for _, program := range u.graph.programs[u.pkg] {
		if program.settings == u.settings && !slices.ContainsFunc(program.needs, isForeign) {
			found[program] = true
		}
	}
	return found
}

func (u *Unit) addWithLibraries(found map[*Unit]bool) {
	found[u] = true
	for _, fingerprint := range u.needs {
		needed := u.graph.byFingerprint[fingerprint]
		if needed != nil && needed.isLibrary && !found[needed] {
			needed.addWithLibraries(found)
		}
	}
}

func readGraph(folder string) *graph {
	g := &graph{byHash: map[string]*Unit{}, byFingerprint: map[uint64]*Unit{}, programs: map[string][]*Unit{}}
	for _, unitFolder := range list(filepath.Join(folder, fingerprints)) {
		for _, path := range list(unitFolder) {
			if record, isRecord := strings.CutSuffix(path, ".json"); isRecord {
				g.addUnit(record)
			}
		}
	}
	g.outputs = slices.Concat(list(filepath.Join(folder, "deps")), list(filepath.Join(folder, "examples")))
	for _, path := range g.outputs {
		if unit := g.byHash[hashOf(path)]; unit != nil && filepath.Ext(path) == ".rlib" {
			unit.isLibrary = true
		}
	}
	return g
}

// addUnit reads a fingerprint, which is the hex of eight bytes in little-endian order, and the JSON beside it.
func (g *graph) addUnit(path string) {
	var record struct {
		Rustc, Features, Rustflags json.RawMessage
		// Each of Deps ends with a fingerprint.
		Deps [][]json.RawMessage
	}
	text, _ := os.ReadFile(path + ".json")
	if json.Unmarshal(text, &record) != nil {
		return
	}
	folder := filepath.Base(filepath.Dir(path))
	hash := folder[strings.LastIndexByte(folder, '-')+1:]
	unit := &Unit{
		pkg:      strings.TrimSuffix(folder, hash),
		kind:     filepath.Base(path),
		settings: string(slices.Concat(record.Rustc, record.Features, record.Rustflags)),
		graph:    g,
	}
	for _, dependency := range record.Deps {
		var fingerprint uint64
		if len(dependency) > 0 && json.Unmarshal(dependency[len(dependency)-1], &fingerprint) == nil {
			unit.needs = append(unit.needs, fingerprint)
		}
	}
	g.byHash[hash] = unit
	if strings.HasPrefix(unit.kind, "bin-") {
		g.programs[unit.pkg] = append(g.programs[unit.pkg], unit)
	}
	digits, _ := os.ReadFile(path)
	if fingerprint, _ := hex.DecodeString(string(digits)); len(fingerprint) == 8 {
		g.byFingerprint[binary.LittleEndian.Uint64(fingerprint)] = unit
	}
}

// original returns the output that a file such as target/debug/my-tool is a hard link to, or "".
func (g *graph) original(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	prefix := strings.ReplaceAll(name, "-", "_") + "-"
	for _, output := range g.outputs {
		if !strings.HasPrefix(filepath.Base(output), prefix) {
			continue
		}
		if other, err := os.Stat(output); err == nil && os.SameFile(info, other) {
			return output
		}
	}
	return ""
}

// hashOf returns the HASH of NAME-HASH or NAME-HASH.EXTENSION.
// An object such as NAME-HASH.PART.o gives none that is known.
func hashOf(path string) string {
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	return name[strings.LastIndexByte(name, '-')+1:]
}

// list returns the paths in a folder, or as many as can be read.
func list(folder string) []string {
	entries, _ := os.ReadDir(folder)
	paths := make([]string, len(entries))
	for i, entry := range entries {
		paths[i] = filepath.Join(folder, entry.Name())
	}
	return paths
}
