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

	// The subsections of "name" and of "linking" that name data segments.
	nameOfSegments    = 9
	linkingOfSegments = 5
)

func isWasmModule(head []byte) bool { return bytes.HasPrefix(head, []byte("\x00asm\x01\x00\x00\x00")) }

// isWasmComponent recognises a container of modules by the upper half of its version.
func isWasmComponent(head []byte) bool {
	return len(head) >= 8 && bytes.HasPrefix(head, []byte("\x00asm")) && wire.Little.U16(head[6:]) == 1
}

// eachWasmSection reads sections or subsections to the end of c. An error in a body becomes that of c.
func eachWasmSection(c *wire.Cursor, read func(id byte, body *wire.Cursor)) {
	for c.Remaining() > 0 {
		id := c.U8()
		body := c.Sub("a section", c.ULEB())
		if c.OK() {
			read(id, body)
			c.Adopt(body)
		}
	}
}

func afterWasmHeader(data []byte) *wire.Cursor {
	c := wire.New(data, wire.Little, diag.ObjectMalformed)
	c.U64() // magic and version
	return c
}

func wasmName(c *wire.Cursor) []byte { return c.Bytes("a name", c.ULEB()) }

// listWasmComponent lists the modules of a component. They have no names, so it numbers them.
func listWasmComponent(data []byte) (members []member, err error) {
	c := afterWasmHeader(data)
	eachWasmSection(c, func(id byte, body *wire.Cursor) {
		if id == wasmCoreModule {
			members = append(members, member{name: fmt.Sprintf("module %d", len(members)), data: body.Rest()})
		}
	})
	return members, c.Err()
}

// wasmModule is a File while it is being read. A segment gets its name and perhaps its address from other
// sections, so the segments become the file's sections only at the end.
type wasmModule struct {
	*File
	segments                []wasmSegment
	code                    []byte
	relocatable, hasExports bool
}

func parseWasm(data []byte) (*File, error) {
	m := wasmModule{File: &File{Target: Target{Format: Wasm, PointerSize: 4}}}
	c := afterWasmHeader(data)
	eachWasmSection(c, m.readSection)
	// A module linked with --emit-relocs has both.
	m.Linked = !m.relocatable || m.hasExports
	m.Arch = fmt.Sprintf("wasm%d", 8*m.PointerSize)
	m.placePassiveSegments()
	for _, s := range m.segments {
		content, wanted := contentNamed(s.name)
		if !wanted {
			continue
		}
		m.add(content, s.name, s.data, s.address, uint64(len(s.data)))
		if content == Functions {
			m.MappingInData = true
		}
	}
	if m.Linked && !m.Has(Names) {
		m.Unnamed = memoryImage(m.segments)
	}
	return m.File, c.Err()
}

func (m *wasmModule) readSection(id byte, body *wire.Cursor) {
	switch id {
	case wasmCustom:
		m.readCustom(body)
	case wasmMemory:
		const memory64 = 4 // a flag of the first memory
		memories := body.ULEB()
		if memories > 0 && body.U8()&memory64 != 0 {
			m.PointerSize = 8
		}
	case wasmExport:
		m.hasExports = true
	case wasmCode:
		m.code = body.Rest()
	case wasmData:
		m.readSegments(body)
	}
}

func (m *wasmModule) readCustom(c *wire.Cursor) {
	switch name := wasmName(c); string(name) {
	case "build_id":
		m.BuildID = string(wasmName(c))
	case "name":
		eachWasmSection(c, m.readNames)
	case "linking":
		m.relocatable = true
		c.ULEB() // version
		eachWasmSection(c, m.readLinking)
	default:
		if content, wanted := contentNamed(name); wanted {
			m.add(content, name, c.Rest(), 0, uint64(c.Remaining()))
		}
	}
}

// readNames reads a subsection of "name", where a linked module names its segments.
func (m *wasmModule) readNames(id byte, body *wire.Cursor) {
	if id != nameOfSegments {
		return
	}
	for range body.Count("segment names", 2) {
		index := body.ULEB()
		m.nameSegment(index, wasmName(body))
	}
}

// readLinking reads a subsection of "linking", where an object names its segments.
func (m *wasmModule) readLinking(id byte, body *wire.Cursor) {
	if id != linkingOfSegments {
		return
	}
	for index := range body.Count("segments", 3) {
		m.nameSegment(uint64(index), wasmName(body))
		body.ULEB() // alignment
		body.ULEB() // flags
	}
}

func (m *wasmModule) nameSegment(index uint64, name []byte) {
	if index < uint64(len(m.segments)) {
		m.segments[index].name = name
	}
}
