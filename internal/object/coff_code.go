package object

import (
	"bytes"
	"debug/pe"

	"github.com/profcov/profcov/internal/wire"
)

// Code is a section of machine code in a COFF object, with the first place where it updates a counter.
// Finding it in an image shows where the linker put that counter. It owns its bytes, and so outlives its File.
type Code struct {
	// Section indexes the object's sections of counters, and Offset is within that.
	Section int
	Offset  uint64

	bytes []byte
	// patched has the offsets of the four-byte fields that the linker fills in.
	patched []uint64
	// counterField is the one of them that refers to the counter.
	counterField uint64
}

const (
	// A relocation is: u32 offset in the section | u32 symbol | u16 kind
	relocationSize = 10
	// The relocations by which code for x86-64 and for i386 refers to data.
	amd64Relative = 4
	i386Absolute  = 6
)

// CountingCode lists the code of an x86 COFF object that updates counters. Any other file has none.
func (f *File) CountingCode() (all []Code) {
	kind, isX86 := dataRelocations[f.Arch]
	if f.Format != COFF || !isX86 {
		return nil
	}
	o := f.coff
	counters := o.counterSections()
	// The sections of a sound file do not overlap, so its size bounds the work.
	spareRelocations := uint64(len(o.data) / relocationSize)
	spareBytes := len(o.data)
	for i := range o.sections {
		s := &o.sections[i]
		if s.flags&pe.IMAGE_SCN_CNT_CODE == 0 || s.relocations > spareRelocations {
			continue
		}
		spareRelocations -= s.relocations
		code, counts := o.readCode(s, counters, kind)
		spareBytes -= len(code.bytes)
		if counts && spareBytes >= 0 {
			code.bytes = bytes.Clone(code.bytes)
			all = append(all, code)
		}
	}
	return all
}

var dataRelocations = map[string]uint16{"x86_64": amd64Relative, "i386": i386Absolute}

// counterSections maps the number of each section of counters, from 1, to its index in Sections[Counters].
func (o *coffFile) counterSections() map[uint64]int {
	indexes := map[uint64]int{}
	for i := range o.sections {
		s := &o.sections[i]
		if string(s.name) == sectionNames[Counters].coff && !s.isSentinel() {
			indexes[uint64(i+1)] = len(indexes)
		}
	}
	return indexes
}

// readCode goes through the relocations of a section, and reports whether one of the wanted kind refers to a counter.
func (o *coffFile) readCode(s *coffSection, counters map[uint64]int, wanted uint16) (code Code, counts bool) {
	code.bytes = o.bytesOf(s)
	table, _ := wire.Slice(o.data, s.relocationsAt, s.relocations*relocationSize)
	for ; len(table) > 0; table = table[relocationSize:] {
		at := uint64(wire.Little.U32(table))
		field, fits := wire.Slice(code.bytes, at, 4)
		if !fits {
			continue
		}
		code.patched = append(code.patched, at)
		if counts || wire.Little.U16(table[8:]) != wanted {
			continue
		}
		value, number := o.symbol(uint64(wire.Little.U32(table[4:])))
		if section, isCounter := counters[number]; isCounter {
			addend := int32(wire.Little.U32(field))
			code.Section = section
			code.Offset = value + uint64(addend)
			code.counterField = at
			counts = true
		}
	}
	return code, counts
}

// symbol returns the offset of a symbol and the number of its section, or zeros if there is no such symbol.
func (o *coffFile) symbol(index uint64) (value, section uint64) {
	entry, found := wire.Slice(o.data, o.symbolsAt+index*o.symbolSize, o.symbolSize)
	if !found {
		return 0, 0
	}
	value = uint64(wire.Little.U32(entry[8:]))
	if o.symbolSize == bigCOFFSymbolSize {
		return value, uint64(wire.Little.U32(entry[12:]))
	}
	return value, uint64(wire.Little.U16(entry[12:]))
}

// CodeIndex finds the code of a PE image by the offset of the counter that it refers to.
// It borrows the image's bytes, and does not change once it is made.
type CodeIndex map[uint32][]codePlace

// codePlace is a four-byte field in the code of an image.
type codePlace struct {
	text []byte
	at   uint64
}

// IndexCode reads every four bytes of code as a possible reference. The index borrows the file's bytes.
func (f *File) IndexCode() CodeIndex {
	index := CodeIndex{}
	if f.Format != PE || !f.Has(Counters) {
		return index
	}
	o := f.coff
	counters := f.Sections[Counters][0]
	for i := range o.sections {
		s := &o.sections[i]
		if string(s.name) != ".text" {
			continue
		}
		text := o.bytesOf(s)
		for at := uint64(0); at+4 <= uint64(len(text)); at++ {
			target := wire.Little.U32(text[at:])
			if f.PointerSize == 8 {
				// On x86-64, a reference counts from the end of its field.
				target += uint32(o.imageBase + s.address + at + 4)
			}
			if offset := target - uint32(counters.Address); uint64(offset) < counters.Size {
				index[offset] = append(index[offset], codePlace{text: text, at: at})
			}
		}
		break
	}
	return index
}

// Has reports whether the image has the code, with its counter at the given offset of the image's counters.
func (x CodeIndex) Has(code *Code, offset uint64) bool {
	for _, place := range x[uint32(offset)] {
		linked, fits := wire.Slice(place.text, place.at-code.counterField, uint64(len(code.bytes)))
		if !fits {
			continue
		}
		// Only the fields that the linker fills in may differ.
		expected := bytes.Clone(code.bytes)
		for _, at := range code.patched {
			copy(expected[at:at+4], linked[at:])
		}
		if bytes.Equal(expected, linked) {
			return true
		}
	}
	return false
}
