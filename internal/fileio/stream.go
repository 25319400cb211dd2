package fileio

import (
	"bytes"
	"io"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// Compression is how a whole file is compressed. The zero value is not at all.
type Compression string

// The compressions.
const (
	Gzip Compression = "gzip"
	Zstd Compression = "zstd"
)

// CompressionOf recognises the start of a compressed file.
func CompressionOf(head []byte) Compression {
	// pzstd starts with a frame that decoders skip.
	const gzipMagic, zstdMagic, skippedFrame = "\x1f\x8b\x08", "\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18"
	switch {
	case bytes.HasPrefix(head, []byte(gzipMagic)):
		return Gzip
	case bytes.HasPrefix(head, []byte(zstdMagic)), bytes.HasPrefix(head, []byte(skippedFrame)):
		return Zstd
	}
	return ""
}

// maxWindow bounds the memory that a header can ask for. The zstd program has the same bound.
const maxWindow = 128 << 20

// StreamHead fills as much of buffer as it can with the start of the contents, and inflates no more than that takes.
// Unlike Head, it does not trust the size. After an error, it returns what came before. It uses the source up.
func (s *Source) StreamHead(compression Compression, buffer []byte) ([]byte, error) {
	stream, err := s.stream(compression)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	head, err := io.ReadAll(io.LimitReader(stream, int64(len(buffer))))
	return buffer[:copy(buffer, head)], err
}

// StreamAll returns all the contents, up to the limit of a pipe. It does not trust the size, and uses the source up.
func (s *Source) StreamAll(path string, compression Compression) ([]byte, error) {
	stream, err := s.stream(compression)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	return readLimited(path, stream)
}

func (s *Source) stream(compression Compression) (io.ReadCloser, error) {
	var stored io.Reader = bytes.NewReader(s.data)
	if s.file != nil {
		// Some of a kernel's files wait for events and never end. Ordinary files have no deadlines.
		_ = s.file.SetReadDeadline(time.Now().Add(10 * time.Second))
		stored = s.file
	}
	switch compression {
	case Gzip:
		return gzip.NewReader(stored)
	case Zstd:
		decoder, err := zstd.NewReader(stored, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}
	return io.NopCloser(stored), nil
}
