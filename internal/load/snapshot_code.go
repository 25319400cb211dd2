package load

import (
	"slices"
	"strings"
	"sync"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/snapshot"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/symtab"
)

// importedCode is where the functions of a snapshot went.
type importedCode struct {
	once sync.Once
	// functions has the index of each in the catalog.
	functions []uint32
	// paths are as the snapshot spells them, and resolved has what each became.
	paths, resolved []string
	err             error
}

// codeFor remembers only a few builds, so that memory does not grow with shards that are all different.
func (r *snapshotReader) codeFor(key uint64) *importedCode {
	const mostRemembered = 32
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.recentCode[key] == nil {
		if len(r.recentCode) == mostRemembered {
			clear(r.recentCode)
		}
		r.recentCode[key] = new(importedCode)
	}
	return r.recentCode[key]
}

// importCode puts a snapshot's functions into the catalog and their names into the table, and returns their indexes.
func (r *snapshotReader) importCode(
	file *input.File, contents *snapshot.Reader, resolve func([]string) []string,
) ([]uint32, error) {
	code, err := contents.Code()
	if err != nil {
		return nil, err
	}
	functions := r.catalog.Import(&code.Portable, resolve(code.Paths))
	unnamed := r.addRoles(code, functions)
	if len(unnamed) == 0 {
		return functions, nil
	}

	decodeNames := contents.Names(len(functions))
	decode := func() ([]symtab.Entry, error) {
		names, err := decodeNames()
		if err != nil {
			return nil, diag.From(err, diag.SnapshotDamaged).In(file.Path)
		}
		return entriesOf(unnamed, names), nil
	}
	if len(unnamed) >= len(functions)/2 {
		r.names.AddLater(decode)
		return functions, nil
	}
	// A few names must not keep all those of a snapshot in memory.
	entries, err := decode()
	for i := range entries {
		entries[i].Name = strings.Clone(entries[i].Name)
	}
	r.names.Add(entries)
	return functions, err
}

// unnamedFunction is one whose name no other snapshot has given, by its index in its snapshot.
type unnamedFunction struct {
	index    int
	nameHash uint64
}

// addRoles takes the catalog's index of each function, and returns those that no snapshot had before.
func (r *snapshotReader) addRoles(code *snapshot.Code, functions []uint32) (unnamed []unnamedFunction) {
	r.mu.Lock()
	defer r.mu.Unlock()
	roles := r.saved.Roles
	for i, function := range functions {
		for int(function) >= len(roles) {
			roles = bulk.Append(roles, snapshot.Absent)
		}
		if roles[function] == snapshot.Absent {
			unnamed = bulk.Append(unnamed, unnamedFunction{index: i, nameHash: code.Functions[i].NameHash})
		}
		roles[function] = max(roles[function], code.Roles[i])
	}
	r.saved.Roles = roles
	return unnamed
}

func entriesOf(functions []unnamedFunction, names []string) []symtab.Entry {
	entries := make([]symtab.Entry, 0, len(functions))
	for _, function := range functions {
		if name := names[function.index]; name != "" {
			entries = append(entries, symtab.Entry{Hash: function.nameHash, Name: name})
		}
	}
	return entries
}

// remembering returns a function like resolve, which also keeps the paths in c.
func (c *importedCode) remembering(resolve func([]string) []string) func([]string) []string {
	return func(paths []string) []string {
		c.paths = paths
		c.resolved = resolve(paths)
		return c.resolved
	}
}

// addListed enters the paths of one snapshot in IsListed.
func (r *snapshotReader) addListed(code *importedCode, unlisted []string) {
	unlisted = slices.Sorted(slices.Values(unlisted))
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, path := range code.resolved {
		_, isUnlisted := slices.BinarySearch(unlisted, code.paths[i])
		r.saved.IsListed[path] = r.saved.IsListed[path] || !isUnlisted
	}
}
