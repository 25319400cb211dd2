package profraw

import (
	"math/bits"

	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/wire"
)

// These keys tell whether two parts come from one binary. From the cheapest to the dearest:
// shapeKey and buildKey read only the header, identitiesKey skims the records, and recordsKey
// needs them decoded.

// Build is equal for the parts that one binary writes.
func (h *Header) Build() uint64 { return h.buildKey() + h.shapeKey() }

// shapeKey covers the version, the kind and the sizes of the sections.
func (h *Header) shapeKey() uint64 {
	key := hashtab.Mix(uint64(h.Kind), uint64(h.Version<<8|h.PointerSize))
	for _, section := range []extent{h.records, h.counters, h.bitmap, h.names} {
		key = hashtab.Mix(key, uint64(section.size))
	}
	return key
}

// buildKey is equal for parts whose records must be equal. It is 0 without a build ID.
func (h *Header) buildKey() uint64 {
	if len(h.BuildIDs) == 0 {
		return 0
	}
	key := h.shapeKey()
	for _, id := range h.BuildIDs {
		for i := range len(id) {
			key = hashtab.Mix(key, uint64(id[i]))
		}
	}
	return key
}

// identitiesKey covers the name, hash and number of counters of each record, and where its
// counters are if that is the same in every run. The key is only compared, so byte order does not matter.
func (h *Header) identitiesKey(w *window) (key uint64) {
	const oddMultiplier = 0x9e3779b97f4a7c15
	l := h.recordLayout()
	for _, data := range w.chunks(h.records, l.stride) {
		for ; len(data) >= l.stride; data = data[l.stride:] {
			start := data[:counterPointerAt+4]
			identity := bits.RotateLeft64(wire.Little.U64(start), 17)
			identity += wire.Little.U64(start[hashAt:])
			identity += uint64(wire.Little.U32(data[l.counterCountAt:l.counterCountAt+4])) << 32
			if l.relative {
				identity += uint64(wire.Little.U32(start[counterPointerAt:]))
			}
			key = (key ^ identity) * oddMultiplier
		}
	}
	return key
}

// recordsKey covers all fields of the records that stay the same from run to run.
func (h *Header) recordsKey(records *recordList) uint64 {
	return hashtab.Mix(hashtab.Mix(h.buildKey(), h.shapeKey()), records.key)
}
