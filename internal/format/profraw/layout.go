// Package profraw reads the raw profiles that instrumented programs write.
//
// A file holds one part for each instrumented binary of the process, end to end:
//
//	header | build IDs | records | counters | MC/DC bitmap | uniform counters |
//	names | vtable records | vtable names | value data
//
// Everything is in the target's byte order. A record names a function and points at its counters.
//
// To read files, make one [Collector] and a [Reader] for each goroutine, call [Reader.Read] for each
// file, and then take [Collector.Profiles]. The parts that one binary wrote have equal records, so the
// collector decodes those once, and adds each further run as a plain vector of counters.
//
// Damage costs as little as it can: a file that is cut short keeps the functions whose counters are
// whole (damage.go), and records that are out of place are found by their names (repair.go).
package profraw

import "github.com/profcov/profcov/internal/wire"

// field is a u64 of the header. Sizes and paddings are in bytes. A delta is where its section
// starts, in the terms that the pointers of records use.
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

func (f field) isDelta() bool {
	return f == countersDelta || f == bitmapDelta || f == namesDelta || f == uniformDelta
}

// layout is all that differs between versions.
type layout struct {
	releases string
	// header lists the fields that follow the magic number and the version word.
	header []field
	// relative pointers count from the record that holds them.
	relative bool
	// bitmap and uniform say whether a record points into those sections.
	bitmap, uniform bool
	valueKinds      int
	// plainNames marks version 1, whose records point at their names in place of hashing them.
	plainNames bool
}

// The versions that are read, besides version 1.
const (
	OldestVersion = 4
	NewestVersion = 11
)

// layouts has a row for each known version. It never changes.
var layouts = map[int]layout{
	1: {
		releases: "LLVM 3.5 to 3.7", plainNames: true,
		header: []field{recordCount, counterCount, namesSize, countersDelta, namesDelta},
	},
	4: {
		releases: "LLVM 3.9 to 9", valueKinds: 2,
		header: []field{recordCount, counterCount, namesSize, countersDelta, namesDelta, lastValueKind},
	},
	5: {
		releases: "LLVM 10 to 12", valueKinds: 2,
		header: []field{
			recordCount, padBeforeCounters, counterCount, padAfterCounters,
			namesSize, countersDelta, namesDelta, lastValueKind,
		},
	},
	6: {
		releases: "snapshots of LLVM 13", valueKinds: 2,
		header: []field{
			recordCount, padBeforeCounters, counterCount, padAfterCounters,
			namesSize, countersDelta, namesDelta, lastValueKind, idsSize,
		},
	},
	7: {
		releases: "LLVM 13", valueKinds: 2,
		header: []field{
			idsSize, recordCount, padBeforeCounters, counterCount, padAfterCounters,
			namesSize, countersDelta, namesDelta, lastValueKind,
		},
	},
	8: {
		releases: "LLVM 14 to 17", valueKinds: 2, relative: true,
		header: []field{
			idsSize, recordCount, padBeforeCounters, counterCount, padAfterCounters,
			namesSize, countersDelta, namesDelta, lastValueKind,
		},
	},
	9: {
		releases: "LLVM 18", valueKinds: 2, relative: true, bitmap: true,
		header: []field{
			idsSize, recordCount, padBeforeCounters, counterCount, padAfterCounters, bitmapSize, padAfterBitmap,
			namesSize, countersDelta, bitmapDelta, namesDelta, lastValueKind,
		},
	},
	10: {
		releases: "LLVM 19 to 22", valueKinds: 3, relative: true, bitmap: true,
		header: []field{
			idsSize, recordCount, padBeforeCounters, counterCount, padAfterCounters, bitmapSize, padAfterBitmap,
			namesSize, countersDelta, bitmapDelta, namesDelta, vtableCount, vtableNamesSize, lastValueKind,
		},
	},
	11: {
		releases: "LLVM 23", valueKinds: 3, relative: true, bitmap: true, uniform: true,
		header: []field{
			idsSize, recordCount, padBeforeCounters, counterCount, padAfterCounters, bitmapSize, padAfterBitmap,
			uniformCount, padAfterUniform, uniformDelta,
			namesSize, countersDelta, bitmapDelta, namesDelta, vtableCount, vtableNamesSize, lastValueKind,
		},
	},
}

// Releases names the LLVM releases that write a version, or returns "" for an unknown one.
func Releases(version int) string {
	return layouts[version].releases
}

// recordLayout gives the offsets of a record's fields; 0 marks one that the version lacks.
//
//	u64 name hash | u64 function hash | counters* | uniform counters* | bitmap* | function* | values* |
//	u32 counters | u16 sites of each kind | u16 wave size | u32 bitmap bytes
type recordLayout struct {
	order       wire.Order
	pointerSize int
	relative    bool
	valueKinds  int
	// lowHalfAt is where the low 32 bits are within a pointer.
	lowHalfAt int

	bitmapPointerAt, functionPointerAt         int
	counterCountAt, siteCountsAt, bitmapSizeAt int

	// size is where the last field ends, and stride the distance to the next record.
	size, stride int
}

// The offsets that all versions but the first share. The name hash is at 0.
const (
	hashAt           = 8
	counterPointerAt = 16
)

// record places the fields of a record for one target. For version 1 it gives only the stride.
func (l layout) record(order wire.Order, pointerSize int) recordLayout {
	r := recordLayout{order: order, pointerSize: pointerSize, relative: l.relative, valueKinds: l.valueKinds}
	if order == wire.Big {
		r.lowHalfAt = pointerSize - 4
	}
	at := counterPointerAt + pointerSize
	if l.plainNames {
		return recordLayout{stride: at + pointerSize}
	}
	if l.uniform {
		at += pointerSize
	}
	if l.bitmap {
		r.bitmapPointerAt = at
		at += pointerSize
	}
	r.functionPointerAt = at
	r.counterCountAt = at + 2*pointerSize
	r.siteCountsAt = r.counterCountAt + 4
	r.size = r.siteCountsAt + 2*l.valueKinds
	if l.bitmap {
		r.bitmapSizeAt = wire.AlignUp(r.size, 4)
		r.size = r.bitmapSizeAt + 4
	}
	r.stride = wire.AlignUp(r.size, 8)
	return r
}

// padding is the number of bytes that bring a section up to a multiple of 8.
func padding[N int | int64](size N) N { return wire.AlignUp(size, 8) - size }
