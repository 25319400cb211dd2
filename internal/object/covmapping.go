package object

import (
	"bytes"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/wire"
)

// A .covmapping file is the sections of a binary alone, as llvm-cov convert-for-testing writes them:
//
//	"llvmcovm" | "testdata", or u64 1 | LEB128 size of names | LEB128 their address |
//	names | LEB128 size of units, unless "testdata" | units, aligned to 8 | functions, aligned to 8
func isCovMapping(head []byte) bool { return bytes.HasPrefix(head, []byte("llvmcovm")) }

func parseCovMapping(data []byte) (*File, error) {
	const unitHeaderSize, sinceFunctionSection = 16, 3
	f := &File{Target: Target{Format: CovMapping, PointerSize: 8}}
	c := wire.New(data, wire.Little, diag.ObjectMalformed)
	c.U64()
	hasSize := string(c.Bytes("the version", 8)) != "testdata"
	size, address := c.ULEB(), c.ULEB()
	f.add(Names, []byte("names"), c.Bytes("names", size), address, size)
	if hasSize {
		size = c.ULEB()
	}
	c.Align(8)
	if rest := c.Rest(); !hasSize {
		if size = uint64(len(rest)); len(rest) >= unitHeaderSize && wire.Little.U32(rest[12:]) >= sinceFunctionSection {
			size = unitHeaderSize + uint64(wire.Little.U32(rest[4:]))
		}
	}
	f.add(Units, []byte("units"), c.Bytes("units", size), 0, size)
	c.Align(8)
	f.add(Functions, []byte("functions"), c.Rest(), 0, uint64(c.Remaining()))
	return f, c.Err()
}
