package object

import (
	"bytes"
	"debug/pe"

	"github.com/profcov/profcov/internal/wire"
)

// Code is a section of machine code in a COFF object, with the first place where it updates a counter.
// Finding it in an image shows where the linker put that counter.
type Code struct {
	// Section indexes the object's sections of counters, and Offset is within that.
	Section int
	Offset  uint64

	bytes []byte
	// patched has the offsets of the four-byte fields that the linker fills in, and at is the one for the counter.
	patched []uint64
	at      uint64
}

const (
	relocationSize = 10
	// The relocations by which code for x86-64 and for i386 refers to data.
	amd64Relative = 4
	i386Absolute  = 6
)

// CountingCode lists the code of an x86 COFF object that updates counters.
func (f *File) CountingCode() (all []Code) {
	wanted, isX86 := map[string]uint16{"x86_64": amd64Relative, "i386": i386Absolute}[f.Arch]
	if f.Format != COFF || !isX86 {
		return nil
	}
	o, counters := f.coff, map[uint64]int{}
	for i := range o.sections {
		if s := &o.sections[i]; string(s.name) == sectionNames[Counters].coff && !s.isSentinel() {
			counters[uint64(i+1)] = len(counters)
		}
	}
	budget := uint64(len(o.data) / relocationSize)
	copied := 0
	for i := range o.sections {
		s := &o.sections[i]
		table, _ := wire.Slice(o.data, s.relocationsAt, s.relocations*relocationSize)
		if s.flags&pe.IMAGE_SCN_CNT_CODE == 0 || s.relocations > budget {
			continue
		}
		budget -= s.relocations
		code := Code{Section: -1, bytes: o.bytesOf(s)}
		for ; len(table) > 0; table = table[relocationSize:] {
			at := uint64(wire.Little.U32(table))
			field, fits := wire.Slice(code.bytes, at, 4)
			if !fits {
				continue
			}
			code.patched = append(code.patched, at)
			value, number := o.symbol(uint64(wire.Little.U32(table[4:])))
			if section, isCounter := counters[number]; isCounter && code.Section < 0 && wire.Little.U16(table[8:]) == wanted {
				code.Section, code.at, code.Offset = section, at, value+uint64(int32(wire.Little.U32(field)))
			}
		}
		// Sections of a sound file do not overlap.
		if copied += len(code.bytes); code.Section >= 0 && copied <= len(o.data) {
			code.bytes = bytes.Clone(code.bytes)
			all = append(all, code)
		}
	}
	return all
}

func (o *coffFile) symbol(index uint64) (value, section uint64) {
	entry, found := wire.Slice(o.data, o.symbolsAt+index*o.symbolSize, o.symbolSize)
	switch {
	case !found:
		return 0, 0
	case o.symbolSize == 18:
		return uint64(wire.Little.U32(entry[8:])), uint64(wire.Little.U16(entry[12:]))
	}
	return uint64(wire.Little.U32(entry[8:])), uint64(wire.Little.U32(entry[12:]))
}

// CodeIndex finds the code of a PE image by the counter that it refers to.
type CodeIndex map[uint32][]codePlace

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
	o, counters := f.coff, f.Sections[Counters][0]
	for i := range o.sections {
		s := &o.sections[i]
		if string(s.name) != ".text" {
			continue
		}
		text := o.bytesOf(s)
		for at := uint64(0); at+4 <= uint64(len(text)); at++ {
			target := wire.Little.U32(text[at:])
			if f.PointerSize == 8 {
				target += uint32(o.imageBase + s.address + at + 4)
			}
			if offset := target - uint32(counters.Address); uint64(offset) < counters.Size {
				index[offset] = append(index[offset], codePlace{text, at})
			}
		}
		break
	}
	return index
}

// Has reports whether the image has the code, with its counter at the given offset of the image's counters.
func (x CodeIndex) Has(code *Code, offset uint64) bool {
	for _, place := range x[uint32(offset)] {
		linked, fits := wire.Slice(place.text, place.at-code.at, uint64(len(code.bytes)))
		if !fits {
			continue
		}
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
