package profraw

import (
	"encoding/binary"

	"github.com/profcov/profcov/internal/wire"
)

// Encode returns the raw profile that the runtime would have written, had it seen no values.
// It takes the bytes of the ranges s.Counters and s.Bitmap, and changes nothing.
func (s *Snapshot) Encode(counters, bitmap []byte) []byte {
	h := s.header()
	l := h.recordLayout()
	order := s.Order.Appender()
	var ids []byte
	if s.BuildID != "" {
		ids = order.AppendUint64(nil, uint64(len(s.BuildID)))
		ids = appendPadded(ids, []byte(s.BuildID))
	}
	// For their pointers, both the counters and the bitmap are taken to start where the records end.
	recordsEnd := uint64(len(s.Records) * l.stride)
	h.fields = [fieldCount]uint64{
		idsSize:          uint64(len(ids)),
		recordCount:      uint64(len(s.Records)),
		counterCount:     uint64(len(counters)) / uint64(h.CounterSize()),
		padAfterCounters: uint64(padding(len(counters))),
		bitmapSize:       uint64(len(bitmap)),
		padAfterBitmap:   uint64(padding(len(bitmap))),
		namesSize:        uint64(len(s.Names)),
		countersDelta:    recordsEnd,
		bitmapDelta:      recordsEnd,
		lastValueKind:    uint64(l.valueKinds - 1),
	}
	file := append(h.encode(), ids...)

	var values []byte
	emptySitesLeft := maxLostSitesPerRecord * len(s.Records)
	for i, record := range s.Records {
		for kind, declared := range record.sites {
			emptySitesLeft -= int(declared)
			if emptySitesLeft < 0 {
				record.sites[kind] = 0
			}
		}
		toRecordsEnd := recordsEnd - uint64(i*l.stride)
		record.CountersAt += toRecordsEnd - s.Counters.Start
		record.BitmapAt += toRecordsEnd - s.Bitmap.Start
		file = l.appendRecord(file, &record)
		values = appendEmptySites(values, order, &record)
	}
	file = appendPadded(file, counters)
	file = appendPadded(file, bitmap)
	file = appendPadded(file, s.Names)
	return append(file, values...)
}

func appendPadded(dst, data []byte) []byte {
	dst = append(dst, data...)
	return append(dst, make([]byte, padding(len(data)))...)
}

// encode returns the header as it is stored, without its build IDs.
func (h *Header) encode() []byte {
	order := h.Order.Appender()
	var magic uint64 = magic64
	if h.PointerSize == 4 {
		magic = magic32
	}
	data := order.AppendUint64(nil, magic)
	data = order.AppendUint64(data, uint64(h.Version)|uint64(h.Kind))
	for _, f := range h.layout.header {
		data = order.AppendUint64(data, h.fields[f])
	}
	return data
}

// appendRecord encodes a record whose CountersAt and BitmapAt hold the pointers as they are to be stored.
func (l *recordLayout) appendRecord(dst []byte, r *Record) []byte {
	order := l.order.Appender()
	data := make([]byte, l.stride)
	put := func(at, size int, value uint64) {
		// Appending to a prefix of data overwrites the bytes that follow it.
		switch size {
		case 2:
			order.AppendUint16(data[:at], uint16(value))
		case 4:
			order.AppendUint32(data[:at], uint32(value))
		default:
			order.AppendUint64(data[:at], value)
		}
	}
	put(0, 8, r.NameHash)
	put(hashAt, 8, r.Hash)
	put(counterPointerAt, l.pointerSize, r.CountersAt)
	put(l.counterCountAt, 4, uint64(r.Counters))
	for kind := range l.valueKinds {
		put(l.siteCountsAt+2*kind, 2, uint64(r.sites[kind]))
	}
	if r.BitmapBytes > 0 {
		put(l.bitmapPointerAt, l.pointerSize, r.BitmapAt)
		put(l.bitmapSizeAt, 4, uint64(r.BitmapBytes))
	}
	return append(dst, data...)
}

// appendEmptySites encodes value data, as profile.ReadSites reads it, in which no site has a value.
// A record without sites has no value data.
func appendEmptySites(dst []byte, order binary.AppendByteOrder, r *Record) []byte {
	var body []byte
	var kinds uint32
	for kind, sites := range r.sites {
		if sites == 0 {
			continue
		}
		kinds++
		body = order.AppendUint32(body, uint32(kind))
		body = order.AppendUint32(body, uint32(sites))
		body = append(body, make([]byte, wire.AlignUp(int(sites), 8))...)
	}
	if kinds == 0 {
		return dst
	}
	dst = order.AppendUint32(dst, uint32(8+len(body)))
	dst = order.AppendUint32(dst, kinds)
	return append(dst, body...)
}
