package profraw

import (
	"encoding/binary"
	"slices"

	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/wire"
)

// Snapshot is the counters of one linked binary, as they are to be found in the memory of its process.
type Snapshot struct {
	Version     int
	Kind        profile.Kind
	Order       wire.Order
	PointerSize int
	BuildID     string
	Names       []byte
	// Records has addresses in place of offsets, and Addresses says where each record itself is.
	Records   []Record
	Addresses []uint64
	// Counters and Bitmap span what the records refer to.
	Counters, Bitmap Range
}

// Range is a stretch of addresses.
type Range struct{ Start, End uint64 }

func (r *Range) include(start, size uint64) {
	if r.Start == r.End {
		*r = Range{start, start}
	}
	r.Start, r.End = min(r.Start, start), max(r.End, start+size)
}

// Size is the number of bytes.
func (r Range) Size() uint64 { return r.End - r.Start }

// FindRecords decodes the records among some pieces of a binary, where isRecord knows them by address and name hash.
// Binaries do not state their version, so it is the one under which every record has counters within the given bounds.
func (s *Snapshot) FindRecords(pieces []object.Section, bounds Range, isRecord func(address, nameHash uint64) bool) bool {
	for _, s.Version = range []int{8, 10, 9, 11} {
		s.Records, s.Addresses, s.Counters, s.Bitmap = nil, nil, Range{}, Range{}
		if !slices.ContainsFunc(pieces, func(piece object.Section) bool { return !s.scan(piece, isRecord) }) &&
			bounds.Start <= s.Counters.Start && s.Counters.End <= bounds.End {
			return len(s.Records) > 0
		}
	}
	return false
}

func (s *Snapshot) header() *Header {
	h := &Header{Version: s.Version, Kind: s.Kind, Order: s.Order, PointerSize: s.PointerSize}
	h.layout, _ = layoutOf(s.Version)
	return h
}

func (s *Snapshot) scan(piece object.Section, isRecord func(address, nameHash uint64) bool) (sound bool) {
	h := s.header()
	l := h.recordLayout()
	for at := int(-piece.Address & 7); at+16 <= len(piece.Data); at += 8 {
		address := piece.Address + uint64(at)
		if !isRecord(address, s.Order.U64(piece.Data[at:])) {
			continue
		}
		if at+l.used > len(piece.Data) {
			return false
		}
		r := l.decode(piece.Data[at:], 0, 0, 0)
		// Version 9 has the size of the bitmap where 10 has a third kind of site.
		if r.Counters == 0 || s.Version == 10 && r.sites[2] != 0 && r.BitmapBytes == 0 && s.Order.Word(piece.Data[at+l.bitmapPointer:], l.pointer) != 0 {
			return false
		}
		r.CountersAt, r.BitmapAt = address+uint64(int32(r.CountersAt)), address+uint64(int32(r.BitmapAt))
		if s.Counters.include(r.CountersAt, uint64(r.Counters)*uint64(h.CounterSize())); r.BitmapBytes > 0 {
			s.Bitmap.include(r.BitmapAt, uint64(r.BitmapBytes))
		}
		s.Records, s.Addresses, at = append(s.Records, r), append(s.Addresses, address), at+l.aligned-8
	}
	return true
}

// Encode returns the raw profile that the runtime would have written, had it seen no values.
func (s *Snapshot) Encode(counters, bitmap []byte) []byte {
	h := s.header()
	l := h.recordLayout()
	order := s.Order.Appender()
	padded := func(dst, data []byte) []byte { return append(append(dst, data...), make([]byte, -len(data)&7)...) }
	var ids, values []byte
	if s.BuildID != "" {
		ids = padded(order.AppendUint64(nil, uint64(len(s.BuildID))), []byte(s.BuildID))
	}
	for f, value := range map[field]int{idsSize: len(ids), recordCount: len(s.Records), counterCount: len(counters) / int(h.CounterSize()),
		padAfterCounters: -len(counters) & 7, bitmapSize: len(bitmap), padAfterBitmap: -len(bitmap) & 7, namesSize: len(s.Names),
		countersDelta: len(s.Records) * l.aligned, bitmapDelta: len(s.Records) * l.aligned, lastValueKind: l.kinds - 1} {
		h.fields[f] = uint64(value)
	}
	file := order.AppendUint64(order.AppendUint64(nil, map[int]uint64{4: magic32, 8: magic64}[s.PointerSize]), uint64(s.Version)|uint64(s.Kind))
	for _, f := range h.layout.header {
		file = order.AppendUint64(file, h.fields[f])
	}
	file = append(file, ids...)
	spare := maxLostSitesPerRecord * len(s.Records)
	for i, r := range s.Records {
		for kind, declared := range r.sites {
			if spare -= int(declared); spare < 0 {
				r.sites[kind] = 0
			}
		}
		toEnd := uint64((len(s.Records) - i) * l.aligned)
		r.CountersAt, r.BitmapAt = toEnd+r.CountersAt-s.Counters.Start, toEnd+r.BitmapAt-s.Bitmap.Start
		file, values = l.appendRecord(file, order, &r), appendEmptySites(values, order, &r)
	}
	return append(padded(padded(padded(file, counters), bitmap), s.Names), values...)
}

func (l *recordLayout) appendRecord(dst []byte, order binary.AppendByteOrder, r *Record) []byte {
	record := make([]byte, l.aligned)
	putPointer := func(at int, value uint64) {
		if l.pointer == 4 {
			order.AppendUint32(record[:at], uint32(value))
		} else {
			order.AppendUint64(record[:at], value)
		}
	}
	order.AppendUint64(order.AppendUint64(record[:0], r.NameHash), r.Hash)
	putPointer(counterPointerAt, r.CountersAt)
	order.AppendUint32(record[:l.counters], r.Counters)
	for kind := range l.kinds {
		order.AppendUint16(record[:l.sites+2*kind], r.sites[kind])
	}
	if r.BitmapBytes > 0 {
		putPointer(l.bitmapPointer, r.BitmapAt)
		order.AppendUint32(record[:l.bitmapBytes], r.BitmapBytes)
	}
	return append(dst, record...)
}

func appendEmptySites(dst []byte, order binary.AppendByteOrder, r *Record) []byte {
	var body []byte
	var kinds uint32
	for kind, sites := range r.sites {
		if sites > 0 {
			body = append(order.AppendUint32(order.AppendUint32(body, uint32(kind)), uint32(sites)), make([]byte, wire.AlignUp(int(sites), 8))...)
			kinds++
		}
	}
	if kinds == 0 {
		return dst
	}
	return append(order.AppendUint32(order.AppendUint32(dst, uint32(8+len(body))), kinds), body...)
}
