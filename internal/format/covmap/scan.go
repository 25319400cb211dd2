// Package covmap reads coverage mappings, which say what source each counter stands for.
//
// Make a [Catalog], add each binary to it with a [Loader], and then call [Catalog.Decode]. Loading only finds
// and hashes the entries of a file, so a mapping that many binaries have is decoded once.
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
)

// NewestVersion is the highest version that is read.
const NewestVersion = 6

var releasesByVersion = [NewestVersion + 1]string{
	0: "LLVM 3.6 to 3.8",
	1: "LLVM 3.9 to 5",
	2: "LLVM 6 to 10",
	3: "LLVM 11",
	4: "LLVM 12",
	5: "LLVM 13 to 17",
	6: "LLVM 18 to 23",
}

// Releases names the LLVM releases that write a version, which must be at most NewestVersion.
func Releases(version int) string { return releasesByVersion[version] }

const (
	unitHeaderSize     = 16
	functionHeaderSize = 28
	entryAlignment     = 8
)

// The offsets in the header of an entry of the functions section, after its name hash.
const (
	mappingSizeAt  = 8
	functionHashAt = 12
	unitHashAt     = 20
)

// maxNameSharing limits how often the functions of version 0 may claim the same bytes for their names.
const maxNameSharing = 256

const fixRebuild = "build the file again; if that does not help, pass its object files too"

// unitHeader is the start of an entry of the units section.
type unitHeader struct {
	functions, filenamesSize, mappingsSize, version uint32
}

func parseUnitHeader(data []byte, order wire.Order) unitHeader {
	return unitHeader{
		functions:     order.U32(data),
		filenamesSize: order.U32(data[4:]),
		mappingsSize:  order.U32(data[8:]),
		version:       order.U32(data[12:]),
	}
}

// unitRecord is a translation unit as it is stored. It borrows its bytes from the file.
type unitRecord struct {
	version int
	// hash is that of filenames, by which functions refer to the unit.
	hash      uint64
	filenames []byte
}

// functionRecord is a function as it is stored. It borrows its bytes from the file.
type functionRecord struct {
	nameHash, hash uint64
	mapping        []byte
}

// batch is functions that follow each other in a file, and belong to one unit.
type batch struct {
	// unit indexes scanner.units.
	unit      int
	functions []functionRecord
	// entries is all their bytes. It is nil for the versions that keep functions within their unit.
	entries []byte
}

// mostInBatch keeps a batch within the processor's cache while it is worked on.
const mostInBatch = 512

// scanner finds the units and functions of a file, without decoding them. The units last until the next scan.
type scanner struct {
	file  *object.File
	names *symtab.Table
	// take gets each batch, which lasts until it returns.
	take  func(*batch)
	batch batch

	units      []unitRecord
	unitByHash hashtab.Index
	// orphans are the name hashes of functions whose unit is not in the file.
	orphans []uint64
	// unpadded is set if an entry was not aligned.
	unpadded bool
	problems diag.List
	// nameBytes is the size of all names that functions of version 0 have claimed.
	nameBytes uint64
}

func (s *scanner) scan(file *object.File, names *symtab.Table, take func(*batch)) {
	s.unitByHash.Reset(0)
	*s = scanner{file: file, names: names, take: take, batch: s.batch, units: s.units[:0], unitByHash: s.unitByHash}
	s.readSections(object.Units, s.readUnits)
	s.readSections(object.Functions, s.readFunctions)
}

// endBatch hands over the functions that have been found, if there are any.
func (s *scanner) endBatch(entries []byte) {
	if len(s.batch.functions) > 0 {
		s.batch.entries = entries
		s.take(&s.batch)
	}
	s.batch = batch{functions: s.batch.functions[:0]}
}

// readSections reads each section of one content as far as it is sound.
func (s *scanner) readSections(content object.Content, read func(*wire.Cursor)) {
	for _, section := range s.file.Sections[content] {
		c := wire.New(section.Data, s.file.Order, diag.MappingMalformed)
		read(c)
		if !c.OK() {
			problem := diag.From(c.Err(), diag.MappingMalformed).Lost().WithFix(fixRebuild)
			problem.Section = section.Name
			s.problems = append(s.problems, problem)
		}
	}
}

// seekEntry moves past padding to where the next entry starts, and reports whether more than zeros is left.
// That is the next multiple of 8, unless a linker has joined the sections of its objects in some other way.
// If nothing looks like an entry it goes there too, so that reading one says what is wrong.
func (s *scanner) seekEntry(c *wire.Cursor, isEntry func([]byte) bool) bool {
	const mostLeadingZeros = 8 // of an entry itself
	rest := c.Rest()
	padding := min(wire.AlignUp(c.Offset(), entryAlignment)-c.Offset(), len(rest))
	if !isEntry(rest[padding:]) {
		zeros := len(rest) - len(bytes.TrimLeft(rest, "\x00"))
		if zeros == len(rest) {
			return false
		}
		for at := max(0, zeros-mostLeadingZeros); at <= zeros; at++ {
			if isEntry(rest[at:]) {
				s.unpadded = s.unpadded || (c.Offset()+at)%entryAlignment != 0
				padding = at
				break
			}
		}
	}
	c.Bytes("padding", uint64(padding))
	return true
}

// isUnit reports whether data starts with what could be the header of a unit.
func (s *scanner) isUnit(data []byte) bool {
	if len(data) < unitHeaderSize {
		return false
	}
	header := parseUnitHeader(data, s.file.Order)
	if header.filenamesSize == 0 || header.version > NewestVersion {
		return false
	}
	if header.version >= sinceFunctionSection && (header.functions != 0 || header.mappingsSize != 0) {
		return false
	}
	return uint64(header.filenamesSize)+uint64(header.mappingsSize) <= uint64(len(data)-unitHeaderSize)
}

func (s *scanner) readUnits(c *wire.Cursor) {
	for s.seekEntry(c, s.isUnit) {
		header := unitHeader{functions: c.U32(), filenamesSize: c.U32(), mappingsSize: c.U32(), version: c.U32()}
		version := int(header.version)
		if version > NewestVersion {
			s.problems = append(s.problems, unknownVersion(version))
			return
		}
		headers := c.Sub("function headers", uint64(header.functions)*s.inlineHeaderSize(version))
		filenames := c.Bytes("file names", uint64(header.filenamesSize))
		mappings := c.Sub("mappings", uint64(header.mappingsSize))
		if !c.OK() {
			return
		}
		hash := symtab.Hash(unsafe.String(unsafe.SliceData(filenames), len(filenames)))
		s.unitByHash.Intern(hash, len(s.units))
		s.units = append(s.units, unitRecord{version: version, hash: hash, filenames: filenames})
		s.readInlineFunctions(headers, mappings, version)
		c.Adopt(headers)
		c.Adopt(mappings)
	}
}

func unknownVersion(version int) *diag.Diagnostic {
	problem := diag.Errorf(diag.MappingVersion,
		"coverage mapping version %d is unknown; versions 0 to %d are read", version, NewestVersion)
	return problem.Lost().WithFix("if the compiler is newer than %s, update profcov", Releases(NewestVersion))
}

// inlineHeaderSize is the size of a function's header within a unit:
//
//	u64 name hash | u32 size of mapping | u64 function hash
//
// Version 0 has a pointer to the name and its u32 size in place of the name hash.
func (s *scanner) inlineHeaderSize(version int) uint64 {
	if version < sinceNameHashes {
		return uint64(s.file.PointerSize) + 4 + 4 + 8
	}
	return 8 + 4 + 8
}

// readInlineFunctions reads the functions within the latest unit, where versions before 3 have them.
func (s *scanner) readInlineFunctions(headers, mappings *wire.Cursor, version int) {
	s.batch.unit = len(s.units) - 1
	for headers.Remaining() > 0 && mappings.OK() {
		record := functionRecord{nameHash: s.readName(headers, version)}
		record.mapping = mappings.Bytes("a mapping", uint64(headers.U32()))
		record.hash = headers.U64()
		if mappings.OK() && headers.OK() {
			s.batch.functions = append(s.batch.functions, record)
		}
	}
	s.endBatch(nil)
}

// readName returns a name hash. For version 0 it finds the name, and adds it to s.names.
func (s *scanner) readName(c *wire.Cursor, version int) uint64 {
	if version >= sinceNameHashes {
		return c.U64()
	}
	address := c.Word(s.file.PointerSize)
	size := uint64(c.U32())
	for _, section := range s.file.Sections[object.Names] {
		name, found := wire.Slice(section.Data, address-section.Address, size)
		if !found {
			continue
		}
		s.nameBytes += size
		if s.nameBytes > maxNameSharing*s.file.Size(object.Names) {
			c.Failf(c.Offset(),
				"the functions claim more than %d times the bytes of names that there are", maxNameSharing)
			return 0
		}
		return s.names.AddNames([]string{string(name)})[0]
	}
	c.Failf(c.Offset(), "no function name is at address %#x", address)
	return 0
}

// isFunction reports whether data starts with the header of a function of a known unit.
func (s *scanner) isFunction(data []byte) bool {
	return len(data) >= functionHeaderSize && s.unitByHash.Has(s.file.Order.U64(data[unitHashAt:]))
}

// readFunctions reads a functions section, in batches.
func (s *scanner) readFunctions(c *wire.Cursor) {
	section := c.Rest()
	for s.seekEntry(c, s.isFunction) {
		start := c.Offset()
		end := s.readBatch(c)
		s.endBatch(section[start:end])
	}
}

// readBatch reads the entry at the cursor, and those of its unit that follow in their usual places.
// It returns where the last sound one ends.
func (s *scanner) readBatch(c *wire.Cursor) (end int) {
	order := s.file.Order
	for {
		end = c.Offset()
		header := c.Bytes("a function header", functionHeaderSize)
		if !c.OK() {
			return end
		}
		mapping := c.Bytes("a mapping", uint64(order.U32(header[mappingSizeAt:])))
		if !c.OK() {
			return end
		}
		nameHash := order.U64(header)
		unitHash := order.U64(header[unitHashAt:])
		if len(s.batch.functions) == 0 {
			unit, isKnown := s.unitByHash.Get(unitHash)
			if !isKnown {
				s.orphans = append(s.orphans, nameHash)
				return end
			}
			s.batch.unit = unit
		}
		record := bulk.Extend(&s.batch.functions)
		record.nameHash = nameHash
		record.hash = order.U64(header[functionHashAt:])
		record.mapping = mapping

		padding := wire.AlignUp(c.Offset(), entryAlignment) - c.Offset()
		rest := c.Rest()
		goesOn := len(rest) >= padding+functionHeaderSize && order.U64(rest[padding+unitHashAt:]) == unitHash
		if !goesOn || len(s.batch.functions) == mostInBatch {
			return c.Offset()
		}
		c.Align(entryAlignment)
	}
}

// decodeFilenames returns the names of a unit and, if it records one, the directory of compilation.
// That is the first name, and stays in the list. Versions before 3 lack the two sizes:
//
//	LEB128 count | LEB128 plain size | LEB128 compressed size or 0 | {LEB128 size | name}...
func (u *unitRecord) decodeFilenames() (directory string, names []string, err error) {
	c := wire.New(u.filenames, wire.Little, diag.MappingMalformed)
	count := c.ULEB()
	if u.version >= sinceFunctionSection {
		plainSize := c.ULEB()
		packedSize := c.ULEB()
		if packedSize > 0 {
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
		directory = cmp.Or(names[0], ".")
	}
	if len(directory) > srcpath.MaxDirectory {
		return "", nil, diag.Errorf(diag.MappingMalformed,
			"the directory of a unit is longer than the limit of %d bytes", srcpath.MaxDirectory)
	}
	return directory, names, c.Err()
}
