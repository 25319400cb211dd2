package covmap

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/profcov/profcov/internal/hashtab"
)

// Portable is some functions of a catalog, with all that they refer to. It can be stored, and added to another catalog.
type Portable struct {
	Paths []string
	// Shapes are mappings as compilers encode them, without their lists of files.
	Shapes      [][]byte
	Definitions []PortableDefinition
	// The Definition of a function indexes Definitions.
	Functions []Function
}

// PortableDefinition has indexes into a Portable's Shapes and Paths. There is at least one file.
type PortableDefinition struct {
	Shape uint32
	Files []uint32
}

// Export returns some functions of a decoded catalog, with other paths for its files. It sorts the functions by what
// they hold, so the result is the same in whichever order the catalog was filled. The result shares the catalog's bytes.
func (c *Catalog) Export(functions []uint32, paths []string) *Portable {
	slices.SortFunc(functions, func(a, b uint32) int { return c.compareForExport(&c.Functions[a], &c.Functions[b], paths) })
	e := exporter{Catalog: c, paths: paths, pathIndex: map[string]uint32{}}
	for _, index := range functions {
		function := c.Functions[index]
		e.result.Functions = append(e.result.Functions,
			Function{NameHash: function.NameHash, Hash: function.Hash, Definition: e.definition(function.Definition)})
	}
	return &e.result
}

// compareForExport goes by the place in the source first, since neighbours have similar names and compress well.
func (c *Catalog) compareForExport(a, b *Function, paths []string) int {
	if a.Definition != b.Definition {
		comparePaths := func(x, y uint32) int { return cmp.Compare(paths[x], paths[y]) }
		filesA, filesB := c.Definitions[a.Definition].Files, c.Definitions[b.Definition].Files
		if order := cmp.Or(comparePaths(filesA[0], filesB[0]), cmp.Compare(c.startOf(a), c.startOf(b))); order != 0 {
			return order
		}
		shapeA, shapeB := c.shapes[c.shapeOf[a.Definition]].data, c.shapes[c.shapeOf[b.Definition]].data
		if order := cmp.Or(bytes.Compare(shapeA, shapeB), slices.CompareFunc(filesA, filesB, comparePaths)); order != 0 {
			return order
		}
	}
	return cmp.Or(cmp.Compare(a.NameHash, b.NameHash), cmp.Compare(a.Hash, b.Hash))
}

// startOf returns the position of a function as a number, or 0 if its mapping is malformed.
func (c *Catalog) startOf(function *Function) uint64 {
	if shape := c.Definitions[function.Definition].Shape; shape != nil {
		return uint64(shape.EntrySpan().Start)
	}
	return 0
}

// exporter numbers paths, shapes and definitions as they are first used.
type exporter struct {
	*Catalog
	paths  []string
	result Portable

	pathIndex                   map[string]uint32
	shapeIndex, definitionIndex hashtab.Index
}

func (e *exporter) definition(index uint32) uint32 {
	shape, isNewShape := e.shapeIndex.Intern(uint64(e.shapeOf[index]), len(e.result.Shapes))
	if isNewShape {
		e.result.Shapes = append(e.result.Shapes, e.shapes[e.shapeOf[index]].data)
	}
	// A function that was moved to another file has a definition of its own, which may equal another.
	exported := PortableDefinition{Shape: uint32(shape)}
	key := hashtab.Mix(0, uint64(shape))
	for _, file := range e.Definitions[index].Files {
		path := e.path(file)
		exported.Files = append(exported.Files, path)
		key = hashtab.Mix(key, uint64(path))
	}
	at, isNew := e.definitionIndex.Intern(key, len(e.result.Definitions))
	if isNew {
		e.result.Definitions = append(e.result.Definitions, exported)
	}
	return uint32(at)
}

func (e *exporter) path(file uint32) uint32 {
	at, isKnown := e.pathIndex[e.paths[file]]
	if !isKnown {
		at = uint32(len(e.result.Paths))
		e.pathIndex[e.paths[file]] = at
		e.result.Paths = append(e.result.Paths, e.paths[file])
	}
	return at
}

// Import adds functions as a Loader does, and returns their indexes. Those that the catalog has already are found,
// not added. The paths stand in for p.Paths, and are resolved already. The catalog keeps nothing of p.
func (c *Catalog) Import(p *Portable, paths []string) []uint32 {
	shapeHashes := make([]uint64, len(p.Shapes))
	for i, shape := range p.Shapes {
		shapeHashes[i] = maphash.Bytes(c.seed, shape)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	fileOf := make([]uint32, len(paths))
	for i, path := range paths {
		fileOf[i] = c.internPath(path)
	}
	definitions := make([]uint32, len(p.Definitions))
	var files []uint32
	for i, d := range p.Definitions {
		files = files[:0]
		for _, file := range d.Files {
			files = append(files, fileOf[file])
		}
		definitions[i] = c.internDefinition(keysOf(shapeHashes[d.Shape], files), p.Shapes[d.Shape], files)
	}
	c.makeRoomFor(len(p.Functions))
	indexes := make([]uint32, len(p.Functions))
	for i, function := range p.Functions {
		indexes[i] = c.internFunction(
			Function{NameHash: function.NameHash, Hash: function.Hash, Definition: definitions[function.Definition]})
	}
	return indexes
}
