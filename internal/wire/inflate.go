package wire

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/zlib"
)

// MaxInflateRatio is the most that deflate can achieve. A larger claim is damage.
const MaxInflateRatio = 1032

// MaxInflated limits one compressed block.
const MaxInflated = 1 << 30

// Making a zlib reader costs more than inflating a typical block.
var inflaters sync.Pool

// Inflate decompresses a zlib stream that should hold exactly size bytes. The caller owns the result.
// A size that the stream cannot hold is refused before anything is allocated.
func Inflate(packed []byte, size uint64) ([]byte, error) { return InflateInto(nil, packed, size) }

// InflateInto is Inflate into the storage of buffer, if that is large enough.
func InflateInto(buffer, packed []byte, size uint64) ([]byte, error) {
	if size > MaxInflated || size > uint64(len(packed))*MaxInflateRatio {
		return nil, fmt.Errorf("%d compressed bytes claim to hold %d, past the limit", len(packed), size)
	}
	reader, err := openInflater(packed)
	if err != nil {
		return nil, err
	}
	defer inflaters.Put(reader)
	if uint64(cap(buffer)) < size || buffer == nil {
		buffer = make([]byte, size)
	}
	plain := buffer[:size]
	if _, err := io.ReadFull(reader, plain); err != nil {
		return nil, err
	}
	// Reading past the end verifies the checksum.
	_, err = io.ReadFull(reader, make([]byte, 1))
	if err == nil {
		return nil, errors.New("the compressed data is longer than its header says")
	}
	if err != io.EOF {
		return nil, err
	}
	return plain, nil
}

// openInflater returns a reader of a zlib stream, from the pool if that has one.
func openInflater(packed []byte) (io.ReadCloser, error) {
	reader, reused := inflaters.Get().(io.ReadCloser)
	if !reused {
		return zlib.NewReader(bytes.NewReader(packed))
	}
	return reader, reader.(zlib.Resetter).Reset(bytes.NewReader(packed), nil)
}
