// Package wire reads binary data with every bound checked.
//
// A [Cursor] reads a structure field by field, and is asked once at the end whether all went well.
// [Order] and [Slice] serve tables that are read by offset.
package wire

import (
	"bytes"
	"encoding/binary"

	"github.com/profcov/profcov/internal/diag"
)

// Cursor reads forward through bytes. It keeps its first error and returns
// zeros after it, so callers check once, when a structure is complete.
//
// It borrows its data and never changes it. Where a method takes what, that names the thing for a message.
type Cursor struct {
	Order Order
	// Base is the offset of the data in its file or section, for messages.
	Base int64

	data []byte
	pos  int
	code diag.Code
	err  *diag.Diagnostic
}

// New returns a cursor whose errors carry the given code.
func New(data []byte, order Order, code diag.Code) *Cursor {
	return &Cursor{data: data, Order: order, code: code}
}

// Err returns the first error.
func (c *Cursor) Err() error {
	if c.err == nil {
		return nil
	}
	return c.err
}

// OK reports whether every read so far succeeded.
func (c *Cursor) OK() bool { return c.err == nil }

// Failf records an error at an offset, unless there is one already, and ends the data.
func (c *Cursor) Failf(at int, format string, args ...any) {
	if c.err == nil {
		c.err = diag.Errorf(c.code, format, args...).At(c.Base + int64(at))
	}
	c.pos = len(c.data)
}

// Offset is the position of the next byte.
func (c *Cursor) Offset() int { return c.pos }

// Remaining is the number of unread bytes.
func (c *Cursor) Remaining() int { return len(c.data) - c.pos }

// Rest returns the unread bytes without consuming them.
func (c *Cursor) Rest() []byte { return c.data[c.pos:] }

// Seek moves to an absolute position.
func (c *Cursor) Seek(what string, offset uint64) {
	if offset > uint64(len(c.data)) {
		c.Failf(c.pos, "%s should be at offset %d, but the data ends at %d", what, offset, len(c.data))
	} else if c.err == nil {
		c.pos = int(offset)
	}
}

// Align skips to the next multiple of n, or to the end if that comes first.
func (c *Cursor) Align(n int) { c.pos = min(AlignUp(c.pos, n), len(c.data)) }

// Bytes returns the next n bytes without copying them.
func (c *Cursor) Bytes(what string, n uint64) []byte {
	if n > uint64(c.Remaining()) {
		c.Failf(c.pos, "expected %d bytes of %s, but only %d remain", n, what, c.Remaining())
		return nil
	}
	start := c.pos
	c.pos += int(n)
	return c.data[start:c.pos:c.pos]
}

// Sub returns a cursor over the next n bytes. Pass it to Adopt when done.
func (c *Cursor) Sub(what string, n uint64) *Cursor {
	sub := new(Cursor) // Once this is inlined, the cursor can stay on the caller's stack.
	c.SubInto(sub, what, n)
	return sub
}

// SubInto is Sub for a cursor that is used again and again.
func (c *Cursor) SubInto(sub *Cursor, what string, n uint64) {
	sub.Order = c.Order
	sub.Base = c.Base + int64(c.pos)
	sub.data = c.Bytes(what, n)
	sub.pos = 0
	sub.code = c.code
	sub.err = nil
}

// Adopt takes over the error of a cursor made by Sub, unless c has one already.
func (c *Cursor) Adopt(sub *Cursor) {
	if c.err == nil && sub.err != nil {
		c.err = sub.err
		c.pos = len(c.data)
	}
}

// U8 reads one byte.
func (c *Cursor) U8() uint8 {
	if b := c.Bytes("a number", 1); b != nil {
		return b[0]
	}
	return 0
}

// U16 reads two bytes.
func (c *Cursor) U16() uint16 {
	if b := c.Bytes("a number", 2); b != nil {
		return c.Order.U16(b)
	}
	return 0
}

// U32 reads four bytes.
func (c *Cursor) U32() uint32 {
	// Without the call of Bytes, a report from gcov's files takes 3% less time.
	if rest := c.data[c.pos:]; len(rest) >= 4 {
		c.pos += 4
		return c.Order.U32(rest)
	}
	c.Bytes("a number", 4)
	return 0
}

// U64 reads eight bytes.
func (c *Cursor) U64() uint64 {
	if b := c.Bytes("a number", 8); b != nil {
		return c.Order.U64(b)
	}
	return 0
}

// Word reads a value of 4 or 8 bytes.
func (c *Cursor) Word(size int) uint64 {
	if size == 4 {
		return uint64(c.U32())
	}
	return c.U64()
}

// ULEB reads an unsigned LEB128 number.
func (c *Cursor) ULEB() uint64 {
	if c.pos < len(c.data) && c.data[c.pos] < 0x80 {
		c.pos++
		return uint64(c.data[c.pos-1])
	}
	v, n := binary.Uvarint(c.data[c.pos:])
	if n <= 0 {
		c.Failf(c.pos, "a variable-length number is cut short or too large")
		return 0
	}
	c.pos += n
	return v
}

// FourSmall reads four LEB128 numbers if each takes one byte. Otherwise it reads nothing, and returns nil.
func (c *Cursor) FourSmall() []byte {
	const continuationBits = 0x80808080
	next := c.data[c.pos:]
	if len(next) < 4 || binary.LittleEndian.Uint32(next)&continuationBits != 0 {
		return nil
	}
	c.pos += 4
	return next[:4]
}

// SLEB reads a signed LEB128 number.
func (c *Cursor) SLEB() (v int64) {
	for shift := 0; shift < 64; shift += 7 {
		b := c.U8()
		v |= int64(b&0x7f) << shift
		if b < 0x80 {
			// The highest bit that was read is the sign.
			unused := max(0, 64-shift-7)
			return v << unused >> unused
		}
	}
	c.Failf(c.pos, "a variable-length number is too large")
	return 0
}

// Count reads, as LEB128, the length of a list whose items take at least itemSize bytes each.
func (c *Cursor) Count(what string, itemSize int) int { return c.Fit(what, c.ULEB(), itemSize) }

// Fit returns n if that many items of at least itemSize bytes can follow, and else fails and returns 0.
// Damage often shows up as a huge length, so it is checked before anyone allocates.
func (c *Cursor) Fit(what string, n uint64, itemSize int) int {
	if left := c.Remaining(); n > uint64(left) || n*uint64(itemSize) > uint64(left) {
		c.Failf(c.pos, "%d %s cannot fit in the %d bytes that remain", n, what, left)
		return 0
	}
	return int(n)
}

// AlignUp rounds n up to a multiple of to, a power of two.
func AlignUp[N ~int | ~int64 | ~uint64](n, to N) N { return (n + to - 1) &^ (to - 1) }

// Slice returns data[offset:offset+size], or false if that is out of bounds.
func Slice(data []byte, offset, size uint64) ([]byte, bool) {
	if offset > uint64(len(data)) || size > uint64(len(data))-offset {
		return nil, false
	}
	return data[offset : offset+size : offset+size], true
}

// CString returns the bytes from offset up to the next NUL or the end.
func CString(data []byte, offset uint64) []byte {
	if offset >= uint64(len(data)) {
		return nil
	}
	text, _, _ := bytes.Cut(data[offset:], []byte{0})
	return text
}
