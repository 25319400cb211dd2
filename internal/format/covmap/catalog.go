package covmap

import (
	"bytes"
	"cmp"
	"context"
	"hash/maphash"
	"iter"
	"slices"
	"sync"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/symtab"
)

// Function is one variant of a function: a name with one hash and one definition. Many binaries may have it.
type Function struct {
	// NameHash and Hash are the key of its counts in a profile. The compiler derives Hash from its control flow.
	NameHash, Hash uint64
	// Definition indexes Catalog.Definitions.
	Definition uint32
	// nextOfName chains the variants of a name: an index plus one, or 0 at the end.
	nextOfName uint32
}

// encodedShape is a mapping without its list of files.
type encodedShape struct {
	data  []byte
	parts int
	// err is set by Decode if the data is malformed.
	err error
}

// Catalog gathers the mappings of many files, keeping each distinct thing once. Test
// binaries share most of their functions, and instantiations most of their shapes.
//
// Any number of Loaders may add to it at once. When all have finished, its owner calls Decode. From then
// on it is only read. Indexes depend on the order in which files arrive, so no output may follow them.
type Catalog struct {
	// Paths is what the Files of definitions index.
	Paths     []string
	Functions []Function
	// Definitions have no shapes until Decode.
	Definitions []cover.Definition
	// Packs makes Decode pack the shapes that can be; see cover.Shape.Pack.
	Packs bool

	// resolve turns a recorded name into the path that identifies the file.
	resolve func(directory, name string) string
	names   *symtab.Table
	seed    maphash.Seed

	// mu guards the exported lists and all that follows, while files load.
	mu        sync.Mutex
	pathIndex map[string]uint32
	// unitFiles has the files of each distinct unit, as indexes into Paths.
	unitFiles map[uint64][]uint32
	// batches has the functions of each distinct batch, as indexes into Functions.
	batches map[uint64][]uint32
	// firstVariants finds a function by its name. The few that are not the first of their name are in laterVariants.
	firstVariants, laterVariants hashtab.Index
	isLaterVariant               []bool
	definitionIndex, shapeIndex  hashtab.Index
	shapes                       []encodedShape
	// shapeOf has, for each definition, an index into shapes.
	shapeOf []uint32
	// shapeData and fileLists hold what is copied from the inputs.
	shapeData bulk.Slab[byte]
	fileLists bulk.Slab[uint32]
}

// NewCatalog returns an empty catalog. The oldest mappings hold names in place of hashes, and those go to names.
// Several goroutines may call resolve at once. The directory that it gets is empty if none was recorded.
func NewCatalog(names *symtab.Table, resolve func(directory, name string) string) *Catalog {
	return &Catalog{
		resolve:   resolve,
		names:     names,
		seed:      maphash.MakeSeed(),
		pathIndex: map[string]uint32{},
		unitFiles: map[uint64][]uint32{},
		batches:   map[uint64][]uint32{},
	}
}

// filesOf returns the files of a unit as indexes into Paths. The result is shared.
// It decodes them outside the lock, and only if no equal unit came before.
func (c *Catalog) filesOf(unit *unitRecord) ([]uint32, error) {
	key := unit.hash + uint64(unit.version)
	c.mu.Lock()
	files, known := c.unitFiles[key]
	c.mu.Unlock()
	if known {
		return files, nil
	}

	directory, paths, err := unit.decodeFilenames()
	if err != nil {
		return nil, err
	}
	for i, name := range paths {
		paths[i] = c.resolve(directory, name)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	for _, path := range paths {
		files = append(files, c.internPath(path))
	}
	c.unitFiles[key] = files
	return files, nil
}

func (c *Catalog) internPath(path string) uint32 {
	file, known := c.pathIndex[path]
	if !known {
		file = uint32(len(c.Paths))
		c.pathIndex[path] = file
		c.Paths = append(c.Paths, path)
	}
	return file
}

// findBatch returns the functions of a batch that was remembered, or nil. They are shared.
func (c *Catalog) findBatch(key uint64) []uint32 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.batches[key]
}

func (c *Catalog) rememberBatch(key uint64, functions []uint32) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.batches[key] = functions
}

// intern adds some functions, and returns their indexes in c.Functions.
// The lists of their files lie in files, one after another.
func (c *Catalog) intern(records []keyedRecord, files []uint32) []uint32 {
	indexes := make([]uint32, len(records))
	c.mu.Lock()
	defer c.mu.Unlock()
	c.makeRoomFor(len(records))
	for i := range records {
		c.firstVariants.Warm(records[i].nameHash)
		c.definitionIndex.Warm(records[i].keys.definition)
		c.shapeIndex.Warm(records[i].keys.shape)
	}
	for i := range records {
		record := &records[i]
		definition := c.internDefinition(record.keys, record.mapping[record.shapeAt:], files[record.filesAt:][:record.parts])
		indexes[i] = c.internFunction(Function{NameHash: record.nameHash, Hash: record.hash, Definition: definition})
	}
	return indexes
}

func (c *Catalog) makeRoomFor(functions int) {
	c.Functions = bulk.Grow(c.Functions, functions)
	c.firstVariants.Reserve(functions)
}

// keys are the hashes by which a definition and its shape are found.
type keys struct{ shape, definition uint64 }

// keysOf takes the hash of an encoded shape, and its files as indexes into Paths.
func keysOf(shapeHash uint64, files []uint32) keys {
	var filesKey uint64
	for _, file := range files {
		filesKey = hashtab.Mix(filesKey, uint64(file))
	}
	shapeKey := shapeHash + uint64(len(files))
	return keys{shape: shapeKey, definition: hashtab.Mix(filesKey, shapeKey)}
}

func (c *Catalog) internDefinition(keys keys, shape []byte, files []uint32) uint32 {
	definition, isNew := c.definitionIndex.Intern(keys.definition, len(c.Definitions))
	if isNew {
		c.Definitions = bulk.Append(c.Definitions, cover.Definition{Files: c.fileLists.Clone(files)})
		c.shapeOf = bulk.Append(c.shapeOf, c.internShape(keys.shape, shape, len(files)))
	}
	return uint32(definition)
}

func (c *Catalog) internShape(key uint64, data []byte, parts int) uint32 {
	shape, isNew := c.shapeIndex.Intern(key, len(c.shapes))
	if isNew {
		c.shapes = bulk.Append(c.shapes, encodedShape{data: c.shapeData.Clone(data), parts: parts})
	}
	return uint32(shape)
}

func (c *Catalog) internFunction(f Function) uint32 {
	next := len(c.Functions)
	firstIndex, isNewName := c.firstVariants.Intern(f.NameHash, next)
	if !isNewName {
		first := &c.Functions[firstIndex]
		if first.Hash == f.Hash && first.Definition == f.Definition {
			return uint32(firstIndex)
		}
		key := hashtab.Mix(hashtab.Mix(f.NameHash, f.Hash), uint64(f.Definition))
		index, isNewVariant := c.laterVariants.Intern(key, next)
		if !isNewVariant {
			return uint32(index)
		}
		// The new variant goes second in the chain.
		f.nextOfName = first.nextOfName
		first.nextOfName = uint32(next) + 1
	}
	c.Functions = bulk.Append(c.Functions, f)
	c.isLaterVariant = bulk.Append(c.isLaterVariant, !isNewName)
	return uint32(next)
}

// FirstNamed returns the lowest index of the functions of a name.
func (c *Catalog) FirstNamed(nameHash uint64) (index uint32, known bool) {
	first, known := c.firstVariants.Get(nameHash)
	return uint32(first), known
}

// FirstNamedNear is FirstNamed for a name that is likely to come soon after some function. A profile lists
// functions in about the order of their mappings, and looking there is far cheaper than a lookup in a large index.
func (c *Catalog) FirstNamedNear(nameHash uint64, previous uint32) (index uint32, known bool) {
	const reach = 8
	for i := int(previous) + 1; i < min(int(previous)+reach, len(c.Functions)); i++ {
		if c.Functions[i].NameHash == nameHash && !c.isLaterVariant[i] {
			return uint32(i), true
		}
	}
	return c.FirstNamed(nameHash)
}

// VariantsFrom lists all functions of a name, given the first.
func (c *Catalog) VariantsFrom(first uint32) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for link := first + 1; link != 0; link = c.Functions[link-1].nextOfName {
			if !yield(link - 1) {
				return
			}
		}
	}
}

// The functions of all inputs may span spareLines, and linesPerByte more for each byte of their mappings.
// Each line takes memory in a report, and a few bytes can claim millions.
const (
	spareLines   = 1 << 24
	linesPerByte = 64
)

// Decode gives the definitions their shapes, once all loading is done. A definition whose mapping is
// malformed gets a stand-in that never runs, or none, and Fault says why. Decode itself fails only if
// the functions span too many lines, or if ctx ends.
func (c *Catalog) Decode(ctx context.Context) error {
	c.batches = nil
	c.definitionIndex = hashtab.Index{}
	c.shapeIndex = hashtab.Index{}

	shapes := make([]*cover.Shape, len(c.shapes))
	// excessLines is how many more lines each shape spans than its size allows. It is mostly negative.
	excessLines := make([]int64, len(c.shapes))
	decoders := make([]decoder, par.Workers(ctx))
	par.Chunks(ctx, len(c.shapes), func(worker, start, end int) {
		for i := start; i < end; i++ {
			encoded := &c.shapes[i]
			shapes[i], encoded.err = decoders[worker].decode(encoded.data, encoded.parts)
			if encoded.err != nil {
				shapes[i] = decoders[worker].salvage()
			}
			if shapes[i] != nil {
				allowed := linesPerByte * int64(functionHeaderSize+len(encoded.data))
				excessLines[i] = int64(shapes[i].Height()) - allowed
				decoders[worker].keepRegions(shapes[i], c.Packs)
			}
		}
	})
	for i := range c.Definitions {
		c.Definitions[i].Shape = shapes[c.shapeOf[i]]
	}

	var excess int64
	for i := range c.Functions {
		excess += excessLines[c.shapeOf[c.Functions[i].Definition]]
	}
	if excess > spareLines {
		return diag.Errorf(diag.MappingMalformed,
			"the functions span more lines than the limit: %d, and %d for each byte of their mappings",
			spareLines, linesPerByte).WithFix(fixRebuild)
	}
	return ctx.Err()
}

// Fault says why a definition's mapping is malformed. It is nil for a sound one.
func (c *Catalog) Fault(definition uint32) error {
	return c.shapes[c.shapeOf[definition]].err
}

// CompareDefinitions orders definitions by what they hold, not by when they arrived.
func (c *Catalog) CompareDefinitions(a, b uint32) int {
	comparePaths := func(a, b uint32) int { return cmp.Compare(c.Paths[a], c.Paths[b]) }
	return cmp.Or(
		bytes.Compare(c.shapes[c.shapeOf[a]].data, c.shapes[c.shapeOf[b]].data),
		slices.CompareFunc(c.Definitions[a].Files, c.Definitions[b].Files, comparePaths),
	)
}
