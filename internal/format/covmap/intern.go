package covmap

import (
	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/hashtab"
)

// This file adds things to a catalog while files load, each distinct one once.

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
		if i%warmedTogether == 0 {
			c.warm(records[i:min(i+warmedTogether, len(records))])
		}
		record := &records[i]
		ownFiles := files[record.filesAt:][:record.parts]
		definition := c.internDefinition(record.keys, record.mapping[record.shapeAt:], ownFiles)
		indexes[i] = c.internFunction(Function{NameHash: record.nameHash, Hash: record.hash, Definition: definition})
	}
	return indexes
}

// warmedTogether is few enough for the processor to remember the pages of all their slots.
const warmedTogether = 16

func (c *Catalog) warm(records []keyedRecord) {
	for i := range records {
		c.firstVariants.Warm(records[i].nameHash)
		c.definitionIndex.Warm(records[i].keys.definition)
		c.shapeIndex.Warm(records[i].keys.shape)
	}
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
	definition, isNew := c.definitionIndex.Intern(keys.definition, len(c.shapeOf))
	if isNew {
		c.fileLists = append(bulk.Grow(c.fileLists, len(files)), files...)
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
