package covmap

import (
	"cmp"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/symtab"
	"github.com/profcov/profcov/internal/wire"
)

// Carve finds the sections of a stripped file in its unnamed data, and adds them to file.Sections.
// Functions are known by the hash of a unit, and names by the hash of a function, so a section of
// either is never taken on its looks alone. Carve reports whether it found anything.
func Carve(file *object.File) bool {
	if len(file.Unnamed) == 0 {
		return false
	}
	c := carver{file: file, scanner: scanner{file: file}}
	if !file.Has(object.Units) {
		c.take(object.Units, c.unitSize)
	}
	c.scanner.scan(file, symtab.NewTable(), c.noteNames)
	if len(c.scanner.units) > 0 && !file.Has(object.Functions) {
		c.take(object.Functions, c.functionSize)
		c.scanner.scan(file, symtab.NewTable(), c.noteNames)
		file.MappingInData = file.Format == object.Wasm
	}
	if c.hasFunctions {
		c.take(object.Names, c.namesSize)
	}
	return c.found
}

// carver is the state of one call of Carve.
type carver struct {
	file *object.File
	// scanner has the units that are known so far, and nameHashes the names of their functions.
	scanner      scanner
	nameHashes   hashtab.Index
	hasFunctions bool
	// inflatedInVain counts the bytes of what looked like names and was not.
	inflatedInVain uint64
	found          bool
}

func (c *carver) noteNames(b *batch) {
	c.hasFunctions = true
	for _, f := range b.functions {
		c.nameHashes.Intern(f.nameHash, 0)
	}
}

// take makes a section of each entry in the unnamed data. sizeOf returns 0 if its bytes do not start with one.
func (c *carver) take(content object.Content, sizeOf func([]byte) int) {
	for _, piece := range c.file.Unnamed {
		for at := 0; at < len(piece.Data); {
			size := sizeOf(piece.Data[at:])
			if size == 0 {
				at++
				continue
			}
			c.found = true
			c.file.Sections[content] = append(c.file.Sections[content], object.Section{
				Name:    content.String(),
				Data:    piece.Data[at : at+size],
				Address: piece.Address + uint64(at),
				Size:    uint64(size),
			})
			at += size
		}
	}
}

// unitSize takes a unit whose header agrees with the sizes at the start of its file names.
func (c *carver) unitSize(data []byte) int {
	if !c.scanner.isUnit(data) {
		return 0
	}
	header := parseUnitHeader(data, c.file.Order)
	if header.version < sinceFunctionSection {
		return 0
	}
	names := wire.New(data[unitHeaderSize:][:header.filenamesSize], wire.Little, diag.MappingMalformed)
	count := names.ULEB()
	plainSize := names.ULEB()
	packedSize := names.ULEB()
	storedSize := cmp.Or(packedSize, plainSize)
	if count == 0 || count > plainSize || storedSize != uint64(names.Remaining()) || !names.OK() {
		return 0
	}
	return unitHeaderSize + int(header.filenamesSize)
}

// functionSize takes a whole function of a known unit.
func (c *carver) functionSize(data []byte) int {
	if !c.scanner.isFunction(data) {
		return 0
	}
	mappingSize := uint64(c.file.Order.U32(data[mappingSizeAt:]))
	entry, _ := wire.Slice(data, 0, functionHeaderSize+mappingSize)
	return len(entry)
}

// maxInflatedInVain ends a search through data that is full of things that look like names.
const maxInflatedInVain = 4 << 30

// namesSize takes a block that has the name of a known function.
func (c *carver) namesSize(data []byte) int {
	block, size := symtab.PlausibleBlock(data)
	if size == 0 || c.inflatedInVain > maxInflatedInVain {
		return 0
	}
	if names, err := block.Names(); err == nil {
		for name := range names {
			if c.nameHashes.Has(symtab.Hash(name)) {
				return size
			}
		}
	}
	c.inflatedInVain += min(block.PlainSize, wire.MaxInflateRatio*uint64(len(block.Data)))
	return 0
}
