package profraw

import (
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/profile"
)

// A bare part has counters and no records. To correlate it is to take the records from elsewhere:
// from its binary, its debug information or its object files. These methods serve Input.Correlate.

// CorrelatedRecords decodes the records that stay in a binary built with -profile-correlate=binary.
// They hold addresses, so it needs those of the counters and of the bitmap.
func (h *Header) CorrelatedRecords(section []byte, counters, bitmap uint64) ([]Record, *diag.Diagnostic) {
	var records []Record
	l := h.recordLayout()
	l.relative = false
	for at := 0; at+l.size <= len(section); at += l.stride {
		records = append(records, l.decode(section, at, counters, bitmap))
	}
	return records, h.Check(records)
}

// Check says why records from elsewhere do not suit a part, if that is so.
func (h *Header) Check(records []Record) *diag.Diagnostic {
	for i := range records {
		if !h.Fits(&records[i]) {
			return h.misfit(&records[i], i)
		}
	}
	return h.checkSharing(records)
}

// ObjectRecords decodes the records of an object file in a known version. Their pointers mean nothing yet.
// It lays their counters end to end, and returns their size in bytes. Bitmaps are left out.
func (h *Header) ObjectRecords(section []byte, version int) (records []Record, counterBytes uint64) {
	l := layouts[version].record(h.Order, h.PointerSize)
	for at := 0; at+l.size <= len(section); at += l.stride {
		r := l.decode(section, at, 0, 0)
		r.CountersAt = counterBytes
		r.BitmapAt, r.BitmapBytes = 0, 0
		counterBytes += uint64(r.Counters) * uint64(h.CounterSize())
		records = append(records, r)
	}
	return records, counterBytes
}

// CounterLead is the padding before the first counter, which follows a sentinel of one byte on Windows.
func (h *Header) CounterLead() uint64 {
	return -h.fields[countersDelta] & uint64(h.CounterSize()-1)
}

// WasCollected tells whether a part without records lost them to the linker, which
// leaves its sentinels behind, or was built to do without them.
func (h *Header) WasCollected() bool {
	if h.Kind.Has(profile.DebugCorrelated) || h.hasOnlyUnusedNames {
		return false
	}
	countersFollowSentinel := h.fields[countersDelta]%8 != 0
	return h.records.size > 0 || h.names.size > 0 || countersFollowSentinel
}

// isBare reports counters that come with nothing to say whose they are.
func (h *Header) isBare(w *window) bool {
	return h.counters.size > 0 && (h.hasOnlyUnusedNames || w.isBlank(h.records) && w.isBlank(h.names))
}
