// Package covmap reads coverage mappings, which say what source each counter stands for.
//
// The units section has an entry for each translation unit, aligned to 8:
//
//	u32 functions | u32 size of file names | u32 size of mappings | u32 version |
//	function headers | file names | mappings
//
// From version 3 on, a unit has only file names, and each function is in the functions section, aligned to 8:
//
//	u64 name hash | u32 size | u64 function hash | u64 hash of its unit's file names | mapping
//
// Versions are given as they are stored, which is one less than LLVM's source calls them.
package covmap

import (
	"bytes"
	"cmp"
	"unsafe"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/srcpath"
	"github.com/profcov/profcov/internal/symtab"
	"github.com/profcov/profcov/internal/wire"
)

// The first version to have each feature.
const (
	sinceNameHashes      = 1
	sinceFunctionSection = 3
	sinceDirectory       = 5
	NewestVersion        = 6
)

// Releases names the LLVM releases that write a version.
func Releases(version int) string {
	return [NewestVersion + 1]string{"LLVM 3.6 to 3.8", "LLVM 3.9 to 5", "LLVM 6 to 10", "LLVM 11", "LLVM 12", "LLVM 13 to 17", "LLVM 18 to 23"}[version]
}

const (
	unitHeaderSize     = 16
	functionHeaderSize = 28
	maxNameSharing     = 256
	rebuild            = "build the file again; if that does not help, pass its object files too"
)

// unit and function borrow their bytes from the file.
type unit struct {
	version   int
	hash      uint64
	filenames []byte
}

type function struct {
	nameHash, hash uint64
	unit           int
	mapping        []byte
}

// scanner lists the units and functions of a file, without decoding them.
type scanner struct {
	file      *object.File
	names     *symtab.Table
	units     []unit
	byHash    hashtab.Index
	functions []function
	// orphans are the name hashes of functions whose unit is not in the file.
	orphans   []uint64
	unpadded  bool
	nameBytes uint64
	problems  diag.List
}

func (s *scanner) scan(file *object.File, names *symtab.Table) {
	s.byHash.Reset(0)
	*s = scanner{file: file, names: names, units: s.units[:0], functions: s.functions[:0], byHash: s.byHash}
	for _, part := range []struct {
		content object.Content
		read    func(*wire.Cursor)
	}{{object.Units, s.readUnits}, {object.Functions, s.readFunctions}} {
		for _, section := range file.Sections[part.content] {
			c := wire.New(section.Data, file.Order, diag.MappingMalformed)
			if part.read(c); !c.OK() {
				problem := diag.From(c.Err(), diag.MappingMalformed).Lost().WithFix(rebuild)
				problem.Section = section.Name
				s.problems = append(s.problems, problem)
			}
		}
	}
}

// seekEntry moves past padding to where the next entry starts, and reports whether there is one.
// That is the next multiple of 8, unless a linker has joined the sections of its objects in some other way.
func (s *scanner) seekEntry(c *wire.Cursor, isEntry func([]byte) bool) bool {
	rest := c.Rest()
	padding := min(-c.Offset()&7, len(rest))
	if !isEntry(rest[padding:]) {
		zeros := len(rest) - len(bytes.TrimLeft(rest, "\x00"))
		if zeros == len(rest) {
			return false
		}
		// An entry starts with a few zero bytes at most.
		for at := max(0, zeros-8); at <= zeros; at++ {
			if isEntry(rest[at:]) {
				s.unpadded = s.unpadded || (c.Offset()+at)%8 != 0
				padding = at
				break
			}
		}
	}
	c.Bytes("padding", uint64(padding))
	return true
}

func (s *scanner) isUnit(data []byte) bool {
	if len(data) < unitHeaderSize {
		return false
	}
	order := s.file.Order
	functions, filenames, mappings, version := order.U32(data), order.U32(data[4:]), order.U32(data[8:]), order.U32(data[12:])
	return filenames > 0 && uint64(filenames)+uint64(mappings) <= uint64(len(data)-unitHeaderSize) &&
		version <= NewestVersion && (version < sinceFunctionSection || functions|mappings == 0)
}

func (s *scanner) readUnits(c *wire.Cursor) {
	for s.seekEntry(c, s.isUnit) {
		functions, filenamesSize, mappingsSize, version := uint64(c.U32()), uint64(c.U32()), uint64(c.U32()), int(c.U32())
		if version > NewestVersion {
			s.problems = append(s.problems, diag.Errorf(diag.MappingVersion, "coverage mapping version %d is unknown; versions 0 to %d are read", version, NewestVersion).
				Lost().WithFix("if the compiler is newer than %s, update profcov", Releases(NewestVersion)))
			return
		}
		headerSize := uint64(20)
		if version < sinceNameHashes {
			headerSize = uint64(s.file.PointerSize) + 16
		}
		headers := c.Sub("function headers", functions*headerSize)
		filenames := c.Bytes("file names", filenamesSize)
		mappings := c.Sub("mappings", mappingsSize)
		if !c.OK() {
			return
		}
		hash := symtab.Hash(unsafe.String(unsafe.SliceData(filenames), len(filenames)))
		s.byHash.Intern(hash, len(s.units))
		s.units = append(s.units, unit{version, hash, filenames})
		for headers.Remaining() > 0 && mappings.OK() {
			f := function{nameHash: s.readName(headers, version), unit: len(s.units) - 1}
			f.mapping, f.hash = mappings.Bytes("a mapping", uint64(headers.U32())), headers.U64()
			if mappings.OK() && headers.OK() {
				s.functions = append(s.functions, f)
			}
		}
		c.Adopt(headers)
		c.Adopt(mappings)
	}
}

// readName returns a name hash. Version 0 has the address and size of the name in its place.
func (s *scanner) readName(c *wire.Cursor, version int) uint64 {
	if version >= sinceNameHashes {
		return c.U64()
	}
	address, size := c.Word(s.file.PointerSize), uint64(c.U32())
	for _, section := range s.file.Sections[object.Names] {
		if name, found := wire.Slice(section.Data, address-section.Address, size); found {
			if s.nameBytes += size; s.nameBytes > maxNameSharing*s.file.Size(object.Names) {
				c.Failf(c.Offset(), "the functions claim more than %d times the bytes of names that there are", maxNameSharing)
				return 0
			}
			return s.names.AddNames([]string{string(name)})[0]
		}
	}
	c.Failf(c.Offset(), "no function name is at address %#x", address)
	return 0
}

func (s *scanner) isFunction(data []byte) bool {
	return len(data) >= functionHeaderSize && s.byHash.Has(s.file.Order.U64(data[20:]))
}

func (s *scanner) readFunctions(c *wire.Cursor) {
	const shortEntry = 56
	order := s.file.Order
	s.functions = bulk.Grow(s.functions, c.Remaining()/shortEntry)
	for s.seekEntry(c, s.isFunction) {
		header := c.Bytes("a function header", functionHeaderSize)
		if header == nil {
			return
		}
		f := function{nameHash: order.U64(header), hash: order.U64(header[12:]), mapping: c.Bytes("a mapping", uint64(order.U32(header[8:])))}
		var known bool
		if f.unit, known = s.byHash.Get(order.U64(header[20:])); !c.OK() {
			return
		} else if known {
			s.functions = bulk.Append(s.functions, f)
		} else {
			s.orphans = append(s.orphans, f.nameHash)
		}
	}
}

// decodeFilenames returns the names of a unit and, if it records one, the directory of compilation.
//
//	LEB128 count | LEB128 plain size | LEB128 compressed size or 0 | {LEB128 size | name}...
func (u *unit) decodeFilenames() (directory string, names []string, err error) {
	c := wire.New(u.filenames, wire.Little, diag.MappingMalformed)
	count := c.ULEB()
	if u.version >= sinceFunctionSection {
		if plainSize, packedSize := c.ULEB(), c.ULEB(); packedSize > 0 {
			plain, err := wire.Inflate(c.Bytes("file names", packedSize), plainSize)
			if err != nil {
				return "", nil, diag.Errorf(diag.MappingMalformed, "cannot inflate the file names of a unit: %v", err)
			}
			c = wire.New(plain, wire.Little, diag.MappingMalformed)
		}
	}
	names = make([]string, c.Fit("file names", count, 1))
	for i := range names {
		names[i] = string(c.Bytes("a file name", c.ULEB()))
	}
	if u.version >= sinceDirectory && len(names) > 0 {
		if directory = cmp.Or(names[0], "."); len(directory) > srcpath.MaxDirectory {
			return "", nil, diag.Errorf(diag.MappingMalformed, "the directory of a unit is longer than the limit of %d bytes", srcpath.MaxDirectory)
		}
	}
	return directory, names, c.Err()
}
