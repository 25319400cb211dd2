package memory

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"

	"github.com/profcov/profcov/internal/format/profraw"
	"github.com/profcov/profcov/internal/profile"
)

var errUnknownKind = errors.New("it has neither a coverage mapping nor symbols, so the kind of its counters is unknown")

// kindByHashes tells which instrumentation made some records. It is for a WebAssembly module
// without a runtime: only the runtime refers to the variable that states the kind, so the linker drops it.
//
// IR-level instrumentation leaves the top three bits of a hash clear, and sets the next if it is context-sensitive.
// The front end's hash is an MD5 or, for a short function, a small number.
func kindByHashes(records []profraw.Record) (profile.Kind, error) {
	const contextBit = 1 << 60
	var allBits uint64
	for _, record := range records {
		allBits |= record.Hash
	}
	switch {
	case allBits >= 2*contextBit:
		return 0, nil
	case hasShapeChecksum(records):
		if allBits&contextBit != 0 {
			return profile.IR | profile.ContextSensitive, nil
		}
		return profile.IR, nil
	case slices.ContainsFunc(records, func(r profraw.Record) bool { return r.Hash < 1<<48 }):
		return 0, nil
	}
	return 0, errUnknownKind
}

// hasShapeChecksum reports whether any hash is the IR-level hash of a function of a common shape. That is
//
//	CRC(selects, indirect calls, calls such as memcpy, edges) << 28 + CRC(successors of the blocks)
//
// where the four numbers are of 64 bits, and a CRC is the usual one without its last inversion.
func hasShapeChecksum(records []profraw.Record) bool {
	checksums := map[uint32]bool{}
	for _, record := range records {
		// The second CRC adds up to 15 to the first.
		for overlap := range uint32(16) {
			checksums[uint32(record.Hash>>28)-overlap] = true
		}
	}
	const selects, indirectCalls, memoryCalls, edges = 16, 8, 4, 256
	var shape [32]byte
	for i := range uint64(selects * indirectCalls * memoryCalls * edges) {
		binary.LittleEndian.PutUint64(shape[0:], i/(edges*memoryCalls*indirectCalls))
		binary.LittleEndian.PutUint64(shape[8:], i/(edges*memoryCalls)%indirectCalls)
		binary.LittleEndian.PutUint64(shape[16:], i/edges%memoryCalls)
		binary.LittleEndian.PutUint64(shape[24:], i%edges)
		if checksums[^crc32.ChecksumIEEE(shape[:])] {
			return true
		}
	}
	return false
}
