package covmap

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"hash/maphash"
	"iter"
	"slices"
	"sync"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/symtab"
)

// Function is one variant of a function. Many binaries may have it.
type Function struct {
	NameHash, Hash uint64
	Definition     uint32
	// nextOfName chains the variants of a name: an index plus one, or 0 at the end.
	nextOfName uint32
}

// Mapping is what one executable, library or object has.
type Mapping struct {
	// Functions indexes Catalog.Functions, in file order.
	Functions []uint32
	// Versions lists the versions of its units, each once.
	Versions []int
	// Orphans are the name hashes of functions whose file names are lost.
	Orphans []uint64
	// Unpadded is set if the linker did not align the entries.
	Unpadded bool
}

// encodedShape is a mapping without its list of files.
type encodedShape struct {
	data  []byte
	parts int
	err   error
}

// Catalog gathers the mappings of many files, keeping each distinct thing once. Test
// binaries share most of their functions, and instantiations most of their shapes.
// Indexes depend on the order in which files arrive, so no output may follow them.
type Catalog struct {
	Paths       []string
	Functions   []Function
	Definitions []cover.Definition

	// resolve turns a recorded name into the path that identifies the file.
	resolve func(directory, name string) string
	names   *symtab.Table
	seed    maphash.Seed

	mu                                                    sync.Mutex
	pathIndex                                             map[string]uint32
	unitFiles                                             map[uint64][]uint32
	nameIndex, laterVariants, definitionIndex, shapeIndex hashtab.Index
	shapes                                                []encodedShape
	shapeOf                                               []uint32 // by definition
	mappings                                              bulk.Slab[byte]
	fileLists                                             bulk.Slab[uint32]
}

// NewCatalog returns an empty catalog. The directory that resolve gets is empty if none was recorded.
func NewCatalog(names *symtab.Table, resolve func(directory, name string) string) *Catalog {
	return &Catalog{resolve: resolve, names: names, seed: maphash.MakeSeed(), pathIndex: map[string]uint32{}, unitFiles: map[uint64][]uint32{}}
}

// Loader holds the buffers of one goroutine.
type Loader struct {
	Into *Catalog

	scanner scanner
	keyed   []keyedFunction
	files   []uint32
}

// keyedFunction is a function with its hashing done, so that little is left to do under the lock.
type keyedFunction struct {
	*function
	shapeKey, definitionKey uint64
	filesAt, parts, shapeAt uint32
}

// Load adds the mapping of a file to the catalog. It keeps none of the file's bytes.
func (l *Loader) Load(file *object.File) (Mapping, diag.List) {
	s := &l.scanner
	s.scan(file, l.Into.names)
	mapping := Mapping{Orphans: s.orphans, Unpadded: s.unpadded}
	unitFiles := make([][]uint32, len(s.units))
	for i := range s.units {
		var err error
		if unitFiles[i], err = l.Into.filesOf(&s.units[i]); err != nil {
			s.problems = append(s.problems, diag.From(err, diag.MappingMalformed).Lost().WithFix(rebuild))
		}
		mapping.Versions = append(mapping.Versions, s.units[i].version)
	}
	mapping.Versions = slices.Compact(slices.Sorted(slices.Values(mapping.Versions)))
	l.keyed, l.files = bulk.Grow(l.keyed[:0], len(s.functions)), l.files[:0]
	for i := range s.functions {
		if f := &s.functions[i]; !l.addKeyed(f, unitFiles[f.unit]) {
			mapping.Orphans = append(mapping.Orphans, f.nameHash)
		}
	}
	mapping.Functions = l.Into.intern(l.keyed, l.files)
	return mapping, s.problems
}

// NameHashes lists every function that the file loaded last has a mapping for, orphans too.
func (l *Loader) NameHashes() []uint64 {
	hashes := slices.Clone(l.scanner.orphans)
	for i := range l.scanner.functions {
		hashes = append(hashes, l.scanner.functions[i].nameHash)
	}
	return hashes
}

// addKeyed reads the list that starts a mapping: for each part, an index into the unit's file names.
func (l *Loader) addKeyed(f *function, unitFiles []uint32) bool {
	parts, at := binary.Uvarint(f.mapping)
	if at <= 0 || parts == 0 || parts > uint64(len(f.mapping)) {
		return false
	}
	k := keyedFunction{function: f, filesAt: uint32(len(l.files)), parts: uint32(parts)}
	for range parts {
		index, size := binary.Uvarint(f.mapping[at:])
		if size <= 0 || index >= uint64(len(unitFiles)) {
			return false
		}
		at += size
		l.files = bulk.Append(l.files, unitFiles[index])
		k.definitionKey = hashtab.Mix(k.definitionKey, uint64(unitFiles[index]))
	}
	k.shapeAt, k.shapeKey = uint32(at), maphash.Bytes(l.Into.seed, f.mapping[at:])+parts
	k.definitionKey = hashtab.Mix(k.definitionKey, k.shapeKey)
	l.keyed = append(l.keyed, k)
	return true
}

func (c *Catalog) filesOf(u *unit) ([]uint32, error) {
	key := u.hash + uint64(u.version)
	c.mu.Lock()
	files, known := c.unitFiles[key]
	c.mu.Unlock()
	if known {
		return files, nil
	}
	directory, paths, err := u.decodeFilenames()
	if err != nil {
		return nil, err
	}
	for i, name := range paths {
		paths[i] = c.resolve(directory, name)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, path := range paths {
		file, known := c.pathIndex[path]
		if !known {
			file = uint32(len(c.Paths))
			c.pathIndex[path], c.Paths = file, append(c.Paths, path)
		}
		files = append(files, file)
	}
	c.unitFiles[key] = files
	return files, nil
}

func (c *Catalog) intern(functions []keyedFunction, files []uint32) []uint32 {
	indexes := make([]uint32, len(functions))
	c.mu.Lock()
	defer c.mu.Unlock()
	c.Functions = bulk.Grow(c.Functions, len(functions))
	c.nameIndex.Reserve(len(functions))
	for i := range functions {
		f := &functions[i]
		indexes[i] = c.internFunction(Function{NameHash: f.nameHash, Hash: f.hash, Definition: c.internDefinition(f, files[f.filesAt:][:f.parts])})
	}
	return indexes
}

func (c *Catalog) internFunction(f Function) uint32 {
	if first, isNew := c.nameIndex.Intern(f.NameHash, len(c.Functions)); !isNew {
		if known := &c.Functions[first]; known.Hash == f.Hash && known.Definition == f.Definition {
			return uint32(first)
		}
		key := hashtab.Mix(hashtab.Mix(f.NameHash, f.Hash), uint64(f.Definition))
		if index, isNew := c.laterVariants.Intern(key, len(c.Functions)); !isNew {
			return uint32(index)
		}
		f.nextOfName, c.Functions[first].nextOfName = c.Functions[first].nextOfName, uint32(len(c.Functions))+1
	}
	c.Functions = bulk.Append(c.Functions, f)
	return uint32(len(c.Functions) - 1)
}

// FirstNamed returns the lowest index of the functions of a name.
func (c *Catalog) FirstNamed(nameHash uint64) (index uint32, known bool) {
	first, known := c.nameIndex.Get(nameHash)
	return uint32(first), known
}

// VariantsFrom lists all functions of a name, given the first.
func (c *Catalog) VariantsFrom(first uint32) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for link := first + 1; link != 0 && yield(link-1); {
			link = c.Functions[link-1].nextOfName
		}
	}
}

func (c *Catalog) internDefinition(f *keyedFunction, files []uint32) uint32 {
	definition, isNew := c.definitionIndex.Intern(f.definitionKey, len(c.Definitions))
	if isNew {
		shape, isNew := c.shapeIndex.Intern(f.shapeKey, len(c.shapes))
		if isNew {
			c.shapes = bulk.Append(c.shapes, encodedShape{data: c.mappings.Clone(f.mapping[f.shapeAt:]), parts: len(files)})
		}
		c.Definitions, c.shapeOf = bulk.Append(c.Definitions, cover.Definition{Files: c.fileLists.Clone(files)}), bulk.Append(c.shapeOf, uint32(shape))
	}
	return uint32(definition)
}

// The functions of all inputs may span this many lines, and more for each byte of their mappings.
const (
	spareLines   = 1 << 24
	linesPerByte = 64
)

// Decode gives the definitions their shapes, once all loading is done.
func (c *Catalog) Decode(ctx context.Context) error {
	shapes, excess := make([]*cover.Shape, len(c.shapes)), make([]int64, len(c.shapes))
	decoders := make([]decoder, par.Workers(ctx))
	par.Chunks(ctx, len(c.shapes), func(worker, start, end int) {
		for i := start; i < end; i++ {
			if shapes[i], c.shapes[i].err = decoders[worker].decode(c.shapes[i].data, c.shapes[i].parts); shapes[i] != nil {
				excess[i] = int64(shapes[i].Height()) - linesPerByte*int64(functionHeaderSize+len(c.shapes[i].data))
			}
		}
	})
	var lines int64
	for i := range c.Definitions {
		c.Definitions[i].Shape = shapes[c.shapeOf[i]]
	}
	for i := range c.Functions {
		lines += excess[c.shapeOf[c.Functions[i].Definition]]
	}
	if lines > spareLines {
		return diag.Errorf(diag.MappingMalformed, "the functions span more lines than the limit: %d, and %d for each byte of their mappings", spareLines, linesPerByte).WithFix(rebuild)
	}
	return ctx.Err()
}

// Fault says why a definition has no shape.
func (c *Catalog) Fault(definition uint32) error {
	return c.shapes[c.shapeOf[definition]].err
}

// CompareDefinitions orders definitions by what they hold, not by when they arrived.
func (c *Catalog) CompareDefinitions(a, b uint32) int {
	return cmp.Or(bytes.Compare(c.shapes[c.shapeOf[a]].data, c.shapes[c.shapeOf[b]].data),
		slices.CompareFunc(c.Definitions[a].Files, c.Definitions[b].Files, func(a, b uint32) int { return cmp.Compare(c.Paths[a], c.Paths[b]) }))
}
