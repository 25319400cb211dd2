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

// Block is the names of one object file, as they are stored.
type Block struct {
	Data       []byte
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
	block := Block{PlainSize: c.ULEB()}
	size := c.ULEB()
	if block.Compressed = size != 0; !block.Compressed {
		size = block.PlainSize
	}
	block.Data = c.Bytes("names", size)
	return block, c.OK()
}

// PlausibleBlock returns the block that data starts with and its size, or 0 if it looks like none.
// It is cheap enough to try at every offset.
func PlausibleBlock(data []byte) (Block, int) {
	const zlibDeflate = 0x78
	plain, first := binary.Uvarint(data)
	if plain == 0 {
		return Block{}, 0
	}
	packed, second := binary.Uvarint(data[first:])
	if second <= 0 {
		return Block{}, 0
	}
	body, fits := wire.Slice(data, uint64(first+second), cmp.Or(packed, plain))
	if !fits || packed != 0 && body[0] != zlibDeflate || packed == 0 && bytes.IndexByte(body, 0) >= 0 {
		return Block{}, 0
	}
	return Block{body, plain, packed != 0}, first + second + len(body)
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

func (b Block) text() (string, error) {
	if !b.Compressed {
		return string(b.Data), nil
	}
	plain, err := wire.Inflate(b.Data, b.PlainSize)
	if err != nil {
		return "", diag.Errorf(diag.NamesMalformed, "cannot inflate function names: %v", err)
	}
	return unsafe.String(unsafe.SliceData(plain), len(plain)), nil
}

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

// AppendSection encodes names as one stored block.
func AppendSection(dst []byte, names []string) []byte {
	joined := strings.Join(names, separator)
	return append(append(binary.AppendUvarint(dst, uint64(len(joined))), 0), joined...)
}
