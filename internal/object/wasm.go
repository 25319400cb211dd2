package object

import (
	"bytes"
	"fmt"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/wire"
)

// After its magic and version, a module is a run of sections, and some of those of subsections:
//
//	u8 id | LEB128 size | contents
//
// The mapping is in custom sections or in data segments, and all else in data segments.
const (
	wasmCustom     = 0
	wasmCoreModule = 1 // in a component
	wasmMemory     = 5
	wasmExport     = 7
	wasmCode       = 10
	wasmData       = 11

	nameOfSegments    = 9
	linkingOfSegments = 5
)

func isWasmModule(head []byte) bool { return bytes.HasPrefix(head, []byte("\x00asm\x01\x00\x00\x00")) }

func isWasmComponent(head []byte) bool {
	return len(head) >= 8 && bytes.HasPrefix(head, []byte("\x00asm")) && wire.Little.U16(head[6:]) == 1
}

func eachWasmSection(c *wire.Cursor, read func(id byte, body *wire.Cursor)) {
	for c.Remaining() > 0 {
		id := c.U8()
		if body := c.Sub("a section", c.ULEB()); c.OK() {
			read(id, body)
			c.Adopt(body)
		}
	}
}

func afterWasmHeader(data []byte) *wire.Cursor {
	c := wire.New(data, wire.Little, diag.ObjectMalformed)
	c.U64()
	return c
}

func wasmName(c *wire.Cursor) []byte { return c.Bytes("a name", c.ULEB()) }

func listWasmComponent(data []byte) (members []member, err error) {
	c := afterWasmHeader(data)
	eachWasmSection(c, func(id byte, body *wire.Cursor) {
		if id == wasmCoreModule {
			members = append(members, member{name: fmt.Sprintf("module %d", len(members)), data: body.Rest()})
		}
	})
	return members, c.Err()
}

type wasmModule struct {
	*File
	segments            []wasmSegment
	code                []byte
	relocatable, export bool
}

func parseWasm(data []byte) (*File, error) {
	m := wasmModule{File: &File{Target: Target{Format: Wasm, PointerSize: 4}}}
	c := afterWasmHeader(data)
	eachWasmSection(c, func(id byte, body *wire.Cursor) {
		switch id {
		case wasmCustom:
			m.readCustom(body)
		case wasmMemory:
			const memory64 = 4
			if body.ULEB() > 0 && body.U8()&memory64 != 0 {
				m.PointerSize = 8
			}
		case wasmExport:
			m.export = true
		case wasmCode:
			m.code = body.Rest()
		case wasmData:
			m.readSegments(body)
		}
	})
	// A module linked with --emit-relocs has both.
	m.Linked, m.Arch = !m.relocatable || m.export, fmt.Sprintf("wasm%d", 8*m.PointerSize)
	m.placePassiveSegments()
	for _, s := range m.segments {
		if content, wanted := contentNamed(s.name); wanted {
			m.add(content, s.name, s.data, s.address, uint64(len(s.data)))
			m.MappingInData = m.MappingInData || content == Functions
		}
	}
	if m.Linked && !m.Has(Names) {
		m.Unnamed = memoryImage(m.segments)
	}
	return m.File, c.Err()
}

func (m *wasmModule) readCustom(c *wire.Cursor) {
	switch name := wasmName(c); string(name) {
	case "build_id":
		m.BuildID = string(wasmName(c))
	case "name":
		eachWasmSection(c, func(id byte, body *wire.Cursor) {
			if id == nameOfSegments {
				for range body.Count("segment names", 2) {
					m.nameSegment(body.ULEB(), wasmName(body))
				}
			}
		})
	case "linking":
		m.relocatable = true
		c.ULEB()
		eachWasmSection(c, func(id byte, body *wire.Cursor) {
			if id == linkingOfSegments {
				for i := range body.Count("segments", 3) {
					m.nameSegment(uint64(i), wasmName(body))
					body.ULEB()
					body.ULEB()
				}
			}
		})
	default:
		if content, wanted := contentNamed(name); wanted {
			m.add(content, name, c.Rest(), 0, uint64(c.Remaining()))
		}
	}
}

func (m *wasmModule) nameSegment(index uint64, name []byte) {
	if index < uint64(len(m.segments)) {
		m.segments[index].name = name
	}
}
