package snapshot

import (
	"bytes"

	"github.com/profcov/profcov/internal/format/covmap"
	"github.com/profcov/profcov/internal/wire"
)

// appendCode writes the fields of the functions as columns, so that the hashes do not spoil the compression of the rest.
func appendCode(dst []byte, code *Code) []byte {
	dst = appendList(dst, code.Paths, appendString)
	dst = appendList(dst, code.Shapes, appendBytes)
	dst = appendList(dst, code.Definitions, func(dst []byte, d covmap.PortableDefinition) []byte {
		return appendList(appendNumber(dst, d.Shape), d.Files, appendNumber)
	})
	dst = appendList(dst, code.Roles, appendNumber)
	for _, function := range code.Functions {
		dst = appendNumber(dst, function.Definition)
	}
	for _, function := range code.Functions {
		dst = appendHash(dst, function.Hash)
	}
	for _, function := range code.Functions {
		dst = appendHash(dst, function.NameHash)
	}
	return dst
}

// Code decodes the functions. Every index in the result is in range.
func (r *Reader) Code() (*Code, error) {
	code := new(Code)
	return code, r.decode(codeSection, code.read)
}

func (code *Code) read(c *wire.Cursor) {
	const definitionSize, functionSize = 3, 18
	code.Paths = readList(c, 1, readString)
	code.Shapes = readList(c, 1, func(c *wire.Cursor) []byte { return readBytes(c, "mapping") })
	code.Definitions = readList(c, definitionSize, code.readDefinition)
	code.Roles = readList(c, functionSize, readRole)
	code.Functions = make([]covmap.Function, len(code.Roles))
	for i := range code.Functions {
		code.Functions[i].Definition = readBelow(c, "definition", uint32(len(code.Definitions)))
	}
	for i := range code.Functions {
		code.Functions[i].Hash = c.U64()
	}
	for i := range code.Functions {
		code.Functions[i].NameHash = c.U64()
	}
}

func (code *Code) readDefinition(c *wire.Cursor) covmap.PortableDefinition {
	var d covmap.PortableDefinition
	d.Shape = readBelow(c, "mapping", uint32(len(code.Shapes)))
	d.Files = readList(c, 1, func(c *wire.Cursor) uint32 { return readBelow(c, "path", uint32(len(code.Paths))) })
	if len(d.Files) == 0 {
		c.Failf(c.Offset(), "a function is in no file")
	}
	return d
}

func readRole(c *wire.Cursor) Role {
	role := readBelow(c, "role", Primary+1)
	if role == Absent {
		c.Failf(c.Offset(), "a function has no role")
	}
	return role
}

// Names returns a function that decodes the names of the functions, given how many
// there are. It outlives the file's bytes, since most reports need no name.
func (r *Reader) Names(functions int) func() ([]string, error) {
	var kept Reader
	kept.packed[namesSection] = bytes.Clone(r.packed[namesSection])
	return func() ([]string, error) { return kept.decodeNames(functions) }
}

// decodeNames returns strings that share one allocation.
func (r *Reader) decodeNames(functions int) (names []string, err error) {
	err = r.decode(namesSection, func(c *wire.Cursor) {
		whole := string(c.Rest())
		names = readList(c, 1, func(c *wire.Cursor) string {
			size := len(readBytes(c, "name"))
			return whole[c.Offset()-size : c.Offset()]
		})
		if len(names) != functions {
			c.Failf(0, "there are %d for %d functions", len(names), functions)
		}
	})
	return names, err
}
