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

// isMachOMagic accepts the magic of 64-bit files and that of 32-bit files, which is one less.
func isMachOMagic(magic uint32) bool { return magic == macho.Magic32 || magic == macho.Magic64 }

func isMachO(head []byte) bool {
	return len(head) >= 4 && (isMachOMagic(wire.Little.U32(head)) || isMachOMagic(wire.Big.U32(head)))
}

func isUniversal(head []byte) bool {
	if len(head) < 8 {
		return false
	}
	magic := wire.Big.U32(head)
	count := wire.Big.U32(head[4:])
	return (magic == macho.MagicFat || magic == magicFat64) && count >= 1 && count <= maxSlices
}

// listUniversal lists the slices of a universal binary, each named after its architecture.
func listUniversal(data []byte) (members []member, err error) {
	c := wire.New(data, wire.Big, diag.ObjectMalformed)
	word := 4
	if c.U32() == magicFat64 {
		word = 8
	}
	for range c.U32() {
		arch := readMachOArch(c)
		offset := c.Word(word)
		size := c.Word(word)
		slice := sectionBytes(c, data, []byte(arch), offset, size)
		c.Word(word) // alignment
		if !c.OK() {
			break
		}
		members = append(members, member{name: arch, data: slice})
	}
	return members, c.Err()
}

// machOModel is a processor that has a name of its own within its kind.
type machOModel struct {
	cpu     macho.Cpu
	subtype uint8
}

const cpuArm64With32BitPointers = 0x0200000c

var (
	machOModels = map[machOModel]string{
		{cpu: macho.CpuAmd64, subtype: 8}: "x86_64h",
		{cpu: macho.CpuArm64, subtype: 2}: "arm64e",
		{cpu: macho.CpuArm, subtype: 9}:   "armv7",
		{cpu: macho.CpuArm, subtype: 11}:  "armv7s",
		{cpu: macho.CpuArm, subtype: 12}:  "armv7k",
	}
	machOKinds = map[macho.Cpu]string{
		macho.Cpu386:              "i386",
		macho.CpuAmd64:            "x86_64",
		macho.CpuArm:              "arm",
		macho.CpuArm64:            "arm64",
		cpuArm64With32BitPointers: "arm64_32",
		macho.CpuPpc:              "ppc",
		macho.CpuPpc64:            "ppc64",
	}
)

// readMachOArch reads the type and subtype of a processor, and names it as Apple's tools do.
func readMachOArch(c *wire.Cursor) string {
	cpu := macho.Cpu(c.U32())
	subtype := uint8(c.U32()) // The higher bits are capabilities.
	if name, known := machOModels[machOModel{cpu: cpu, subtype: subtype}]; known {
		return name
	}
	if name, known := machOKinds[cpu]; known {
		return name
	}
	return fmt.Sprintf("cpu %#x", uint32(cpu))
}

func parseMachO(data []byte) (*File, error) {
	f := &File{Target: Target{Format: MachO, PointerSize: 4, Order: wire.Little}}
	if isMachOMagic(wire.Big.U32(data)) {
		f.Order = wire.Big
	}
	c := wire.New(data, f.Order, diag.ObjectMalformed)
	if c.U32() == macho.Magic64 {
		f.PointerSize = 8
	}
	f.Arch = readMachOArch(c)
	kind := macho.Type(c.U32())
	commands := c.U32()
	f.Linked = kind != macho.TypeObj
	f.DebugOnly = kind == typeDSYM
	c.Bytes("the Mach-O header", uint64(4+f.PointerSize))
	for range c.Fit("load commands", uint64(commands), 8) {
		command := macho.LoadCmd(c.U32())
		body := c.Sub("a load command", uint64(c.U32()-8))
		switch command {
		case loadUUID:
			f.BuildID = string(body.Bytes("a UUID", 16))
		case macho.LoadCmdSegment, macho.LoadCmdSegment64:
			f.addMachOSegment(body, data)
		case macho.LoadCmdSymtab:
			f.machOTables = append(f.machOTables, readMachOSymbolTable(body))
		}
		c.Adopt(body)
	}
	return f, c.Err()
}

// addMachOSegment takes, from a bundle of debug information, only the place of the counters.
func (f *File) addMachOSegment(c *wire.Cursor, data []byte) {
	word := f.PointerSize
	c.Bytes("a segment", uint64(24+4*word))
	count := c.U32()
	c.U32() // flags
	for range c.Fit("sections", uint64(count), 56+3*word) {
		// A name of 16 bytes has no NUL.
		name := wire.CString(c.Bytes("a section name", 16), 0)
		c.Bytes("a segment name", 16)
		address := c.Word(word)
		size := c.Word(word)
		offset := c.U32()
		c.Bytes("a section header", 12)
		flags := c.U32()
		c.Bytes("a section header", uint64(4+word))

		content, wanted := contentNamed(name)
		if !wanted || f.DebugOnly && content != Counters {
			continue
		}
		var stored []byte
		if uint8(flags) != zeroFillType && !f.DebugOnly {
			stored = sectionBytes(c, data, name, uint64(offset), size)
		}
		f.add(content, name, stored, address, size)
	}
}
