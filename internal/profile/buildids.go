package profile

import (
	"encoding/binary"

	"github.com/profcov/profcov/internal/wire"
)

// Raw and indexed profiles store build IDs alike: a u64 length, then the bytes, padded to 8.

// ReadBuildIDs reads IDs up to the end of the cursor, which keeps any error. It skips empty IDs.
func ReadBuildIDs(c *wire.Cursor) []string {
	var ids []string
	for c.Remaining() > 0 {
		id := c.Bytes("a build ID", c.U64())
		if len(id) > 0 {
			ids = append(ids, string(id))
		}
		c.Align(8)
	}
	return ids
}

// AppendBuildIDs encodes IDs, little-endian.
func AppendBuildIDs(dst []byte, ids []string) []byte {
	for _, id := range ids {
		dst = binary.LittleEndian.AppendUint64(dst, uint64(len(id)))
		dst = append(dst, id...)
		dst = appendPadding(dst, len(id))
	}
	return dst
}

// appendPadding adds the zeros that bring size bytes up to a multiple of 8.
func appendPadding(dst []byte, size int) []byte {
	return append(dst, make([]byte, wire.AlignUp(size, 8)-size)...)
}
