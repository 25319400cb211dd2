// Package profraw reads the raw profiles that instrumented programs write.
//
// A file holds one part for each instrumented binary of the process, end to end:
//
//	header | build IDs | records | counters | MC/DC bitmap | uniform counters |
//	names | vtable records | vtable names | value data
//
// Everything is in the target's byte order.
package profraw

import "github.com/profcov/profcov/internal/wire"

// field is a u64 of the header.
type field uint8

const (
	idsSize field = iota
	recordCount
	padBeforeCounters
	counterCount
	padAfterCounters
	bitmapSize
	padAfterBitmap
	uniformCount
	padAfterUniform
	uniformDelta
	namesSize
	countersDelta
	bitmapDelta
	namesDelta
	vtableCount
	vtableNamesSize
	lastValueKind
	fieldCount
)

// layout is all that differs between versions.
type layout struct {
	releases string
	header   []field
	// relative pointers count from the record that holds them.
	relative        bool
	bitmap, uniform bool
	valueKinds      int
	plainNames      bool
}

// The versions that layoutOf knows, besides version 1.
const (
	OldestVersion = 4
	NewestVersion = 11
)

func layoutOf(version int) (layout, bool) {
	withIDs := []field{idsSize, recordCount, padBeforeCounters, counterCount, padAfterCounters, namesSize, countersDelta, namesDelta, lastValueKind}
	switch version {
	case 1:
		return layout{releases: "LLVM 3.5 to 3.7", plainNames: true, header: []field{recordCount, counterCount, namesSize, countersDelta, namesDelta}}, true
	case 4:
		return layout{releases: "LLVM 3.9 to 9", valueKinds: 2,
			header: []field{recordCount, counterCount, namesSize, countersDelta, namesDelta, lastValueKind}}, true
	case 5:
		return layout{releases: "LLVM 10 to 12", valueKinds: 2, header: withIDs[1:]}, true
	case 6:
		return layout{releases: "snapshots of LLVM 13", valueKinds: 2, header: append(withIDs[1:], idsSize)}, true
	case 7:
		return layout{releases: "LLVM 13", valueKinds: 2, header: withIDs}, true
	case 8:
		return layout{releases: "LLVM 14 to 17", valueKinds: 2, relative: true, header: withIDs}, true
	case 9:
		return layout{releases: "LLVM 18", valueKinds: 2, relative: true, bitmap: true,
			header: []field{idsSize, recordCount, padBeforeCounters, counterCount, padAfterCounters, bitmapSize, padAfterBitmap,
				namesSize, countersDelta, bitmapDelta, namesDelta, lastValueKind}}, true
	case 10:
		return layout{releases: "LLVM 19 to 22", valueKinds: 3, relative: true, bitmap: true,
			header: []field{idsSize, recordCount, padBeforeCounters, counterCount, padAfterCounters, bitmapSize, padAfterBitmap,
				namesSize, countersDelta, bitmapDelta, namesDelta, vtableCount, vtableNamesSize, lastValueKind}}, true
	case 11:
		return layout{releases: "LLVM 23", valueKinds: 3, relative: true, bitmap: true, uniform: true,
			header: []field{idsSize, recordCount, padBeforeCounters, counterCount, padAfterCounters, bitmapSize, padAfterBitmap,
				uniformCount, padAfterUniform, uniformDelta,
				namesSize, countersDelta, bitmapDelta, namesDelta, vtableCount, vtableNamesSize, lastValueKind}}, true
	}
	return layout{}, false
}

// Releases names the LLVM releases that write a version.
func Releases(version int) string {
	l, _ := layoutOf(version)
	return l.releases
}

// recordLayout gives the offsets of a record's fields; 0 marks one that the version lacks.
//
//	u64 name hash | u64 function hash | counters* | uniform counters* | bitmap* | function* | values* |
//	u32 counters | u16 sites of each kind | u16 wave size | u32 bitmap bytes
type recordLayout struct {
	order                      wire.Order
	pointer                    int
	relative                   bool
	bitmapPointer, function    int
	counters, sites, kinds     int
	bitmapBytes, used, aligned int
}

const counterPointerAt = 16

func (l layout) record(order wire.Order, pointer int) recordLayout {
	r := recordLayout{order: order, pointer: pointer, relative: l.relative, kinds: l.valueKinds}
	at := counterPointerAt + pointer
	if l.plainNames {
		return recordLayout{aligned: at + pointer}
	}
	if l.uniform {
		at += pointer
	}
	if l.bitmap {
		r.bitmapPointer = at
		at += pointer
	}
	r.function = at
	r.counters = at + 2*pointer
	r.sites = r.counters + 4
	r.used = r.sites + 2*l.valueKinds
	if l.bitmap {
		r.bitmapBytes = wire.AlignUp(r.used, 4)
		r.used = r.bitmapBytes + 4
	}
	r.aligned = wire.AlignUp(r.used, 8)
	return r
}
