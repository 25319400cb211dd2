package render

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// PlainPrefix returns how many bytes at the start of text are printable ASCII other than a, b
// and c, and so can be copied without escaping. It looks at eight at a time, since names and
// source text are most of what is written.
func PlainPrefix(text string, a, b, c byte) int {
	const (
		eachByte = 0x0101010101010101
		highBits = 0x8080808080808080
	)
	data := unsafe.Slice(unsafe.StringData(text), len(text))
	n := 0
	for ; n+8 <= len(data); n += 8 {
		// Each test sets the high bit of the bytes that it finds. A carry or a borrow can spoil
		// only the bytes after the first one found, and those do not matter.
		word := binary.LittleEndian.Uint64(data[n:])
		pastTilde := word | (word + eachByte)
		belowSpace := word - eachByte*' '
		isA := (word ^ eachByte*uint64(a)) - eachByte
		isB := (word ^ eachByte*uint64(b)) - eachByte
		isC := (word ^ eachByte*uint64(c)) - eachByte
		if found := (pastTilde | belowSpace | isA | isB | isC) & highBits; found != 0 {
			return n + bits.TrailingZeros64(found)/8
		}
	}
	for ; n < len(text); n++ {
		if next := text[n]; next < ' ' || next > '~' || next == a || next == b || next == c {
			break
		}
	}
	return n
}
