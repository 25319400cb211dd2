package object

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/profcov/profcov/internal/wire"
)

// wasmSegment is a range of the memory that a module starts with.
type wasmSegment struct {
	name, data []byte
	address    uint64
	// unplaced is set for a passive segment, until the code that copies it is found.
	unplaced bool
}

// The instructions that give a segment its address.
const (
	opEnd       = 0x0b
	opGlobalGet = 0x23
	opI32Const  = 0x41
	opI64Const  = 0x42
	opI32Add    = 0x6a
	opI64Add    = 0x7c
)

func (m *wasmModule) readSegments(c *wire.Cursor) {
	const passive, withMemoryIndex = 1, 2
	m.segments = make([]wasmSegment, c.Count("data segments", 2))
	for i := range m.segments {
		s := &m.segments[i]
		mode := c.ULEB()
		if mode == withMemoryIndex {
			c.ULEB()
		}
		if mode == passive {
			s.unplaced = true
		} else {
			s.address = m.readAddress(c)
		}
		s.data = c.Bytes("a data segment", c.ULEB())
	}
}

// readAddress evaluates a constant expression, taking the base of a shared library as 0.
func (m *wasmModule) readAddress(c *wire.Cursor) (address uint64) {
	for c.OK() {
		switch op := c.U8(); op {
		case opEnd:
			return address
		case opI32Const:
			address += uint64(uint32(c.SLEB()))
		case opI64Const:
			address += uint64(c.SLEB())
			m.PointerSize = 8
		case opGlobalGet:
			c.ULEB()
		case opI32Add, opI64Add:
			// The constants are added as they come.
		default:
			c.Failf(c.Offset()-1, "the address of a data segment has the unknown instruction %#x", op)
		}
	}
	return 0
}

// placePassiveSegments finds where a module with threads copies its segments:
//
//	const address | i32.const 0 | i32.const size | memory.init segment 0
func (m *wasmModule) placePassiveSegments() {
	const memoryInit = "\xfc\x08"
	if !slices.ContainsFunc(m.segments, func(s wasmSegment) bool { return s.unplaced }) {
		return
	}
	for at := 0; ; at += len(memoryInit) {
		found := bytes.Index(m.code[at:], []byte(memoryInit))
		if found < 0 {
			return
		}
		at += found
		index, _ := binary.Uvarint(m.code[at+len(memoryInit):])
		if index < uint64(len(m.segments)) && m.segments[index].unplaced {
			m.segments[index].placeBy(m.code[:at])
		}
	}
}

// placeBy takes the segment's address from code that ends with the operands of its memory.init.
// Code cannot be decoded backwards, so it tries each place where they could start.
func (s *wasmSegment) placeBy(code []byte) {
	const longestOperands = 20
	for length := 1; length <= min(longestOperands, len(code)); length++ {
		if address, matches := copyDestination(code[len(code)-length:], len(s.data)); matches {
			s.address = address
			s.unplaced = false
			return
		}
	}
}

// copyDestination reports whether code is exactly the three operands that copy a whole segment of the given size.
func copyDestination(code []byte, size int) (address uint64, matches bool) {
	c := wire.New(code, wire.Little, "")
	if op := c.U8(); op != opI32Const && op != opI64Const {
		return 0, false
	}
	address = uint64(uint32(c.SLEB()))
	fromStart := c.U8() == opI32Const && c.U8() == 0
	toEnd := c.U8() == opI32Const && c.SLEB() == int64(size)
	return address, fromStart && toEnd && c.OK() && c.Remaining() == 0
}

// memoryImage joins segments that lie close together, since wasm-opt cuts them at every run of zeros.
func memoryImage(segments []wasmSegment) (pieces []Section) {
	// margin is more than the zeros in any record, or at either end of one.
	const margin = 80
	segments = slices.Clone(segments)
	slices.SortStableFunc(segments, func(a, b wasmSegment) int { return cmp.Compare(a.address, b.address) })
	var end uint64
	for i, s := range segments {
		if i == 0 || s.unplaced || s.address < end || s.address-end > margin {
			pieces = append(pieces, Section{Name: "data", Address: s.address - margin, Data: make([]byte, margin)})
			end = s.address
		}
		last := &pieces[len(pieces)-1]
		last.Data = append(last.Data, make([]byte, s.address-end)...)
		last.Data = append(last.Data, s.data...)
		end = s.address + uint64(len(s.data))
	}
	for i := range pieces {
		pieces[i].Data = append(pieces[i].Data, make([]byte, margin)...)
		pieces[i].Size = uint64(len(pieces[i].Data))
	}
	return pieces
}
