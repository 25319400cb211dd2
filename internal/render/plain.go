package render

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// PlainPrefix returns how many bytes at the start of text are printable ASCII other than three special ones.
// It looks at eight at a time, since names and source text are most of what is written.
func PlainPrefix(text string, a, b, c byte) (n int) {
	const each, high = 0x0101010101010101, 0x8080808080808080
	for data := unsafe.Slice(unsafe.StringData(text), len(text)); n+8 <= len(data); n += 8 {
		w := binary.LittleEndian.Uint64(data[n:])
		// A byte gets its high bit by being past '~', or by borrowing. Only bytes after the first such one can be wrong.
		found := (w | (w + each) | (w - each*' ') | (w ^ each*uint64(a) - each) | (w ^ each*uint64(b) - each) | (w ^ each*uint64(c) - each)) & high
		if found != 0 {
			return n + bits.TrailingZeros64(found)/8
		}
	}
	for n < len(text) && text[n]-' ' <= '~'-' ' && text[n] != a && text[n] != b && text[n] != c {
		n++
	}
	return n
}
