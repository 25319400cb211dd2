package gcov

import (
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/wire"
)

// A device without files sends its data as one stream, made by GCC's __gcov_info_to_gcda. Each
// .gcda in it ends with a tag of zero. From GCC 13 on, __gcov_filename_to_gcfn can put its name before it:
//
//	u32 magic | u32 version | u32 length | name
const nameMagic = 0x6763666e

// SniffNamedStream reports whether a file starts with the name of a .gcda.
func SniffNamedStream(head []byte) bool { return hasMagic(head, nameMagic) }

// Member is one .gcda of a stream.
type Member struct {
	// Name is the path that it would have been written to, or "" if the stream does not say.
	Name string
	// Data borrows from the stream.
	Data []byte
}

// SplitStream returns the data files of a stream. A plain .gcda is a stream of one.
// After an error, the members before the damage are returned, and the damaged one is not.
func SplitStream(stream []byte) ([]Member, error) {
	var members []Member
	header := newReader(stream).Header
	r := reader{Cursor: wire.New(stream, header.Order, diag.GcovMalformed), Header: header}
	// Only GCC writes names.
	r.countsBytes = header.Version >= sinceByteLengths
	for r.Remaining() > 0 && r.OK() {
		var member Member
		if SniffNamedStream(r.Rest()) {
			r.Bytes("the header of a name", 8)
			member.Name = string(r.text())
		}
		start := r.Offset()
		r.skipData()
		if r.OK() {
			member.Data = stream[start:r.Offset()]
			members = append(members, member)
		}
	}
	return members, r.Err()
}

// skipData moves past one .gcda, with the mark at its end.
func (r reader) skipData() {
	if r.OK() && !SniffData(r.Rest()) {
		r.Failf(r.Offset(), "expected the start of a .gcda, and found %q", r.Rest()[:min(r.Remaining(), 8)])
	}
	const shortestHeader = 12
	own := newReader(r.Rest())
	r.countsBytes = own.countsBytes
	r.Bytes("a header", uint64(max(own.Offset(), shortestHeader)))
	for r.OK() && r.U32() != 0 {
		if length := r.U32(); int32(length) > 0 {
			r.Bytes("a record", r.size(length))
		}
	}
}
