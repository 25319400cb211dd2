package profraw

import (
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
func (l *recordLayout) decode(section []byte, at int, countersDelta, bitmapDelta uint64) (r Record) {
	l.decodeInto(&r, section[at:], int64(at), countersDelta, bitmapDelta)
	return r
}

// decodeInto is decode for the record that data starts with.
func (l *recordLayout) decodeInto(r *Record, data []byte, at int64, countersDelta, bitmapDelta uint64) {
	data = data[:l.size]
	if l.relative {
		countersDelta -= uint64(at)
		bitmapDelta -= uint64(at)
	}
	order := l.order
	*r = Record{}
	r.NameHash = order.U64(data)
	r.Hash = order.U64(data[hashAt:])
	r.CountersAt = (order.Word(data[counterPointerAt:], l.pointerSize) - countersDelta) & offsetMask
	r.Counters = order.U32(data[l.counterCountAt:])
	r.address = order.Word(data[l.functionPointerAt:], l.pointerSize)
	for kind := range l.valueKinds {
		r.sites[kind] = order.U16(data[l.siteCountsAt+2*kind:])
	}
	if l.bitmapSizeAt != 0 {
		r.BitmapBytes = order.U32(data[l.bitmapSizeAt:])
	}
	if r.BitmapBytes != 0 {
		r.BitmapAt = (order.Word(data[l.bitmapPointerAt:], l.pointerSize) - bitmapDelta) & offsetMask
	}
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

// decodeBatch fills a batch from evenly spaced records, which start at an offset of their section.
// It stops at the first that does not fit.
func (h *Header) decodeBatch(l *recordLayout, data []byte, offset int64, batch []Record) *diag.Diagnostic {
	for i := range batch {
		at := offset + int64(i*l.stride)
		l.decodeInto(&batch[i], data[i*l.stride:], at, h.fields[countersDelta], h.fields[bitmapDelta])
		if !h.Fits(&batch[i]) {
			return h.misfit(&batch[i], int(at)/l.stride).At(h.records.at + at)
		}
	}
	return nil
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
	return h.checkClaims(h.listOf(records).claimedBytes)
}

// checkClaims is checkSharing for records that point at so many bytes in all.
func (h *Header) checkClaims(claimed int64) *diag.Diagnostic {
	present := h.counters.size + h.bitmap.size
	if claimed <= maxSharing*present+h.records.size {
		return nil
	}
	return diag.Errorf(diag.ProfileMalformed,
		"the records claim %d bytes of counters, but there are %d", claimed, present).
		At(h.records.at).WithFix(rerunAlone)
}
