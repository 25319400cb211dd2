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
	l.decodeInto(&r, section[at:at+l.size], int64(at), countersDelta, bitmapDelta)
	return r
}

// decodeInto is decode for the record that data starts with.
// It runs for every record of every binary, so it cuts each field to its exact size, which compiles to less.
func (l *recordLayout) decodeInto(r *Record, data []byte, at int64, countersDelta, bitmapDelta uint64) {
	order := l.order
	u16 := func(at int) uint16 { return order.U16(data[at : at+2]) }
	u32 := func(at int) uint32 { return order.U32(data[at : at+4]) }
	u64 := func(at int) uint64 { return order.U64(data[at : at+8]) }
	if l.relative {
		countersDelta -= uint64(at)
		bitmapDelta -= uint64(at)
	}
	*r = Record{}
	r.NameHash = u64(0)
	r.Hash = u64(hashAt)
	r.CountersAt = (uint64(u32(counterPointerAt+l.lowHalfAt)) - countersDelta) & offsetMask
	r.Counters = u32(l.counterCountAt)
	if l.pointerSize == 8 {
		r.address = u64(l.functionPointerAt)
	} else {
		r.address = uint64(u32(l.functionPointerAt))
	}
	r.sites[profile.CallTargets] = u16(l.siteCountsAt)
	r.sites[profile.MemOpSizes] = u16(l.siteCountsAt + 2)
	if l.valueKinds > int(profile.VTableTargets) {
		r.sites[profile.VTableTargets] = u16(l.siteCountsAt + 4)
	}
	if l.bitmapSizeAt != 0 {
		r.BitmapBytes = u32(l.bitmapSizeAt)
	}
	if r.BitmapBytes != 0 {
		r.BitmapAt = (uint64(u32(l.bitmapPointerAt+l.lowHalfAt)) - bitmapDelta) & offsetMask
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
func (h *Header) Fits(r *Record) bool { return h.bounds().hold(r) }

// bounds are what the records of a part must keep within.
type bounds struct {
	fewestCounters           uint32
	counterSize              int64
	countersSize, bitmapSize int64
}

func (h *Header) bounds() bounds {
	return bounds{
		fewestCounters: max(1, h.timestampSlots()),
		counterSize:    h.CounterSize(),
		countersSize:   h.counters.size,
		bitmapSize:     h.bitmap.size,
	}
}

func (b bounds) hold(r *Record) bool {
	countersEnd := int64(r.CountersAt) + int64(r.Counters)*b.counterSize
	bitmapEnd := int64(r.BitmapAt) + int64(r.BitmapBytes)
	return r.Counters >= b.fewestCounters && countersEnd <= b.countersSize && bitmapEnd <= b.bitmapSize
}

// decodeBatch fills a batch from evenly spaced records, which start at an offset of their section.
// It stops at the first that does not fit.
func (h *Header) decodeBatch(l *recordLayout, data []byte, at int64, batch []Record) *diag.Diagnostic {
	bounds := h.bounds()
	for i := range batch {
		r := &batch[i]
		l.decodeInto(r, data, at, h.fields[countersDelta], h.fields[bitmapDelta])
		if !bounds.hold(r) {
			return h.misfit(r, int(at/int64(l.stride))).At(h.records.at + at)
		}
		data = data[l.stride:]
		at += int64(l.stride)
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
