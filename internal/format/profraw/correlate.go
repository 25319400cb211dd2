package profraw

import (
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/profile"
)

// CorrelatedRecords decodes the records that stay in a binary built with -profile-correlate=binary.
// They hold addresses, so it needs those of the counters and of the bitmap.
func (h *Header) CorrelatedRecords(section []byte, counters, bitmap uint64) (records []Record, problem *diag.Diagnostic) {
	l := h.recordLayout()
	l.relative = false
	for at := 0; at+l.used <= len(section); at += l.aligned {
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

// ObjectRecords decodes the records of an object file, whose pointers mean nothing yet.
// It lays their counters end to end, and returns their size.
func (h *Header) ObjectRecords(section []byte) (records []Record, offset uint64) {
	l := h.recordLayout()
	for at := 0; at+l.used <= len(section); at += l.aligned {
		r := l.decode(section, at, 0, 0)
		r.CountersAt, r.BitmapAt, r.BitmapBytes = offset, 0, 0
		offset += uint64(r.Counters) * uint64(h.CounterSize())
		records = append(records, r)
	}
	return records, offset
}

// CounterLead is the padding before the first counter, which follows a sentinel of one byte on Windows.
func (h *Header) CounterLead() uint64 {
	return -h.fields[countersDelta] & uint64(h.CounterSize()-1)
}

// WasCollected tells whether a part without records lost them to the linker, which
// leaves its sentinels behind, or was built to do without them.
func (h *Header) WasCollected() bool {
	return !h.Kind.Has(profile.DebugCorrelated) && (h.records.size > 0 || h.names.size > 0 || h.fields[countersDelta]&7 != 0)
}

// Build is equal for the parts that one binary writes.
func (h *Header) Build() uint64 { return h.buildKey() + h.shapeKey() }
