package symtab

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"iter"
	"strings"
	"unsafe"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/wire"
)

// A names section is a run of blocks, one for each object file, with zero bytes
// allowed between them:
//
//	LEB128 plain size | LEB128 compressed size, 0 if stored | names joined by byte 1

const separator = "\x01"

// Block is the names of one object file, as they are stored. It borrows Data from its section.
type Block struct {
	Data []byte
	// PlainSize is the size of the names with their separators, once they are inflated.
	PlainSize  uint64
	Compressed bool
}

// NextBlock reads the block at the cursor, after any padding. It returns false at the end or on an error.
func NextBlock(c *wire.Cursor) (Block, bool) {
	for c.Remaining() > 0 && c.Rest()[0] == 0 {
		c.U8()
	}
	if c.Remaining() == 0 {
		return Block{}, false
	}
	plainSize := c.ULEB()
	packedSize := c.ULEB()
	data := c.Bytes("names", cmp.Or(packedSize, plainSize))
	return Block{Data: data, PlainSize: plainSize, Compressed: packedSize != 0}, c.OK()
}

// PlausibleBlock returns the block that data starts with and its size, or 0 if it looks like none.
// It is cheap enough to try at every offset.
func PlausibleBlock(data []byte) (Block, int) {
	plainSize, plainWidth := binary.Uvarint(data)
	if plainSize == 0 {
		return Block{}, 0
	}
	packedSize, packedWidth := binary.Uvarint(data[plainWidth:])
	if packedWidth <= 0 {
		return Block{}, 0
	}
	headerSize := plainWidth + packedWidth
	body, fits := wire.Slice(data, uint64(headerSize), cmp.Or(packedSize, plainSize))
	block := Block{Data: body, PlainSize: plainSize, Compressed: packedSize != 0}
	if !fits || !block.looksLikeNames() {
		return Block{}, 0
	}
	return block, headerSize + len(body)
}

// looksLikeNames reports whether a block that is not empty starts as a zlib stream does, or is text.
func (b Block) looksLikeNames() bool {
	const zlibDeflate = 0x78
	if b.Compressed {
		return b.Data[0] == zlibDeflate
	}
	return bytes.IndexByte(b.Data, 0) < 0
}

// Hashes returns the hashes of the names that can be read from a section.
func Hashes(section []byte) []uint64 {
	names, _ := ReadSection(section)
	hashes := make([]uint64, len(names))
	for i, name := range names {
		hashes[i] = Hash(name)
	}
	return hashes
}

// Names inflates the block. The names do not refer to its bytes.
func (b Block) Names() (iter.Seq[string], error) {
	text, err := b.text()
	return strings.SplitSeq(text, separator), err
}

// text returns the names with their separators, in memory of its own.
func (b Block) text() (string, error) {
	plain, err := b.plain(nil)
	return asString(plain), err
}

// plain is text in the storage of buffer, if that is large enough.
func (b Block) plain(buffer []byte) ([]byte, error) {
	if !b.Compressed {
		return append(buffer[:0], b.Data...), nil
	}
	plain, err := wire.InflateInto(buffer, b.Data, b.PlainSize)
	if err != nil {
		return nil, diag.Errorf(diag.NamesMalformed, "cannot inflate function names: %v", err)
	}
	return plain, nil
}

// asString returns a string that shares its bytes. They must not change while it is in use.
func asString(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// ReadSection returns every name that can be read from a section, and the first error.
func ReadSection(section []byte) ([]string, error) {
	var all []string
	c := wire.New(section, wire.Little, diag.NamesMalformed)
	for {
		block, ok := NextBlock(c)
		if !ok {
			return all, c.Err()
		}
		names, err := block.Names()
		if err != nil {
			return all, err
		}
		for name := range names {
			all = append(all, name)
		}
	}
}

// AppendSection encodes names as one block that is not compressed.
func AppendSection(dst []byte, names []string) []byte {
	const notCompressed = 0
	joined := strings.Join(names, separator)
	dst = binary.AppendUvarint(dst, uint64(len(joined)))
	dst = append(dst, notCompressed)
	return append(dst, joined...)
}
