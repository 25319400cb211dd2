package object

import (
	"bytes"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/wire"
)

// XCOFF has only a few sections. What other formats put in named sections is in
// csects, ranges of those that the symbol table describes. All is big-endian.
const (
	xcoffMagic32    = 0x01df
	xcoffMagic64    = 0x01f7
	xcoffSymbolSize = 18

	xcoffExecutable = 0x0002
	xcoffShared     = 0x2000
	xcoffTextOrData = 0x0060
)

// isXCOFF wants the name of a section after the headers, since two bytes of magic say little.
func isXCOFF(head []byte) bool {
	if len(head) < 24 {
		return false
	}
	var headerSize uint64
	switch wire.Big.U16(head) {
	case xcoffMagic32:
		headerSize = 20
	case xcoffMagic64:
		headerSize = 24
	default:
		return false
	}
	auxiliarySize := uint64(wire.Big.U16(head[16:]))
	initial, _ := wire.Slice(head, headerSize+auxiliarySize, 1)
	return string(initial) == "."
}

func parseXCOFF(data []byte) (*File, error) {
	c := wire.New(data, wire.Big, diag.ObjectMalformed)
	f := &File{Target: Target{Format: XCOFF, Arch: "ppc", Order: wire.Big, PointerSize: 4}}
	if c.U16() == xcoffMagic64 {
		f.Arch = "ppc64"
		f.PointerSize = 8
	}
	count := c.U16()
	c.U32() // time stamp
	symbolsAt := c.Word(f.PointerSize)
	var symbols uint32 // Its place depends on the size of a word.
	if f.PointerSize == 4 {
		symbols = c.U32()
	}
	auxiliarySize := c.U16()
	f.Linked = c.U16()&(xcoffExecutable|xcoffShared) != 0
	if f.PointerSize == 8 {
		symbols = c.U32()
	}
	c.Bytes("the auxiliary header", uint64(auxiliarySize))

	sections := make([]Section, c.Fit("sections", uint64(count), 8+8*f.PointerSize))
	for i := range sections {
		sections[i] = readXCOFFSection(c, data, f.PointerSize)
	}
	if symbols == 0 {
		f.Unnamed = sections[:min(len(sections), 2)] // .text and .data
		return f, c.Err()
	}
	c.Seek("the symbol table", symbolsAt)
	f.addCsects(c, symbols, sections)
	return f, c.Err()
}

func readXCOFFSection(c *wire.Cursor, data []byte, word int) Section {
	name := wire.CString(c.Bytes("a section name", 8), 0)
	c.Word(word) // physical address
	s := Section{Name: string(name), Address: c.Word(word), Size: c.Word(word)}
	offset := c.Word(word)
	c.Bytes("a section header", uint64(3*word))
	if flags := c.U32(); flags&xcoffTextOrData != 0 {
		s.Data = sectionBytes(c, data, name, offset, s.Size)
	}
	c.Bytes("a section header", uint64(word-4))
	return s
}

// addCsects reads the symbol table, which the table of names follows.
func (f *File) addCsects(c *wire.Cursor, symbols uint32, sections []Section) {
	table := c.Bytes("the symbol table", uint64(symbols)*xcoffSymbolSize)
	names := c.Rest()
	for len(table) > 0 && c.OK() {
		auxiliaries := uint64(table[17])
		entries, fits := wire.Slice(table, 0, (1+auxiliaries)*xcoffSymbolSize)
		if !fits {
			c.Failf(c.Offset(), "the last symbol is cut short")
			return
		}
		table = table[len(entries):]
		if s, found := readCsect(entries, f.PointerSize); found && s.section >= 1 && s.section <= len(sections) {
			name, _, _ := bytes.Cut(shortName(names, s.nameAt), []byte("."))
			f.addCsect(c, s, name, &sections[s.section-1])
		}
	}
}

func (f *File) addCsect(c *wire.Cursor, s csect, name []byte, within *Section) {
	content, wanted := contentNamed(name)
	if !wanted {
		return
	}
	var stored []byte
	if within.Data != nil {
		stored = sectionBytes(c, within.Data, name, s.address-within.Address, s.size)
	}
	f.add(content, name, stored, s.address, s.size)
}

// csect is a named range of a section.
type csect struct {
	section       int    // from 1
	nameAt        uint64 // an offset into the table of names
	address, size uint64
}

// readCsect takes a symbol with its auxiliary entries, the last of which describes the csect.
// It reports whether the symbol defines one with a name that is long enough to be wanted.
func readCsect(entries []byte, word int) (s csect, found bool) {
	const (
		external, hidden, weak = 2, 107, 111 // classes of symbol
		definition, common     = 1, 3        // kinds of csect
	)
	if len(entries) == xcoffSymbolSize {
		return s, false
	}
	if class := entries[16]; class != external && class != hidden && class != weak {
		return s, false
	}
	last := entries[len(entries)-xcoffSymbolSize:]
	if kind := last[10] & 7; kind != definition && kind != common {
		return s, false
	}
	s.section = int(wire.Big.U16(entries[12:]))
	s.size = uint64(wire.Big.U32(last))
	if word == 8 {
		s.address = wire.Big.U64(entries)
		s.nameAt = uint64(wire.Big.U32(entries[8:]))
		s.size |= uint64(wire.Big.U32(last[12:])) << 32
		return s, true
	}
	s.nameAt = uint64(wire.Big.U32(entries[4:]))
	s.address = uint64(wire.Big.U32(entries[8:]))
	// A name of up to eight bytes is in the entry itself, in place of a zero and the offset.
	return s, wire.Big.U32(entries) == 0
}
