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

// Inflate decompresses a zlib stream that should hold exactly size bytes.
func Inflate(packed []byte, size uint64) ([]byte, error) {
	if size > MaxInflated || size > uint64(len(packed))*MaxInflateRatio {
		return nil, fmt.Errorf("%d compressed bytes claim to hold %d, past the limit", len(packed), size)
	}
	var err error
	reader, reused := inflaters.Get().(io.ReadCloser)
	if reused {
		err = reader.(zlib.Resetter).Reset(bytes.NewReader(packed), nil)
	} else {
		reader, err = zlib.NewReader(bytes.NewReader(packed))
	}
	if err != nil {
		return nil, err
	}
	defer inflaters.Put(reader)
	plain := make([]byte, size)
	if _, err := io.ReadFull(reader, plain); err != nil {
		return nil, err
	}
	// Reading past the end verifies the checksum.
	if _, err := io.ReadFull(reader, make([]byte, 1)); err == nil {
		return nil, errors.New("the compressed data is longer than its header says")
	} else if err != io.EOF {
		return nil, err
	}
	return plain, nil
}
