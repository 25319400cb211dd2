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
	coffHeaderSize  = 20
	coffSectionSize = 40
	peOffsetAt      = 0x3c
	bigCOFFClass    = "\xc7\xa1\xba\xd1\xee\xba\xa9\x4b\xaf\x20\xfa\xf6\x6a\xa4\xdc\xb8"
)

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
	return arch != "" && wire.Little.U16(head[16:]) == 0 && (head[coffHeaderSize] == '.' || head[coffHeaderSize] == '/')
}

func isBigCOFF(head []byte) bool {
	return bytes.HasPrefix(head, []byte("\x00\x00\xff\xff")) && len(head) >= 28 && string(head[12:28]) == bigCOFFClass
}

type coffFile struct {
	data                  []byte
	sections              []coffSection
	symbolsAt, symbolSize uint64
	strings               []byte
	imageBase, imageSize  uint64
	debugAt, debugSize    uint64
}

type coffSection struct {
	// name is without the "$" and what follows, which is the group.
	name, group                []byte
	address, size              uint64
	offset, stored             uint64
	relocationsAt, relocations uint64
	flags                      uint32
}

func (o *coffFile) bytesOf(s *coffSection) []byte {
	data, _ := wire.Slice(o.data, s.offset, s.stored)
	return data
}

// isSentinel reports a section by which the runtime finds the start or the end of the others of its name.
func (s *coffSection) isSentinel() bool { return string(s.group) == "A" || string(s.group) == "Z" }

func parseCOFF(data []byte) (*File, error) {
	c := wire.New(data, wire.Little, diag.ObjectMalformed)
	o := &coffFile{data: data, symbolSize: 18}
	f := &File{Target: Target{Format: COFF}, coff: o}
	if isPE(data) {
		f.Format, f.Linked = PE, true
		c.Seek("the PE header", uint64(wire.Little.U32(data[peOffsetAt:]))+4)
	}
	count := o.readHeader(c, f)
	o.sections = make([]coffSection, c.Fit("sections", count, coffSectionSize))
	for i := range o.sections {
		s := &o.sections[i]
		o.readSection(c, s, f.Linked)
		f.Unloadable = f.Unloadable || f.Linked && s.address > o.imageSize
		if content, wanted := contentNamed(s.name); wanted && !s.isSentinel() {
			f.add(content, s.name, sectionBytes(c, data, s.name, s.offset, s.stored), o.imageBase+s.address, s.size)
		}
	}
	f.BuildID = o.buildID()
	return f, c.Err()
}

func (o *coffFile) readHeader(c *wire.Cursor, f *File) (sections uint64) {
	var symbols uint64
	if isBigCOFF(o.data) {
		c.Bytes("the COFF header", 6)
		f.Arch, f.PointerSize = coffTarget(c.U16())
		c.Bytes("the COFF header", 36)
		sections, o.symbolsAt, symbols, o.symbolSize = uint64(c.U32()), uint64(c.U32()), uint64(c.U32()), 20
	} else {
		f.Arch, f.PointerSize = coffTarget(c.U16())
		sections = uint64(c.U16())
		c.U32()
		o.symbolsAt, symbols = uint64(c.U32()), uint64(c.U32())
		size := c.U16()
		c.U16()
		if optional := c.Sub("the optional header", uint64(size)); f.Linked {
			o.readOptionalHeader(optional, f)
		}
	}
	if o.symbolsAt != 0 {
		o.strings = o.data[min(o.symbolsAt+symbols*o.symbolSize, uint64(len(o.data))):]
	}
	return sections
}

// readOptionalHeader takes nothing that coverage depends on, so its errors do not count.
func (o *coffFile) readOptionalHeader(c *wire.Cursor, f *File) {
	const gnuLinker = 2
	c.U16()
	if major, minor := c.U8(), c.U8(); major == gnuLinker {
		f.GNULinker = fmt.Sprintf("%d.%d", major, minor)
	}
	c.Seek("the image base", uint64(32-f.PointerSize))
	o.imageBase = c.Word(f.PointerSize)
	c.Seek("the image size", 56)
	o.imageSize = uint64(c.U32())
	c.Seek("the debug directory", uint64(80+4*f.PointerSize+8*pe.IMAGE_DIRECTORY_ENTRY_DEBUG))
	o.debugAt, o.debugSize = uint64(c.U32()), uint64(c.U32())
}

func (o *coffFile) readSection(c *wire.Cursor, s *coffSection, linked bool) {
	s.name, s.group, _ = bytes.Cut(o.sectionName(wire.CString(c.Bytes("a section name", 8), 0)), []byte("$"))
	s.size, s.address, s.stored, s.offset = uint64(c.U32()), uint64(c.U32()), uint64(c.U32()), uint64(c.U32())
	s.relocationsAt = uint64(c.U32())
	c.U32()
	s.relocations = uint64(c.U16())
	c.U16()
	if s.flags = c.U32(); !linked {
		s.size = s.stored
	}
	if s.stored = min(s.stored, s.size); s.offset == 0 {
		s.stored = 0
	}
}

// sectionName follows "/" and a decimal offset, or "//" and one in base 64, into the string table.
func (o *coffFile) sectionName(field []byte) []byte {
	const longest = 64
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
	return wire.CString(o.strings[:min(offset+longest, uint64(len(o.strings)))], offset)
}

// buildID returns the GUID of the CodeView record, which is what the runtime writes into profiles.
func (o *coffFile) buildID() string {
	const entrySize, codeView = 28, 2
	for i := range o.sections {
		entries, found := wire.Slice(o.bytesOf(&o.sections[i]), o.debugAt-o.sections[i].address, o.debugSize)
		for ; found && len(entries) >= entrySize; entries = entries[entrySize:] {
			record, _ := wire.Slice(o.data, uint64(wire.Little.U32(entries[24:])), 20)
			if guid, isPDB := bytes.CutPrefix(record, []byte("RSDS")); isPDB && wire.Little.U32(entries[12:]) == codeView {
				return string(guid)
			}
		}
	}
	return ""
}
