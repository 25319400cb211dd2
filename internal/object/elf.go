package object

import (
	"bytes"
	"debug/elf"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/wire"
)

// debug/elf would copy every section that it is asked for, and allocate for
// each of the tens of thousands that a C++ object has.

func isELF(head []byte) bool { return bytes.HasPrefix(head, []byte(elf.ELFMAG)) }

// elfSection is an entry of the section table. Its name is an offset into the section of names.
type elfSection struct {
	name, link            uint32
	kind                  elf.SectionType
	flags                 elf.SectionFlag
	address, offset, size uint64
}

// elfTable is the bytes of the section table, and the index of the section that has their names.
type elfTable struct {
	data       []byte
	namesIndex uint64
}

func elfSectionSize(word int) int { return 16 + 6*word }

func readELFSection(c *wire.Cursor, word int) (s elfSection) {
	s.name = c.U32()
	s.kind = elf.SectionType(c.U32())
	s.flags = elf.SectionFlag(c.Word(word))
	s.address = c.Word(word)
	s.offset = c.Word(word)
	s.size = c.Word(word)
	s.link = c.U32()
	c.Bytes("a section header", uint64(4+2*word)) // info, alignment and size of an entry
	return s
}

func elfTarget(ident []byte) Target {
	target := Target{Format: ELF, PointerSize: 4, Order: elfOrder(ident)}
	if elf.Class(ident[elf.EI_CLASS]) == elf.ELFCLASS64 {
		target.PointerSize = 8
	}
	return target
}

func parseELF(data []byte) (*File, error) {
	c := wire.New(data, wire.Little, diag.ObjectMalformed)
	ident := c.Bytes("the ELF header", elf.EI_NIDENT)
	if ident == nil {
		return nil, c.Err()
	}
	f := &File{Target: elfTarget(ident)}
	c.Order = f.Order
	f.Linked = elf.Type(c.U16()) != elf.ET_REL
	f.Arch = elfArch(elf.Machine(c.U16()), f.PointerSize)
	c.Bytes("the ELF header", uint64(4+2*f.PointerSize)) // version, entry point and offset of the segments
	tableAt := c.Word(f.PointerSize)
	c.Bytes("the ELF header", 12) // flags, and the sizes of other things
	count := uint64(c.U16())
	namesIndex := uint64(c.U16())
	if tableAt != 0 {
		f.addELFSections(c, data, tableAt, count, namesIndex)
	}
	return f, c.Err()
}

// addELFSections reads the section table, given what the header says of it.
func (f *File) addELFSections(c *wire.Cursor, data []byte, tableAt, count, namesIndex uint64) {
	entrySize := elfSectionSize(f.PointerSize)
	section := func(index uint64) elfSection {
		c.Seek("the section table", tableAt+index*uint64(entrySize))
		return readELFSection(c, f.PointerSize)
	}
	// Numbers too large for the header are kept in the first section.
	first := section(0)
	if count == 0 {
		count = first.size
	}
	if namesIndex == uint64(elf.SHN_XINDEX) {
		namesIndex = uint64(first.link)
	}
	table := section(namesIndex)
	names := sectionBytes(c, data, []byte("names"), table.offset, table.size)
	c.Seek("the section table", tableAt)
	sections := c.Fit("sections", count, entrySize)
	f.elfTable = elfTable{data: c.Rest()[:sections*entrySize], namesIndex: namesIndex}
	for range sections {
		f.addELFSection(c, data, names, readELFSection(c, f.PointerSize))
	}
}

// addELFSection takes the build ID from a note, and keeps a section if it is one of LLVM's.
// Those are known by their names alone: a linker script may give them the type of a note.
func (f *File) addELFSection(c *wire.Cursor, data, names []byte, s elfSection) {
	if s.kind == elf.SHT_NOTE {
		if notes, fits := wire.Slice(data, s.offset, s.size); fits && f.BuildID == "" {
			f.BuildID = BuildIDInNotes(notes, f.Order)
		}
	}
	// A file of debug information keeps the headers of the code, but not its bytes.
	if s.kind == elf.SHT_NOBITS && s.flags&elf.SHF_EXECINSTR != 0 && string(shortName(names, uint64(s.name))) == ".text" {
		f.DebugOnly = true
	}
	if uint64(s.name) >= uint64(len(names)) || !bytes.HasPrefix(names[s.name:], []byte("__llvm_")) {
		return
	}
	const longest = 256
	name := wire.CString(names[s.name:min(len(names), int(s.name)+longest)], 0)
	content, wanted := contentNamed(name)
	if !wanted {
		return
	}
	switch {
	case s.kind == elf.SHT_NOBITS:
		f.add(content, name, nil, s.address, s.size)
	case s.flags&elf.SHF_COMPRESSED != 0:
		c.Failf(c.Offset(), "section %s is compressed; link without --compress-sections", name)
	default:
		f.add(content, name, sectionBytes(c, data, name, s.offset, s.size), s.address, s.size)
	}
}

func elfArch(machine elf.Machine, pointerSize int) string {
	switch {
	case machine == elf.EM_386:
		return "i386"
	case machine == elf.EM_S390 && pointerSize == 8:
		return "s390x"
	}
	return strings.ToLower(strings.TrimPrefix(machine.String(), "EM_"))
}
