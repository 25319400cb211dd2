package object

import (
	"bytes"
	"encoding/binary"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/wire"
)

// A .covmapping file is the sections of a binary alone, as llvm-cov convert-for-testing writes them:
//
//	"llvmcovm" | "testdata", or u64 1 | LEB128 size of names | LEB128 their address |
//	names | LEB128 size of units, unless "testdata" | units, aligned to 8 | functions, aligned to 8
func isCovMapping(head []byte) bool { return bytes.HasPrefix(head, []byte("llvmcovm")) }

func parseCovMapping(data []byte) (*File, error) {
	f := &File{Target: Target{Format: CovMapping, PointerSize: 8}}
	c := wire.New(data, wire.Little, diag.ObjectMalformed)
	c.U64() // magic
	statesUnitsSize := string(c.Bytes("the version", 8)) != "testdata"
	namesSize := c.ULEB()
	namesAddress := c.ULEB()
	f.add(Names, []byte("names"), c.Bytes("names", namesSize), namesAddress, namesSize)

	var unitsSize uint64
	if statesUnitsSize {
		unitsSize = c.ULEB()
	}
	c.Align(8)
	if !statesUnitsSize {
		unitsSize = impliedUnitsSize(c.Rest())
	}
	f.add(Units, []byte("units"), c.Bytes("units", unitsSize), 0, unitsSize)
	c.Align(8)
	f.add(Functions, []byte("functions"), c.Rest(), 0, uint64(c.Remaining()))
	return f, c.Err()
}

// impliedUnitsSize serves the older form of file. That has one unit if the functions
// have a section of their own, and otherwise nothing but units.
func impliedUnitsSize(rest []byte) uint64 {
	const unitHeaderSize, sinceFunctionSection = 16, 3
	if len(rest) < unitHeaderSize || wire.Little.U32(rest[12:]) < sinceFunctionSection {
		return uint64(len(rest))
	}
	fileNamesSize := wire.Little.U32(rest[4:])
	return unitHeaderSize + uint64(fileNamesSize)
}

// AsCovMapping returns the mapping and the names of a linked file in the newer form of a .covmapping file.
// It reports false unless the file has one section of each.
func (f *File) AsCovMapping() ([]byte, bool) {
	names, units, functions := f.NameSections(), f.Sections[Units], f.Sections[Functions]
	if len(names) != 1 || len(units) != 1 || len(functions) != 1 {
		return nil, false
	}
	align := func(data []byte) []byte { return append(data, make([]byte, -len(data)&7)...) }
	data := binary.LittleEndian.AppendUint64([]byte("llvmcovm"), 1)
	data = binary.AppendUvarint(data, uint64(len(names[0].Data)))
	data = binary.AppendUvarint(data, names[0].Address)
	data = append(data, names[0].Data...)
	data = binary.AppendUvarint(data, uint64(len(units[0].Data)))
	data = append(align(data), units[0].Data...)
	return append(align(data), functions[0].Data...), true
}
