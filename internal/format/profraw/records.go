package profraw

import (
	"math/bits"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/wire"
)

// Record says where one function's data is within a part.
type Record struct {
	NameHash, Hash uint64
	// CountersAt and BitmapAt are byte offsets within their sections.
	CountersAt, BitmapAt  uint64
	Counters, BitmapBytes uint32

	address uint64 // of the function in that run, which is how value sites refer to it
	sites   [profile.ValueKinds]uint16
}

func (r *Record) hasSites() bool { return r.sites != [profile.ValueKinds]uint16{} }

// decode reads the record at an offset of its section. The deltas are where the
// counters and the bitmap start, in the terms that the record's pointers use.
func (l *recordLayout) decode(section []byte, at int, countersDelta, bitmapDelta uint64) Record {
	data := section[at : at+l.used]
	offset := func(pointerAt int, delta uint64) uint64 {
		offset := l.order.Word(data[pointerAt:], l.pointer) - delta
		if l.relative {
			offset += uint64(at)
		}
		// Windows stores 32-bit differences in 64-bit fields, and no section is that large.
		return offset & 0xffffffff
	}
	r := Record{
		NameHash: l.order.U64(data), Hash: l.order.U64(data[8:]),
		CountersAt: offset(counterPointerAt, countersDelta), Counters: l.order.U32(data[l.counters:]),
		address: l.order.Word(data[l.function:], l.pointer),
	}
	for kind := range l.kinds {
		r.sites[kind] = l.order.U16(data[l.sites+2*kind:])
	}
	if l.bitmapBytes != 0 {
		if r.BitmapBytes = l.order.U32(data[l.bitmapBytes:]); r.BitmapBytes != 0 {
			r.BitmapAt = offset(l.bitmapPointer, bitmapDelta)
		}
	}
	return r
}

// timestampSlots is how many of each function's counters hold the time of its first call.
func (h *Header) timestampSlots() uint32 {
	if h.Kind.Has(profile.Temporal) {
		return uint32(8 / h.CounterSize())
	}
	return 0
}

func (h *Header) countersEnd(r *Record) int64 {
	return int64(r.CountersAt) + int64(r.Counters)*h.CounterSize()
}

// Fits reports whether a record's data lies within the sections of the part.
func (h *Header) Fits(r *Record) bool {
	return r.Counters > 0 && r.Counters >= h.timestampSlots() && h.countersEnd(r) <= h.counters.size &&
		int64(r.BitmapAt)+int64(r.BitmapBytes) <= h.bitmap.size
}

// readRecords decodes a section of evenly spaced records.
func (h *Header) readRecords(section []byte, records []Record) ([]Record, *diag.Diagnostic) {
	l := h.recordLayout()
	records = bulk.Grow(records, len(section)/l.aligned)
	for at := 0; at+l.aligned <= len(section); at += l.aligned {
		r := l.decode(section, at, h.fields[countersDelta], h.fields[bitmapDelta])
		if !h.Fits(&r) {
			return records, h.misfit(&r, len(records)).At(h.records.at + int64(at))
		}
		records = append(records, r)
	}
	return records, nil
}

func (h *Header) misfit(r *Record, index int) *diag.Diagnostic {
	d := diag.Errorf(diag.ProfileMalformed, "record %d claims %s at byte %d, but the counters take %d bytes",
		index, diag.Count(r.Counters, "counter"), int32(r.CountersAt), h.counters.size)
	if r.Counters > 0 && h.countersEnd(r) <= h.counters.size && r.BitmapBytes > 0 {
		d = diag.Errorf(diag.ProfileMalformed, "record %d claims %d bytes of MC/DC bitmap at byte %d, but the bitmap takes %d bytes",
			index, r.BitmapBytes, int32(r.BitmapAt), h.bitmap.size)
	}
	return d.WithFix(rerunAlone)
}

// buildKey is equal for parts whose records must be equal, without reading them. It is 0 without a build ID.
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

func (h *Header) shapeKey() uint64 {
	key := hashtab.Mix(uint64(h.Kind), uint64(h.Version<<8|h.PointerSize))
	for _, section := range []extent{h.records, h.counters, h.bitmap, h.names} {
		key = hashtab.Mix(key, uint64(section.size))
	}
	return key
}

// recordsKey covers the fields that stay the same from run to run.
func (h *Header) recordsKey(records []Record) uint64 {
	key := hashtab.Mix(h.buildKey(), h.shapeKey())
	for i := range records {
		r := &records[i]
		sizes := uint64(r.Counters)<<32 | uint64(r.BitmapBytes)
		sites := uint64(r.sites[0]) | uint64(r.sites[1])<<16 | uint64(r.sites[2])<<32
		key = hashtab.Mix(hashtab.Mix(key^r.NameHash, r.Hash)^sizes, r.CountersAt<<32^r.BitmapAt) + sites
	}
	return key
}

// identitiesKey is quicker than recordsKey. It covers the name, hash and size of each record, and where its counters are if that is fixed.
func (h *Header) identitiesKey(section []byte) (key uint64) {
	l := h.recordLayout()
	for ; len(section) >= l.aligned; section = section[l.aligned:] {
		own := bits.RotateLeft64(wire.Little.U64(section), 17) + wire.Little.U64(section[8:]) + uint64(wire.Little.U32(section[l.counters:]))<<32
		if l.relative {
			own += uint64(wire.Little.U32(section[counterPointerAt:]))
		}
		key = (key ^ own) * 0x9e3779b97f4a7c15
	}
	return key
}
