package object

import (
	"debug/macho"
	"fmt"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/wire"
)

const (
	magicFat64 = macho.MagicFat + 1
	// maxSlices tells a universal binary from a Java class, which has the same magic and then a version of 45 or more.
	maxSlices = 32

	loadUUID     = 0x1b
	typeDSYM     = 0xa
	zeroFillType = 1
)

func isMachO(head []byte) bool {
	return len(head) >= 4 && (wire.Little.U32(head)|1 == macho.Magic64 || wire.Big.U32(head)|1 == macho.Magic64)
}

func isUniversal(head []byte) bool {
	return len(head) >= 8 && wire.Big.U32(head)|1 == magicFat64 && wire.Big.U32(head[4:])-1 < maxSlices
}

func listUniversal(data []byte) (members []member, err error) {
	c, word := wire.New(data, wire.Big, diag.ObjectMalformed), 4
	if c.U32() == magicFat64 {
		word = 8
	}
	for range c.U32() {
		arch := machOArch(macho.Cpu(c.U32()), c.U32())
		slice := sectionBytes(c, data, []byte(arch), c.Word(word), c.Word(word))
		if c.Word(word); !c.OK() {
			break
		}
		members = append(members, member{name: arch, data: slice})
	}
	return members, c.Err()
}

func machOArch(cpu macho.Cpu, subtype uint32) string {
	type model struct {
		cpu     macho.Cpu
		subtype uint8
	}
	const arm64With32BitPointers = 0x0200000c
	if name, known := map[model]string{{macho.CpuAmd64, 8}: "x86_64h", {macho.CpuArm64, 2}: "arm64e",
		{macho.CpuArm, 9}: "armv7", {macho.CpuArm, 11}: "armv7s", {macho.CpuArm, 12}: "armv7k"}[model{cpu, uint8(subtype)}]; known {
		return name
	}
	if name, known := map[macho.Cpu]string{macho.Cpu386: "i386", macho.CpuAmd64: "x86_64", macho.CpuArm: "arm", macho.CpuArm64: "arm64",
		arm64With32BitPointers: "arm64_32", macho.CpuPpc: "ppc", macho.CpuPpc64: "ppc64"}[cpu]; known {
		return name
	}
	return fmt.Sprintf("cpu %#x", uint32(cpu))
}

func parseMachO(data []byte) (*File, error) {
	f := &File{Target: Target{Format: MachO, PointerSize: 4, Order: wire.Big.U32(data)|1 == macho.Magic64}}
	c := wire.New(data, f.Order, diag.ObjectMalformed)
	if c.U32() == macho.Magic64 {
		f.PointerSize = 8
	}
	f.Arch = machOArch(macho.Cpu(c.U32()), c.U32())
	kind, commands := macho.Type(c.U32()), c.U32()
	f.Linked = kind != macho.TypeObj
	c.Bytes("the Mach-O header", uint64(4+f.PointerSize))
	for range c.Fit("load commands", uint64(commands), 8) {
		command := macho.LoadCmd(c.U32())
		body := c.Sub("a load command", uint64(c.U32()-8))
		switch {
		case command == loadUUID:
			f.BuildID = string(body.Bytes("a UUID", 16))
		case command == macho.LoadCmdSegment || command == macho.LoadCmdSegment64:
			f.addMachOSegment(body, data, kind == typeDSYM)
		}
		c.Adopt(body)
	}
	return f, c.Err()
}

// addMachOSegment takes, from a bundle of debug information, only the place of the counters.
func (f *File) addMachOSegment(c *wire.Cursor, data []byte, debugOnly bool) {
	word := f.PointerSize
	c.Bytes("a segment", uint64(24+4*word))
	count := c.U32()
	c.U32()
	for range c.Fit("sections", uint64(count), 56+3*word) {
		// A name of 16 bytes has no NUL.
		name := wire.CString(c.Bytes("a section name", 16), 0)
		c.Bytes("a segment name", 16)
		address, size, offset := c.Word(word), c.Word(word), c.U32()
		c.Bytes("a section header", 12)
		flags := c.U32()
		c.Bytes("a section header", uint64(4+word))
		switch content, wanted := contentNamed(name); {
		case !wanted || debugOnly && content != Counters:
		case uint8(flags) == zeroFillType || debugOnly:
			f.add(content, name, nil, address, size)
		default:
			f.add(content, name, sectionBytes(c, data, name, uint64(offset), size), address, size)
		}
	}
}
