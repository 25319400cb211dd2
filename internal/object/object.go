// Package object finds the instrumentation sections of executables, libraries and object files.
//
// Parse is the way in. It opens archives and other containers, and describes each ELF, Mach-O, PE, COFF, XCOFF or
// WebAssembly file by the same File. What the sections say is left to the packages below format.
//
// A new format is a file here with a test of its first bytes and a parser, and a case in fileParser.
// A new container is a case in containerLister.
package object

import (
	"slices"

	"github.com/profcov/profcov/internal/wire"
)

// Content is what a section holds.
type Content uint8

// The contents that matter to coverage.
const (
	Units     Content = iota // for each translation unit, its file names
	Functions                // for each function, its regions
	Names                    // the names of the functions
	Records                  // for each function, its hashes and where its counters are
	Counters                 // the counts, as they are when the program starts
	Bitmap                   // a bit for each MC/DC test vector
	// CorrelationRecords and CorrelationNames stay in the file, and are not loaded with the program.
	CorrelationRecords
	CorrelationNames
	// GcovTable has a pair of functions for each --coverage module on AIX, and GcovCounters their counters.
	GcovTable
	GcovCounters
	contentCount
)

// sectionNames has each content's usual name and its name in COFF.
var sectionNames = [contentCount]struct{ usual, coff string }{
	Units:              {"__llvm_covmap", ".lcovmap"},
	Functions:          {"__llvm_covfun", ".lcovfun"},
	Names:              {"__llvm_prf_names", ".lprfn"},
	Records:            {"__llvm_prf_data", ".lprfd"},
	Counters:           {"__llvm_prf_cnts", ".lprfc"},
	Bitmap:             {"__llvm_prf_bits", ".lprfb"},
	CorrelationRecords: {"__llvm_covdata", ".lcovd"},
	CorrelationNames:   {"__llvm_covnames", ".lcovn"},
	GcovTable:          {"__llvm_covinit", ".lcovinit"},
	GcovCounters:       {"__llvm_gcov_ctr_section", ".lgcovctr"},
}

// String returns the name of the content's section in ELF.
func (c Content) String() string { return sectionNames[c].usual }

// contentNamed recognises the name of a section in any format.
func contentNamed(name []byte) (Content, bool) {
	for content := range sectionNames {
		if names := &sectionNames[content]; string(name) == names.usual || string(name) == names.coff {
			return Content(content), true
		}
	}
	return 0, false
}

// Section is a named range of a file.
type Section struct {
	Name string
	// Data is borrowed from the input. It is shorter than Size if the file only reserves the rest.
	Data          []byte
	Address, Size uint64
}

// Format is a kind of container.
type Format string

// The formats.
const (
	ELF   Format = "ELF"
	MachO Format = "Mach-O"
	PE    Format = "PE"
	COFF  Format = "COFF"
	XCOFF Format = "XCOFF"
	Wasm  Format = "WebAssembly"
	// CovMapping is the form that LLVM keeps its test data in.
	CovMapping Format = "covmapping"
)

// Target is what a file is, apart from its sections. It borrows nothing, so a copy may outlive the file's bytes.
type Target struct {
	Format Format
	// Member names the part of an archive or universal binary.
	Member      string
	Arch        string
	Order       wire.Order
	PointerSize int
	// Linked is set for executables and shared libraries.
	Linked  bool
	BuildID string // raw bytes
	// DebugOnly is set for the debug information of a binary in a file of its own: a .dSYM, or objcopy's .debug.
	DebugOnly bool
	// GNULinker is the version of GNU ld, if that made this PE image.
	GNULinker string
	// Unloadable is set for a PE image with sections outside its own address range.
	Unloadable bool
	// MappingInData is set for a WebAssembly module that has its mapping in data segments.
	MappingInData bool
}

// File is one executable, library or object. It borrows the bytes that were given to Parse, and may be used
// only while those last. No method changes it.
type File struct {
	Target
	// Sections lists each content in file order. An object can have many sections of one name.
	Sections [contentCount][]Section
	// Unnamed is the data of a linked file that has lost the names of its sections.
	Unnamed []Section

	data []byte    // the whole file
	coff *coffFile // nil in other formats
	// elfTable and machOTables say where the names are.
	elfTable    elfTable
	machOTables []machOSymbolTable
}

// Has reports whether the file has any bytes of a content.
func (f *File) Has(content Content) bool { return f.Size(content) > 0 }

// Size is the total size of a content.
func (f *File) Size(content Content) uint64 {
	var size uint64
	for _, section := range f.Sections[content] {
		size += section.Size
	}
	return size
}

// Sizes has the total size of each content.
type Sizes [contentCount]uint64

// Sizes returns the size of each content.
func (f *File) Sizes() (sizes Sizes) {
	for content := range sizes {
		sizes[content] = f.Size(Content(content))
	}
	return sizes
}

// Start is the address where the runtime takes a linked file's counters or bitmap to begin.
func (f *File) Start(content Content) uint64 {
	switch {
	case len(f.Sections[content]) == 0:
		return 0
	case f.Format == PE:
		return f.Sections[content][0].Address + 1 // past the sentinel
	}
	return f.Sections[content][0].Address
}

// Instrumented reports whether the file has counters or a mapping.
func (f *File) Instrumented() bool {
	return f.Has(Units) || f.Has(Functions) || f.Has(Counters) || f.Has(GcovTable) || f.Has(GcovCounters)
}

// NameSections returns the sections that hold function names.
func (f *File) NameSections() []Section {
	return append(slices.Clip(f.Sections[Names]), f.Sections[CorrelationNames]...)
}

func (f *File) add(content Content, name, data []byte, address, size uint64) {
	section := Section{Name: string(name), Data: data, Address: address, Size: size}
	f.Sections[content] = append(f.Sections[content], section)
}

// shortName returns the name at an offset of a string table. It reads no further than any name that we look for,
// so a table without NULs costs little.
func shortName(table []byte, offset uint64) []byte {
	const longest = 64
	return wire.CString(table[:min(offset+longest, uint64(len(table)))], offset)
}

// sectionBytes returns a range of data, or fails the cursor if there is no such range.
func sectionBytes(c *wire.Cursor, data, name []byte, offset, size uint64) []byte {
	section, fits := wire.Slice(data, offset, size)
	if !fits {
		c.Failf(c.Offset(), "section %s should take %d bytes at offset %d, but the file ends at %d",
			name, size, offset, len(data))
	}
	return section
}

// storedSize adds up the data of all sections. It exceeds the size of the file only if they overlap.
func (f *File) storedSize() (size int) {
	for _, sections := range append(f.Sections[:], f.Unnamed) {
		for _, section := range sections {
			size += len(section.Data)
		}
	}
	return size
}
