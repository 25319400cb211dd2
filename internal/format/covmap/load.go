package covmap

import (
	"encoding/binary"
	"hash/maphash"
	"slices"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/hashtab"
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
	// mapping is that of the file that is being loaded, and unitProblems what is wrong with its units.
	mapping      Mapping
	unitProblems diag.List
	// unitFiles has the files of each unit so far, as indexes into Catalog.Paths.
	unitFiles [][]uint32

	// keyed has the functions of one batch, and files holds their files, one list after another.
	keyed []keyedRecord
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
	l.mapping = Mapping{Functions: l.mapping.Functions[:0]}
	l.unitProblems = nil
	l.unitFiles = l.unitFiles[:0]
	s := &l.scanner
	s.scan(file, l.Into.names, l.addBatch)
	l.addNewUnits()

	mapping := l.mapping
	mapping.Functions = append([]uint32(nil), mapping.Functions...)
	mapping.Orphans = append(s.orphans, mapping.Orphans...)
	mapping.Unpadded = s.unpadded
	slices.Sort(mapping.Versions)
	mapping.Versions = slices.Compact(mapping.Versions)
	return mapping, append(s.problems, l.unitProblems...)
}

// NameHashes lists every function that a file has a mapping for, orphans too.
func (c *Catalog) NameHashes(mapping Mapping) []uint64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	hashes := slices.Clone(mapping.Orphans)
	for _, function := range mapping.Functions {
		hashes = append(hashes, c.Functions[function].NameHash)
	}
	return hashes
}

// addNewUnits finds the files of the units that the scanner has read since the last call.
func (l *Loader) addNewUnits() {
	for i := len(l.unitFiles); i < len(l.scanner.units); i++ {
		unit := &l.scanner.units[i]
		files, err := l.Into.filesOf(unit)
		if err != nil {
			l.unitProblems = append(l.unitProblems, diag.From(err, diag.MappingMalformed).Lost().WithFix(fixRebuild))
		}
		l.unitFiles = append(l.unitFiles, files)
		l.mapping.Versions = append(l.mapping.Versions, unit.version)
	}
}

// addBatch adds some functions to the catalog and to the mapping. Programs that share an object have the same
// batches, so the functions of one that the catalog knows by its bytes need not be looked up one by one.
func (l *Loader) addBatch(b *batch) {
	l.addNewUnits()
	key := hashtab.Mix(maphash.Bytes(l.Into.seed, b.entries), uint64(l.scanner.units[b.unit].version))
	functions := l.Into.findBatch(key)
	if functions == nil {
		functions = l.intern(b)
		// A batch with an orphan is not remembered, since each file must list its orphans.
		if b.entries != nil && len(functions) == len(b.functions) {
			l.Into.rememberBatch(key, functions)
		}
	}
	l.mapping.Functions = append(bulk.Grow(l.mapping.Functions, len(functions)), functions...)
}

// intern returns the indexes in the catalog of those functions of a batch that are no orphans.
func (l *Loader) intern(b *batch) []uint32 {
	l.keyed = l.keyed[:0]
	l.files = l.files[:0]
	for i := range b.functions {
		record := &b.functions[i]
		if !l.addKeyed(record, l.unitFiles[b.unit]) {
			l.mapping.Orphans = append(l.mapping.Orphans, record.nameHash)
		}
	}
	return l.Into.intern(l.keyed, l.files)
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
