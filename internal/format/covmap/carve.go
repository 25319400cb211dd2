package covmap

import (
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/symtab"
	"github.com/profcov/profcov/internal/wire"
)

// Carve finds the sections of a stripped file in its unnamed data. Each kind of entry is
// known by a hash of the kind before it, so nothing is taken on its looks alone.
// It reports whether it found anything.
func Carve(file *object.File) bool {
	if len(file.Unnamed) == 0 {
		return false
	}
	c := carver{file: file}
	c.scanner.file = file
	if !file.Has(object.Units) {
		c.take(object.Units, c.unitSize)
	}
	if c.scanner.scan(file, symtab.NewTable()); len(c.scanner.units) > 0 && !file.Has(object.Functions) {
		c.take(object.Functions, c.functionSize)
		c.scanner.scan(file, symtab.NewTable())
		file.MappingInData = file.Format == object.Wasm
	}
	for _, f := range c.scanner.functions {
		c.names.Intern(f.nameHash, 0)
	}
	if len(c.scanner.functions) > 0 {
		c.take(object.Names, c.namesSize)
	}
	return c.found
}

type carver struct {
	inflatedInVain uint64
	file           *object.File
	scanner        scanner
	names          hashtab.Index
	found          bool
}

// take makes a section of each entry. sizeOf returns 0 if its bytes do not start with one.
func (c *carver) take(content object.Content, sizeOf func([]byte) int) {
	for _, piece := range c.file.Unnamed {
		for at := 0; at < len(piece.Data); {
			size := sizeOf(piece.Data[at:])
			if size > 0 {
				c.found = true
				c.file.Sections[content] = append(c.file.Sections[content],
					object.Section{Name: content.String(), Data: piece.Data[at : at+size], Address: piece.Address + uint64(at), Size: uint64(size)})
			}
			at += max(size, 1)
		}
	}
}

func (c *carver) unitSize(data []byte) int {
	if !c.scanner.isUnit(data) || c.file.Order.U32(data[12:]) < sinceFunctionSection {
		return 0
	}
	size := int(c.file.Order.U32(data[4:]))
	names := wire.New(data[unitHeaderSize:][:size], wire.Little, diag.MappingMalformed)
	count, plain, stored := names.ULEB(), names.ULEB(), names.ULEB()
	if stored == 0 {
		stored = plain
	}
	if count == 0 || count > plain || stored != uint64(names.Remaining()) || !names.OK() {
		return 0
	}
	return unitHeaderSize + size
}

func (c *carver) functionSize(data []byte) int {
	if !c.scanner.isFunction(data) {
		return 0
	}
	entry, _ := wire.Slice(data, 0, functionHeaderSize+uint64(c.file.Order.U32(data[8:])))
	return len(entry)
}

// maxInflatedInVain ends a search through data that is full of things that look like names.
const maxInflatedInVain = 4 << 30

func (c *carver) namesSize(data []byte) int {
	block, size := symtab.PlausibleBlock(data)
	if size == 0 {
		return 0
	}
	if c.inflatedInVain > maxInflatedInVain {
		return 0
	}
	if names, err := block.Names(); err == nil {
		for name := range names {
			if c.names.Has(symtab.Hash(name)) {
				return size
			}
		}
	}
	c.inflatedInVain += min(block.PlainSize, wire.MaxInflateRatio*uint64(len(block.Data)))
	return 0
}
