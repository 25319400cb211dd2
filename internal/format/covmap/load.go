package covmap

import (
	"encoding/binary"
	"hash/maphash"
	"slices"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/object"
)

// Mapping is what one executable, library or object has. It belongs to the caller of Load.
type Mapping struct {
	// Functions indexes Catalog.Functions, in file order.
	Functions []uint32
	// Versions lists the versions of its units, in order and each once.
	Versions []int
	// Orphans are the name hashes of functions whose file names are lost.
	Orphans []uint64
	// Unpadded is set if the linker did not align the entries.
	Unpadded bool
}

// Loader adds files to a catalog. It belongs to one goroutine and reuses its storage. Only Into must be set.
type Loader struct {
	Into *Catalog

	scanner scanner
	keyed   []keyedRecord
	// files holds the files of each keyed record, one list after another, as indexes into Catalog.Paths.
	files []uint32
}

// keyedRecord is a function with its hashing done, so that little is left to do under the catalog's lock.
type keyedRecord struct {
	*functionRecord
	keys keys
	// filesAt is where its files start in Loader.files. It has one for each of its parts.
	filesAt, parts uint32
	// shapeAt is where the list of files ends in its mapping.
	shapeAt uint32
}

// Load adds the mapping of a file to the catalog, which keeps none of the file's bytes.
// If a section is damaged, Load keeps the entries before the damage and returns a diagnostic.
func (l *Loader) Load(file *object.File) (Mapping, diag.List) {
	s := &l.scanner
	s.scan(file, l.Into.names)
	mapping := Mapping{Orphans: s.orphans, Unpadded: s.unpadded}
	problems := s.problems

	unitFiles := make([][]uint32, len(s.units))
	for i := range s.units {
		files, err := l.Into.filesOf(&s.units[i])
		if err != nil {
			problems = append(problems, diag.From(err, diag.MappingMalformed).Lost().WithFix(fixRebuild))
		}
		unitFiles[i] = files
		mapping.Versions = append(mapping.Versions, s.units[i].version)
	}
	slices.Sort(mapping.Versions)
	mapping.Versions = slices.Compact(mapping.Versions)

	l.keyed = bulk.Grow(l.keyed[:0], len(s.functions))
	l.files = l.files[:0]
	for i := range s.functions {
		record := &s.functions[i]
		if !l.addKeyed(record, unitFiles[record.unit]) {
			mapping.Orphans = append(mapping.Orphans, record.nameHash)
		}
	}
	mapping.Functions = l.Into.intern(l.keyed, l.files)
	return mapping, problems
}

// NameHashes lists every function that the file loaded last has a mapping for, orphans too.
func (l *Loader) NameHashes() []uint64 {
	hashes := slices.Clone(l.scanner.orphans)
	for i := range l.scanner.functions {
		hashes = append(hashes, l.scanner.functions[i].nameHash)
	}
	return hashes
}

// addKeyed reads the list that starts a mapping: for each part, an index into the unit's file names.
// It adds the record to l.keyed, or reports false if the list is malformed.
func (l *Loader) addKeyed(record *functionRecord, unitFiles []uint32) bool {
	parts, at := binary.Uvarint(record.mapping)
	if at <= 0 || parts == 0 || parts > uint64(len(record.mapping)) {
		return false
	}
	keyed := keyedRecord{functionRecord: record, filesAt: uint32(len(l.files)), parts: uint32(parts)}
	for range parts {
		index, size := binary.Uvarint(record.mapping[at:])
		if size <= 0 || index >= uint64(len(unitFiles)) {
			return false
		}
		at += size
		l.files = bulk.Append(l.files, unitFiles[index])
	}
	keyed.shapeAt = uint32(at)
	keyed.keys = keysOf(maphash.Bytes(l.Into.seed, record.mapping[at:]), l.files[keyed.filesAt:])
	l.keyed = append(l.keyed, keyed)
	return true
}
