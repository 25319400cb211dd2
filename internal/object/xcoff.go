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

func isXCOFF(head []byte) bool {
	if len(head) < 24 {
		return false
	}
	headerSize, isKnown := map[uint16]uint64{xcoffMagic32: 20, xcoffMagic64: 24}[wire.Big.U16(head)]
	firstName, _ := wire.Slice(head, headerSize+uint64(wire.Big.U16(head[16:])), 1)
	return isKnown && string(firstName) == "."
}

func parseXCOFF(data []byte) (*File, error) {
	c := wire.New(data, wire.Big, diag.ObjectMalformed)
	f := &File{Target: Target{Format: XCOFF, Arch: "ppc", Order: wire.Big, PointerSize: 4}}
	if c.U16() == xcoffMagic64 {
		f.Arch, f.PointerSize = "ppc64", 8
	}
	count := c.U16()
	c.U32()
	symbolsAt := c.Word(f.PointerSize)
	var symbols uint32
	if f.PointerSize == 4 {
		symbols = c.U32()
	}
	optionalSize := c.U16()
	if f.Linked = c.U16()&(xcoffExecutable|xcoffShared) != 0; f.PointerSize == 8 {
		symbols = c.U32()
	}
	c.Bytes("the auxiliary header", uint64(optionalSize))
	sections := make([]Section, c.Fit("sections", uint64(count), 8+8*f.PointerSize))
	for i := range sections {
		sections[i] = readXCOFFSection(c, data, f.PointerSize)
	}
	if symbols == 0 {
		f.Unnamed = sections[:min(len(sections), 2)]
		return f, c.Err()
	}
	c.Seek("the symbol table", symbolsAt)
	table := c.Bytes("the symbol table", uint64(symbols)*xcoffSymbolSize)
	for names := c.Rest(); len(table) > 0 && c.OK(); {
		entry, fits := wire.Slice(table, 0, (1+uint64(table[17]))*xcoffSymbolSize)
		if !fits {
			c.Failf(c.Offset(), "the last symbol is cut short")
			break
		}
		f.addCsect(c, entry, names, sections)
		table = table[len(entry):]
	}
	return f, c.Err()
}

func readXCOFFSection(c *wire.Cursor, data []byte, word int) Section {
	name := wire.CString(c.Bytes("a section name", 8), 0)
	c.Word(word)
	s := Section{Name: string(name), Address: c.Word(word), Size: c.Word(word)}
	offset := c.Word(word)
	c.Bytes("a section header", uint64(3*word))
	if flags := c.U32(); flags&xcoffTextOrData != 0 {
		s.Data = sectionBytes(c, data, name, offset, s.Size)
	}
	c.Bytes("a section header", uint64(word-4))
	return s
}

// addCsect takes a symbol with its auxiliary entries, the last of which describes the csect.
func (f *File) addCsect(c *wire.Cursor, entry, names []byte, sections []Section) {
	const external, hidden, weak, definition, common, longest = 2, 107, 111, 1, 3, 64
	csect, class, number := entry[len(entry)-xcoffSymbolSize:], entry[16], int(wire.Big.U16(entry[12:]))
	if kind := csect[10] & 7; len(entry) == xcoffSymbolSize || class != external && class != hidden && class != weak ||
		kind != definition && kind != common || number < 1 || number > len(sections) {
		return
	}
	address, nameAt, size := uint64(wire.Big.U32(entry[8:])), uint64(wire.Big.U32(entry[4:])), uint64(wire.Big.U32(csect))
	if f.PointerSize == 8 {
		address, nameAt, size = wire.Big.U64(entry), address, size|uint64(wire.Big.U32(csect[12:]))<<32
	} else if wire.Big.U32(entry) != 0 {
		return // The name is in the entry itself, and so too short to be wanted.
	}
	name, _, _ := bytes.Cut(wire.CString(names[:min(nameAt+longest, uint64(len(names)))], nameAt), []byte("."))
	switch content, wanted := contentNamed(name); {
	case !wanted:
	case sections[number-1].Data == nil:
		f.add(content, name, nil, address, size)
	default:
		f.add(content, name, sectionBytes(c, sections[number-1].Data, name, address-sections[number-1].Address, size), address, size)
	}
}
