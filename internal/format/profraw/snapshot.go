package profraw

import (
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/wire"
)

// Snapshot is the counters of one linked binary, as they are to be found in the memory of its process.
// It makes a raw profile for a process that wrote none, such as one that dumped core.
//
// The caller sets Kind, Order, PointerSize, BuildID and Names. FindRecords sets the rest.
// The caller then fetches the ranges Counters and Bitmap from memory, and passes them to Encode.
type Snapshot struct {
	Version     int
	Kind        profile.Kind
	Order       wire.Order
	PointerSize int
	BuildID     string
	Names       []byte // the section of names, as it is stored
	// Records has addresses in place of offsets, and Addresses says where each record itself is.
	// Addresses is empty if the program does not load its records.
	Records   []Record
	Addresses []uint64
	// Counters and Bitmap span what the records refer to.
	Counters, Bitmap Range
}

// Range is a stretch of addresses, from Start up to but not including End.
type Range struct{ Start, End uint64 }

// include widens the range, or replaces it if it is empty.
func (r *Range) include(start, size uint64) {
	if r.Start == r.End {
		*r = Range{Start: start, End: start}
	}
	r.Start = min(r.Start, start)
	r.End = max(r.End, start+size)
}

func (r Range) contains(inner Range) bool { return r.Start <= inner.Start && inner.End <= r.End }

// Size is the number of bytes.
func (r Range) Size() uint64 { return r.End - r.Start }

// FindRecords decodes the records among some pieces of a binary, and reports whether there are any.
// isRecord knows a record by its address and its name hash. Binaries do not state their version, so
// it is the first under which every record is sound and has its counters within bounds.
func (s *Snapshot) FindRecords(
	pieces []object.Section, bounds Range, isRecord func(address, nameHash uint64) bool,
) bool {
	for _, version := range []int{8, 10, 9, 11} {
		s.startOver(version)
		if s.scanAll(pieces, isRecord) && bounds.contains(s.Counters) {
			return len(s.Records) > 0
		}
	}
	return false
}

func (s *Snapshot) startOver(version int) {
	s.Version = version
	s.Records, s.Addresses = nil, nil
	s.Counters, s.Bitmap = Range{}, Range{}
}

// header returns a header for the snapshot's version and target, with all fields 0.
func (s *Snapshot) header() *Header {
	return &Header{
		Version:     s.Version,
		Kind:        s.Kind,
		Order:       s.Order,
		PointerSize: s.PointerSize,
		layout:      layouts[s.Version],
	}
}

func (s *Snapshot) scanAll(pieces []object.Section, isRecord func(address, nameHash uint64) bool) (sound bool) {
	for _, piece := range pieces {
		if !s.scan(piece, isRecord) {
			return false
		}
	}
	return true
}

// scan keeps the records of one piece. It stops at the first that cannot be of the current version.
func (s *Snapshot) scan(piece object.Section, isRecord func(address, nameHash uint64) bool) (sound bool) {
	h := s.header()
	l := h.recordLayout()
	firstAligned := int(wire.AlignUp(piece.Address, 8) - piece.Address)
	for at := firstAligned; at+counterPointerAt <= len(piece.Data); {
		address := piece.Address + uint64(at)
		data := piece.Data[at:]
		if !isRecord(address, s.Order.U64(data)) {
			at += 8
			continue
		}
		if len(data) < l.size {
			return false
		}
		record := l.decode(data, 0, 0, 0)
		if record.Counters == 0 || s.Version == 10 && looksLikeVersion9(&l, data, &record) {
			return false
		}
		s.keep(record, address, uint64(h.CounterSize()))
		at += l.stride
	}
	return true
}

// looksLikeVersion9 judges a record that was decoded as version 10. The two are of one size, but 9
// has the size of the bitmap where 10 has a third kind of site. The pointer to the bitmap gives it away.
func looksLikeVersion9(l *recordLayout, data []byte, record *Record) bool {
	if record.sites[profile.VTableTargets] == 0 || record.BitmapBytes != 0 {
		return false
	}
	return l.order.Word(data[l.bitmapPointerAt:], l.pointerSize) != 0
}

// keep adds the record that lies at an address. Its pointers are signed distances from there.
func (s *Snapshot) keep(record Record, address, counterSize uint64) {
	record.CountersAt = address + uint64(int32(record.CountersAt))
	record.BitmapAt = address + uint64(int32(record.BitmapAt))
	s.add(record, counterSize)
	s.Addresses = append(s.Addresses, address)
}

// add keeps a record that holds addresses.
func (s *Snapshot) add(record Record, counterSize uint64) {
	s.Counters.include(record.CountersAt, uint64(record.Counters)*counterSize)
	if record.BitmapBytes > 0 {
		s.Bitmap.include(record.BitmapAt, uint64(record.BitmapBytes))
	}
	s.Records = append(s.Records, record)
}
