package profile

import (
	"encoding/binary"

	"github.com/profcov/profcov/internal/wire"
)

// Raw and indexed profiles store build IDs alike: a u64 length, then the bytes, padded to 8.

// ReadBuildIDs reads IDs up to the end of the cursor.
func ReadBuildIDs(c *wire.Cursor) []string {
	var ids []string
	for c.Remaining() > 0 {
		if id := c.Bytes("a build ID", c.U64()); len(id) > 0 {
			ids = append(ids, string(id))
		}
		c.Align(8)
	}
	return ids
}

// AppendBuildIDs encodes IDs, little-endian.
func AppendBuildIDs(dst []byte, ids []string) []byte {
	for _, id := range ids {
		dst = append(binary.LittleEndian.AppendUint64(dst, uint64(len(id))), id...)
		dst = append(dst, make([]byte, -len(id)&7)...)
	}
	return dst
}
