package profraw

import (
	"bytes"
	"io"
	"iter"

	"github.com/profcov/profcov/internal/bulk"
)

// window reads ranges of a file through one buffer. Most profiles need only
// their header and counters, a small share of the file.
type window struct {
	file   io.ReaderAt
	size   int64
	buffer []byte
	at     int64 // where buffer starts in the file
	err    error // the first failure to read
}

const (
	// minRead lets one system call fetch a header with its build IDs, or a whole small file.
	minRead = 4096
	// chunkSize is how much of a large section is read at a time. It fits in the processor's cache.
	chunkSize = 128 << 10
)

// open turns to another file, and keeps the memory of the buffer.
func (w *window) open(file io.ReaderAt, size int64) {
	*w = window{file: file, size: size, buffer: w.buffer[:0]}
}

// get returns as much of a range as the file has. The bytes last until a range outside them is asked for.
func (w *window) get(e extent) []byte {
	e.size = min(e.size, w.size-e.at)
	if e.size <= 0 {
		return nil
	}
	if e.at < w.at || e.end() > w.at+int64(len(w.buffer)) {
		wanted := max(e.size, minRead)
		w.load(e.at, min(wanted, w.size-e.at))
	}
	return w.buffer[e.at-w.at:][:e.size]
}

// rest returns the file from an offset to its end.
func (w *window) rest(at int64) []byte { return w.get(extent{at: at, size: w.size - at}) }

// prefetch loads a range with one read. Ranges within it then cost no more, and stay valid together.
func (w *window) prefetch(from, to int64) { w.get(extent{at: from, size: to - from}) }

// prefetchSome is prefetch for at most a chunk.
func (w *window) prefetchSome(from, to int64) { w.prefetch(from, min(to, from+chunkSize)) }

// chunks gives as much of a range as the file has, a piece at a time, each with its offset within the range.
// All pieces but the last are a multiple of unit. It stops once the window has an error.
func (w *window) chunks(e extent, unit int) iter.Seq2[int64, []byte] {
	return func(yield func(int64, []byte) bool) {
		size := min(e.size, w.size-e.at)
		step := int64(chunkSize - chunkSize%unit)
		for offset := int64(0); offset < size; offset += step {
			data := w.get(extent{at: e.at + offset, size: min(step, size-offset)})
			if w.err != nil || !yield(offset, data) {
				return
			}
		}
	}
}

// isBlank reports a range that is empty or all zeros.
func (w *window) isBlank(e extent) bool {
	for _, data := range w.chunks(e, 1) {
		if leadingZeros(data) < len(data) {
			return false
		}
	}
	return w.err == nil
}

// skipZeros returns the offset of the next byte that is not zero, or the end of the file.
func (w *window) skipZeros(at int64) int64 {
	for at < w.size {
		data := w.get(extent{at: at, size: minRead})
		zeros := leadingZeros(data)
		at += int64(zeros)
		if zeros < len(data) {
			break
		}
	}
	return at
}

func leadingZeros(data []byte) int { return len(data) - len(bytes.TrimLeft(data, "\x00")) }

func (w *window) load(at, size int64) {
	w.at = at
	w.buffer = bulk.Grow(w.buffer[:0], int(size))[:size]
	n, err := w.file.ReadAt(w.buffer, at)
	if n < len(w.buffer) {
		w.fail(err)
	}
}

// fail keeps the first error.
func (w *window) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}
