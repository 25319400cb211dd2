package wire

import (
	"encoding/binary"
	"math/bits"
)

// Order is a byte order. Unlike binary.ByteOrder it is no interface, so reads inline.
// Its methods panic on a slice that is too short, so take the slice from Cursor.Bytes or Slice.
type Order bool

// The two byte orders.
const (
	Little Order = false
	Big    Order = true
)

func (o Order) String() string {
	if o == Big {
		return "big-endian"
	}
	return "little-endian"
}

// Appender writes in this order.
func (o Order) Appender() binary.AppendByteOrder {
	if o == Big {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

// U16 reads the start of b.
func (o Order) U16(b []byte) uint16 {
	v := binary.LittleEndian.Uint16(b)
	if o == Big {
		return bits.ReverseBytes16(v)
	}
	return v
}

// U32 reads the start of b.
func (o Order) U32(b []byte) uint32 {
	v := binary.LittleEndian.Uint32(b)
	if o == Big {
		return bits.ReverseBytes32(v)
	}
	return v
}

// U64 reads the start of b.
func (o Order) U64(b []byte) uint64 {
	v := binary.LittleEndian.Uint64(b)
	if o == Big {
		return bits.ReverseBytes64(v)
	}
	return v
}

// Word reads a value of 4 or 8 bytes from the start of b.
func (o Order) Word(b []byte, size int) uint64 {
	if size == 4 {
		return uint64(o.U32(b))
	}
	return o.U64(b)
}
