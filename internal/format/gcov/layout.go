// Package gcov reads the notes (.gcno) and data (.gcda) that --coverage builds of GCC and clang write.
//
// Both are a header and then records, in the byte order of the machine that wrote that file:
//
//	u32 magic | u32 version | u32 stamp | {u32 tag | u32 length | contents}...
//
// The notes hold each function's flow graph. The data holds counts for the arcs that are not on its spanning tree.
//
// A caller makes a Unit with ReadNotes, gives it each .gcda with AddData, and then asks it once for its Sources.
package gcov

import (
	"fmt"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/wire"
)

const (
	notesMagic = 0x67636e6f
	dataMagic  = 0x67636461

	tagFunction        = 0x01000000
	tagBlocks          = 0x01410000
	tagArcs            = 0x01430000
	tagLines           = 0x01450000
	tagConditions      = 0x01470000
	tagArcCounts       = 0x01a10000
	tagConditionCounts = 0x01b10000
	tagObjectSummary   = 0xa1000000
	tagProgramSummary  = 0xa3000000
)

// Version is that of GCC, as 100 times the major number plus the minor one.
type Version int

// The first version to have each feature.
const (
	oldestVersion      Version = 304
	sinceGraphChecksum Version = 407
	sinceEarlyExit     Version = 408
	sinceColumns       Version = 800
	// SinceDirectory is also where programs are no longer counted.
	SinceDirectory   Version = 900
	sinceByteLengths Version = 1200
)

// String returns the version as "12.2".
func (v Version) String() string { return fmt.Sprintf("%d.%d", v/100, v%100) }

// versionOf decodes stamps such as "408*" and, from GCC 7 on, "B22*".
func versionOf(stamp uint32) Version {
	first := Version(stamp >> 24)
	second := Version(stamp>>16&0xff) - '0'
	third := Version(stamp>>8&0xff) - '0'
	if first >= 'A' {
		return ((first-'A')*10+second)*100 + third
	}
	return (first-'0')*100 + second*10 + third
}

func hasMagic(head []byte, magic uint32) bool {
	return len(head) >= 4 && (wire.Little.U32(head) == magic || wire.Big.U32(head) == magic)
}

// SniffNotes reports whether a file starts like a .gcno.
func SniffNotes(head []byte) bool { return hasMagic(head, notesMagic) }

// SniffData reports whether a file starts like a .gcda. GCC's sample profiles have the same magic.
func SniffData(head []byte) bool { return hasMagic(head, dataMagic) }

// Header starts both kinds of file. A compilation gives its notes and its data the same stamp.
type Header struct {
	Version Version
	Stamp   uint32
	Order   wire.Order
}

// ReadHeader reads the start of notes or data.
func ReadHeader(data []byte) (Header, error) {
	r := newReader(data)
	return r.Header, r.Err()
}

// reader reads a file or one record of it, in the layout of the file's version. Its copies share one cursor.
type reader struct {
	*wire.Cursor
	Header
	// countsBytes is set if lengths are in bytes, not in words.
	countsBytes bool
}

// newReader reads the header, and leaves the reader after it.
func newReader(data []byte) reader {
	order := wire.Little
	if len(data) > 0 && data[0] == 'g' { // "gcno" or "gcda"
		order = wire.Big
	}
	r := reader{Cursor: wire.New(data, order, diag.GcovMalformed)}
	isNotes := r.U32() == notesMagic
	version := versionOf(r.U32())
	r.Header = Header{Version: version, Stamp: r.U32(), Order: order}
	if r.Version < oldestVersion {
		r.Failf(4, "format %s is unknown", r.Version)
	}
	if r.Version < sinceByteLengths {
		return r
	}

	// The version alone does not tell the layout, so the next word does. Under -coverage-version, clang states
	// any version and keeps the layout of GCC 11. GCC 12.0 counted bytes for some months before it had a checksum.
	ahead := *r.Cursor
	next := ahead.U32()
	isClangs := isNotes && next == clangDirectoryWords || !isNotes && next == tagFunction
	lacksChecksum := r.Version == sinceByteLengths && (isNotes && next != 0 || next == tagObjectSummary)
	r.countsBytes = !isClangs
	if !isClangs && !lacksChecksum {
		r.U32() // checksum, which is 0 in notes
	}
	return r
}

// clangDirectoryWords is the length of the directory in clang's notes, which is always ".".
const clangDirectoryWords = 1

// size converts a stated length to bytes.
func (r reader) size(length uint32) uint64 {
	if !r.countsBytes {
		return 4 * uint64(length)
	}
	return uint64(length)
}

// text reads a string that has its length before it.
func (r reader) text() []byte { return wire.CString(r.Bytes("a string", r.size(r.U32())), 0) }

// count is stored as two words, the low one first.
func (r reader) count() uint64 { return uint64(r.U32()) | uint64(r.U32())<<32 }

// eachRecord reads the records to the end of the file, and reports whether a tag of zero marked that end.
// GCC writes a record of nothing but zeros as a negative length: its body is empty, and zeros is its size.
func (r reader) eachRecord(read func(tag uint32, body reader, zeros uint64)) (marked bool) {
	// One body serves all records, so that none allocates.
	body := r
	body.Cursor = new(wire.Cursor)
	for r.Remaining() > 0 {
		tag := r.U32()
		if tag == 0 {
			if r.Remaining() > 4 {
				r.Failf(r.Offset()-4, "the records end %d bytes before the file, as they do if a crash has left zeros",
					r.Remaining())
			}
			return r.OK()
		}
		var zeros uint64
		length := r.U32()
		if int32(length) < 0 {
			zeros = r.size(-length)
			length = 0
		}
		r.SubInto(body.Cursor, "a record", r.size(length))
		if r.OK() {
			read(tag, body, zeros)
			r.Adopt(body.Cursor)
		}
	}
	return false
}
