package profraw

import (
	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/profile"
)

// Record says where one function's data is within a part.
type Record struct {
	NameHash, Hash uint64
	// CountersAt and BitmapAt are byte offsets within their sections.
	CountersAt, BitmapAt uint64
	// Counters is a number of counters, not of bytes.
	Counters, BitmapBytes uint32

	address uint64                     // of the function in that run, which is how value sites refer to it
	sites   [profile.ValueKinds]uint16 // how many it has of each kind
}

func (r *Record) hasSites() bool { return r.sites != [profile.ValueKinds]uint16{} }

// offsetMask keeps the part of a pointer that matters. Windows stores 32-bit
// differences in 64-bit fields, and no section is that large.
const offsetMask = 0xffffffff

// decode reads the record at an offset of its section, which must hold all of it. The deltas
// are where the counters and the bitmap start, in the terms that the record's pointers use.
func (l *recordLayout) decode(section []byte, at int, countersDelta, bitmapDelta uint64) Record {
	data := section[at : at+l.size]
	offsetOf := func(pointerAt int, delta uint64) uint64 {
		offset := l.order.Word(data[pointerAt:], l.pointerSize) - delta
		if l.relative {
			offset += uint64(at)
		}
		return offset & offsetMask
	}
	r := Record{
		NameHash:   l.order.U64(data),
		Hash:       l.order.U64(data[hashAt:]),
		CountersAt: offsetOf(counterPointerAt, countersDelta),
		Counters:   l.order.U32(data[l.counterCountAt:]),
		address:    l.order.Word(data[l.functionPointerAt:], l.pointerSize),
	}
	for kind := range l.valueKinds {
		r.sites[kind] = l.order.U16(data[l.siteCountsAt+2*kind:])
	}
	if l.bitmapSizeAt != 0 {
		r.BitmapBytes = l.order.U32(data[l.bitmapSizeAt:])
	}
	if r.BitmapBytes != 0 {
		r.BitmapAt = offsetOf(l.bitmapPointerAt, bitmapDelta)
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

// countersEnd is where a record's counters end, within their section.
func (h *Header) countersEnd(r *Record) int64 {
	return int64(r.CountersAt) + int64(r.Counters)*h.CounterSize()
}

// Fits reports whether a record's data lies within the sections of the part.
func (h *Header) Fits(r *Record) bool {
	hasCounters := r.Counters > 0 && r.Counters >= h.timestampSlots()
	bitmapEnd := int64(r.BitmapAt) + int64(r.BitmapBytes)
	return hasCounters && h.countersEnd(r) <= h.counters.size && bitmapEnd <= h.bitmap.size
}

// readRecords appends a section of evenly spaced records. It stops at the first that does not fit.
func (h *Header) readRecords(section []byte, records []Record) ([]Record, *diag.Diagnostic) {
	l := h.recordLayout()
	records = bulk.Grow(records, len(section)/l.stride)
	for at := 0; at+l.stride <= len(section); at += l.stride {
		r := l.decode(section, at, h.fields[countersDelta], h.fields[bitmapDelta])
		if !h.Fits(&r) {
			return records, h.misfit(&r, len(records)).At(h.records.at + int64(at))
		}
		records = append(records, r)
	}
	return records, nil
}

// misfit says in what way a record does not fit. Offsets are shown with a sign,
// since a damaged pointer can lead to before its section.
func (h *Header) misfit(r *Record, index int) *diag.Diagnostic {
	countersFit := r.Counters > 0 && h.countersEnd(r) <= h.counters.size
	if countersFit && r.BitmapBytes > 0 {
		return diag.Errorf(diag.ProfileMalformed,
			"record %d claims %d bytes of MC/DC bitmap at byte %d, but the bitmap takes %d bytes",
			index, r.BitmapBytes, int32(r.BitmapAt), h.bitmap.size).WithFix(rerunAlone)
	}
	return diag.Errorf(diag.ProfileMalformed,
		"record %d claims %s at byte %d, but the counters take %d bytes",
		index, diag.Count(r.Counters, "counter"), int32(r.CountersAt), h.counters.size).WithFix(rerunAlone)
}

// checkSharing refuses records that claim the same counters over and over.
// That keeps a small file from asking for a huge amount of memory.
func (h *Header) checkSharing(records []Record) *diag.Diagnostic {
	var claimed int64
	for i := range records {
		claimed += int64(records[i].Counters)*h.CounterSize() + int64(records[i].BitmapBytes)
	}
	present := h.counters.size + h.bitmap.size
	if claimed <= maxSharing*present+h.records.size {
		return nil
	}
	return diag.Errorf(diag.ProfileMalformed,
		"the records claim %d bytes of counters, but there are %d", claimed, present).
		At(h.records.at).WithFix(rerunAlone)
}
