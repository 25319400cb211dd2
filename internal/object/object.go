// Package object finds the instrumentation sections of executables, libraries and object files.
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
	Names
	Records
	Counters
	Bitmap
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

func (c Content) String() string { return sectionNames[c].usual }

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

// Target is what a file is, apart from its sections.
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
	// GNULinker is the version of GNU ld, if that made this PE image.
	GNULinker string
	// Unloadable is set for a PE image with sections outside its own address range.
	Unloadable bool
	// MappingInData is set for a WebAssembly module that has its mapping in data segments.
	MappingInData bool
}

// File is one executable, library or object.
type File struct {
	Target
	// Sections lists each content in file order. An object can have many sections of one name.
	Sections [contentCount][]Section
	// Unnamed is the data of a linked file that has lost the names of its sections.
	Unnamed []Section

	data []byte
	coff *coffFile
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
	return append(f.Sections[Names][:len(f.Sections[Names]):len(f.Sections[Names])], f.Sections[CorrelationNames]...)
}

func (f *File) add(content Content, name, data []byte, address, size uint64) {
	f.Sections[content] = append(f.Sections[content], Section{string(name), data, address, size})
}

func sectionBytes(c *wire.Cursor, data, name []byte, offset, size uint64) []byte {
	section, fits := wire.Slice(data, offset, size)
	if !fits {
		c.Failf(c.Offset(), "section %s should take %d bytes at offset %d, but the file ends at %d", name, size, offset, len(data))
	}
	return section
}

func (f *File) bytesOfSections() (size int) {
	for _, section := range slices.Concat(append(f.Sections[:], f.Unnamed)...) {
		size += len(section.Data)
	}
	return size
}
