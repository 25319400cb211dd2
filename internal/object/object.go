// Package object finds the instrumentation sections of executables, libraries and object files.
package object

import (
	"github.com/profcov/profcov/internal/diag"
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
}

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
	// Data is borrowed from the input. It is nil if the file only reserves Size bytes.
	Data          []byte
	Address, Size uint64
}

// Target is what a file is, apart from its sections.
type Target struct {
	Format string
	// Member names the part of an archive or universal binary.
	Member      string
	Arch        string
	Order       wire.Order
	PointerSize int
	// Linked is set for executables and shared libraries.
	Linked  bool
	BuildID string // raw bytes
}

// File is one executable, library or object.
type File struct {
	Target
	// Sections lists each content in file order. An object can have many sections of one name.
	Sections [contentCount][]Section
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

// NameSections returns the sections that hold function names.
func (f *File) NameSections() []Section {
	return append(f.Sections[Names][:len(f.Sections[Names]):len(f.Sections[Names])], f.Sections[CorrelationNames]...)
}

func (f *File) add(content Content, name, data []byte, address, size uint64) {
	f.Sections[content] = append(f.Sections[content], Section{string(name), data, address, size})
}

// Sniff reports whether a file starts like something that Parse reads.
func Sniff(head []byte) bool { return isELF(head) }

// Parse reads the section table of a file.
func Parse(data []byte) ([]*File, diag.List) {
	file, err := parseELF(data)
	if err != nil {
		return nil, diag.List{diag.From(err, diag.ObjectMalformed).WithFix("build or copy the file again")}
	}
	return []*File{file}, nil
}

func sectionBytes(c *wire.Cursor, data, name []byte, offset, size uint64) []byte {
	section, fits := wire.Slice(data, offset, size)
	if !fits {
		c.Failf(c.Offset(), "section %s should take %d bytes at offset %d, but the file ends at %d", name, size, offset, len(data))
	}
	return section
}
