package wasm

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/wire"
)

// header is the magic number and the version of a module. Sections follow it:
//
//	u8 id | LEB128 size | contents
const header = "\x00asm\x01\x00\x00\x00"

// The IDs of sections.
const (
	typeSection   = 1
	importSection = 2
	tableSection  = 4
	memorySection = 5
	globalSection = 6
	exportSection = 7
	tagSection    = 13
)

// The kinds of what a module imports or exports.
const (
	functionKind byte = iota
	tableKind
	memoryKind
	globalKind
	tagKind
)

// The modules that stand in for a host. There are two because wazero's modules in Go can have only functions.
const (
	stubsModule   = "host"
	storageModule = "host storage"
)

// imported is something that a module expects of its host.
type imported struct {
	module, name string
	kind         byte
	// description is the type and the limits, as they are encoded.
	description []byte
}

func (i imported) String() string { return i.module + "." + i.name }

// redirected is a module whose imports, all but those of WASI, are taken from the modules that stand in for its host.
type redirected struct {
	code []byte
	// foreign has the imports as they were. The new name of each is its index here, since
	// a module may import one name twice, with two types.
	foreign []imported
	// types is the contents of the type section, to which tags refer.
	types []byte
}

// redirectImports rewrites a copy of a module. What it cannot read it leaves as it is, for wazero to explain.
func redirectImports(code []byte, isProvided func(imported) bool) *redirected {
	unchanged := &redirected{code: code}
	if !bytes.HasPrefix(code, []byte(header)) {
		return unchanged
	}
	result := &redirected{code: []byte(header)}
	c := wire.New(code[len(header):], wire.Little, diag.ObjectMalformed)
	for c.OK() && c.Remaining() > 0 {
		id := c.U8()
		body := c.Sub("a section", c.ULEB())
		contents := body.Rest()
		switch id {
		case typeSection:
			result.types = contents
		case importSection:
			contents = result.redirect(body, isProvided)
			c.Adopt(body)
		}
		result.code = appendSized(append(result.code, id), contents)
	}
	if !c.OK() {
		return unchanged
	}
	return result
}

// redirect reads an import section, and returns the one to take its place.
func (r *redirected) redirect(c *wire.Cursor, isProvided func(imported) bool) []byte {
	var entries [][]byte
	for range c.Count("imports", 4) {
		item := readImport(c)
		if !isProvided(item) {
			original := item
			item.name = strconv.Itoa(len(r.foreign))
			item.module = storageModule
			if item.kind == functionKind {
				item.module = stubsModule
			}
			r.foreign = append(r.foreign, original)
		}
		entries = append(entries, slices.Concat(
			encodeName(item.module), encodeName(item.name), []byte{item.kind}, item.description))
	}
	return encodeVector(entries)
}

func readImport(c *wire.Cursor) imported {
	var item imported
	item.module = string(c.Bytes("a name", c.ULEB()))
	item.name = string(c.Bytes("a name", c.ULEB()))
	item.kind = c.U8()
	rest := c.Rest()
	switch item.kind {
	case functionKind:
		c.ULEB() // type
	case tableKind:
		c.U8() // type of the elements
		skipLimits(c)
	case memoryKind:
		skipLimits(c)
	case globalKind:
		c.U8() // type
		c.U8() // whether it may change
	case tagKind:
		c.U8()   // attribute
		c.ULEB() // type
	default:
		c.Failf(c.Offset(), "an import is of the unknown kind %d", item.kind)
	}
	item.description = rest[:len(rest)-c.Remaining()]
	return item
}

func skipLimits(c *wire.Cursor) {
	const hasMaximum = 1
	flags := c.U8()
	c.ULEB()
	if flags&hasMaximum != 0 {
		c.ULEB()
	}
}

// storage encodes a module that exports an empty table, memory, global or tag for each such import.
// An import describes those in the same bytes as a definition does.
func (r *redirected) storage() []byte {
	definitions := map[byte][][]byte{}
	var exports [][]byte
	for i, item := range r.foreign {
		if item.kind == functionKind {
			continue
		}
		export := append(encodeName(strconv.Itoa(i)), item.kind)
		exports = append(exports, binary.AppendUvarint(export, uint64(len(definitions[item.kind]))))
		definition := item.description
		if item.kind == globalKind {
			definition = slices.Concat(definition, zeroOf(definition[0]))
		}
		definitions[item.kind] = append(definitions[item.kind], definition)
	}
	code := []byte(header)
	if r.types != nil {
		code = appendSized(append(code, typeSection), r.types)
	}
	code = appendSection(code, tableSection, definitions[tableKind])
	code = appendSection(code, memorySection, definitions[memoryKind])
	code = appendSection(code, tagSection, definitions[tagKind])
	code = appendSection(code, globalSection, definitions[globalKind])
	return appendSection(code, exportSection, exports)
}

// zeroOf encodes the constant expression that gives zero or null for a type.
func zeroOf(valueType byte) []byte {
	const end = "\x0b"
	switch valueType {
	case 0x7f: // i32.const
		return []byte("\x41\x00" + end)
	case 0x7e: // i64.const
		return []byte("\x42\x00" + end)
	case 0x7d: // f32.const
		return slices.Concat([]byte{0x43}, make([]byte, 4), []byte(end))
	case 0x7c: // f64.const
		return slices.Concat([]byte{0x44}, make([]byte, 8), []byte(end))
	case 0x7b: // v128.const
		return slices.Concat([]byte{0xfd, 0x0c}, make([]byte, 16), []byte(end))
	}
	return append([]byte{0xd0, valueType}, end...) // ref.null
}

// appendSection appends a section that is a list, unless the list is empty.
func appendSection(code []byte, id byte, items [][]byte) []byte {
	if len(items) == 0 {
		return code
	}
	return appendSized(append(code, id), encodeVector(items))
}

func appendSized(code, contents []byte) []byte {
	return append(binary.AppendUvarint(code, uint64(len(contents))), contents...)
}

func encodeName(name string) []byte { return appendSized(nil, []byte(name)) }

func encodeVector(items [][]byte) []byte {
	return append(binary.AppendUvarint(nil, uint64(len(items))), slices.Concat(items...)...)
}
