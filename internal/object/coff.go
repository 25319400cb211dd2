package object

import (
	"bytes"
	"debug/pe"
	"encoding/base64"
	"fmt"
	"strconv"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/wire"
)

// A PE image is a COFF file behind a DOS stub, with an optional header before its sections.
// A "bigobj" file has a longer header and 32-bit section numbers.
const (
	coffHeaderSize    = 20
	coffSectionSize   = 40
	coffSymbolSize    = 18
	bigCOFFSymbolSize = 20
	peOffsetAt        = 0x3c // where the DOS stub has the offset of the PE header
	bigCOFFClass      = "\xc7\xa1\xba\xd1\xee\xba\xa9\x4b\xaf\x20\xfa\xf6\x6a\xa4\xdc\xb8"
)

// coffTarget returns an empty arch for a machine that it does not know.
func coffTarget(machine uint16) (arch string, pointerSize int) {
	const arm64EC, arm64X = 0xa641, 0xa64e
	switch machine {
	case pe.IMAGE_FILE_MACHINE_I386:
		return "i386", 4
	case pe.IMAGE_FILE_MACHINE_AMD64:
		return "x86_64", 8
	case pe.IMAGE_FILE_MACHINE_ARM, pe.IMAGE_FILE_MACHINE_ARMNT:
		return "arm", 4
	case pe.IMAGE_FILE_MACHINE_ARM64, arm64EC, arm64X:
		return "aarch64", 8
	}
	return "", 8
}

func isPE(head []byte) bool {
	if len(head) < peOffsetAt+4 || !bytes.HasPrefix(head, []byte("MZ")) {
		return false
	}
	signature, _ := wire.Slice(head, uint64(wire.Little.U32(head[peOffsetAt:])), 4)
	return string(signature) == "PE\x00\x00"
}

// isCOFF has no magic to go by: it wants a known machine, no optional header, and the name of a section.
func isCOFF(head []byte) bool {
	if len(head) <= coffHeaderSize {
		return false
	}
	arch, _ := coffTarget(wire.Little.U16(head))
	optionalHeaderSize := wire.Little.U16(head[16:])
	initial := head[coffHeaderSize]
	return arch != "" && optionalHeaderSize == 0 && (initial == '.' || initial == '/')
}

func isBigCOFF(head []byte) bool {
	return bytes.HasPrefix(head, []byte("\x00\x00\xff\xff")) && len(head) >= 28 && string(head[12:28]) == bigCOFFClass
}

// coffFile keeps the tables of a COFF object or PE image, which the search for its code needs after parsing.
type coffFile struct {
	data                  []byte
	sections              []coffSection
	symbolsAt, symbolSize uint64
	// strings starts at the string table, which holds the long names.
	strings []byte
	// These come from the optional header of an image. debugAt is an address, counted from imageBase.
	imageBase, imageSize uint64
	debugAt, debugSize   uint64
}

// coffSection is an entry of the section table.
type coffSection struct {
	// For ".lprfc$M", name is ".lprfc" and group is "M". The linker sorts the sections of one name by group.
	name, group []byte
	// address and size describe the section in memory, and offset and stored the part of it that is in the file.
	address, size              uint64
	offset, stored             uint64
	relocationsAt, relocations uint64
	flags                      uint32
}

// bytesOf returns nil for a section that does not lie within the file.
func (o *coffFile) bytesOf(s *coffSection) []byte {
	data, _ := wire.Slice(o.data, s.offset, s.stored)
	return data
}

// isSentinel reports a section by which the runtime finds the start or the end of the others of its name.
func (s *coffSection) isSentinel() bool { return string(s.group) == "A" || string(s.group) == "Z" }

func parseCOFF(data []byte) (*File, error) {
	c := wire.New(data, wire.Little, diag.ObjectMalformed)
	o := &coffFile{data: data}
	f := &File{Target: Target{Format: COFF}, coff: o}
	if isPE(data) {
		f.Format = PE
		f.Linked = true
		c.Seek("the PE header", uint64(wire.Little.U32(data[peOffsetAt:]))+4)
	}
	count := o.readHeader(c, f)
	o.sections = make([]coffSection, c.Fit("sections", count, coffSectionSize))
	for i := range o.sections {
		s := &o.sections[i]
		o.readSection(c, s, f.Linked)
		if f.Linked && s.address > o.imageSize {
			f.Unloadable = true
		}
		if content, wanted := contentNamed(s.name); wanted && !s.isSentinel() {
			stored := sectionBytes(c, data, s.name, s.offset, s.stored)
			f.add(content, s.name, stored, o.imageBase+s.address, s.size)
		}
	}
	f.BuildID = o.buildID()
	return f, c.Err()
}

// readHeader reads either form of the header, and leaves the cursor at the section table.
func (o *coffFile) readHeader(c *wire.Cursor, f *File) (sections uint64) {
	var symbols uint64
	if isBigCOFF(o.data) {
		o.symbolSize = bigCOFFSymbolSize
		c.Bytes("the COFF header", 6)
		f.Arch, f.PointerSize = coffTarget(c.U16())
		c.Bytes("the COFF header", 36)
		sections = uint64(c.U32())
		o.symbolsAt = uint64(c.U32())
		symbols = uint64(c.U32())
	} else {
		o.symbolSize = coffSymbolSize
		f.Arch, f.PointerSize = coffTarget(c.U16())
		sections = uint64(c.U16())
		c.U32() // time stamp
		o.symbolsAt = uint64(c.U32())
		symbols = uint64(c.U32())
		optionalSize := c.U16()
		c.U16() // flags
		optional := c.Sub("the optional header", uint64(optionalSize))
		if f.Linked {
			o.readOptionalHeader(optional, f)
		}
	}
	if o.symbolsAt != 0 {
		stringsAt := o.symbolsAt + symbols*o.symbolSize
		o.strings = o.data[min(stringsAt, uint64(len(o.data))):]
	}
	return sections
}

// readOptionalHeader takes nothing that coverage depends on, so its errors do not count.
func (o *coffFile) readOptionalHeader(c *wire.Cursor, f *File) {
	const gnuLinker = 2
	c.U16() // magic
	major, minor := c.U8(), c.U8()
	if major == gnuLinker {
		f.GNULinker = fmt.Sprintf("%d.%d", major, minor)
	}
	c.Seek("the image base", uint64(32-f.PointerSize))
	o.imageBase = c.Word(f.PointerSize)
	c.Seek("the image size", 56)
	o.imageSize = uint64(c.U32())
	c.Seek("the debug directory", uint64(80+4*f.PointerSize+8*pe.IMAGE_DIRECTORY_ENTRY_DEBUG))
	o.debugAt = uint64(c.U32())
	o.debugSize = uint64(c.U32())
}

func (o *coffFile) readSection(c *wire.Cursor, s *coffSection, linked bool) {
	field := wire.CString(c.Bytes("a section name", 8), 0)
	s.name, s.group, _ = bytes.Cut(o.sectionName(field), []byte("$"))
	s.size = uint64(c.U32())
	s.address = uint64(c.U32())
	s.stored = uint64(c.U32())
	s.offset = uint64(c.U32())
	s.relocationsAt = uint64(c.U32())
	c.U32() // offset of line numbers
	s.relocations = uint64(c.U16())
	c.U16() // number of line numbers
	s.flags = c.U32()

	// An object states only the stored size, and an image pads that beyond the true one.
	if !linked {
		s.size = s.stored
	}
	s.stored = min(s.stored, s.size)
	if s.offset == 0 {
		s.stored = 0
	}
}

// sectionName follows "/" and a decimal offset, or "//" and one in base 64, into the string table.
func (o *coffFile) sectionName(field []byte) []byte {
	var offset uint64
	if digits, isWide := bytes.CutPrefix(field, []byte("//")); isWide {
		number, _ := base64.StdEncoding.DecodeString("AA" + string(digits))
		for _, b := range number {
			offset = offset<<8 | uint64(b)
		}
	} else if digits, isLong := bytes.CutPrefix(field, []byte("/")); isLong {
		offset, _ = strconv.ParseUint(string(digits), 10, 32)
	} else {
		return field
	}
	return shortName(o.strings, offset)
}

// buildID returns the GUID of the CodeView record, which is what the runtime writes into profiles.
func (o *coffFile) buildID() string {
	const entrySize, codeView = 28, 2
	for i := range o.sections {
		s := &o.sections[i]
		entries, holdsDirectory := wire.Slice(o.bytesOf(s), o.debugAt-s.address, o.debugSize)
		if !holdsDirectory {
			continue
		}
		for ; len(entries) >= entrySize; entries = entries[entrySize:] {
			kind := wire.Little.U32(entries[12:])
			recordAt := wire.Little.U32(entries[24:])
			record, _ := wire.Slice(o.data, uint64(recordAt), 20)
			if guid, isPDB := bytes.CutPrefix(record, []byte("RSDS")); isPDB && kind == codeView {
				return string(guid)
			}
		}
	}
	return ""
}
