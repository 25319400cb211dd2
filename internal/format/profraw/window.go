package profraw

import (
	"io"

	"github.com/profcov/profcov/internal/bulk"
)

// window reads ranges of a file through one buffer. Most profiles need only
// their header and counters, a small share of the file.
type window struct {
	file   io.ReaderAt
	size   int64
	buffer []byte
	at     int64 // where buffer starts in the file
	err    error
}

// minRead lets one system call fetch a header with its build IDs, or a whole small file.
const minRead = 4096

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
		w.load(e.at, min(max(e.size, minRead), w.size-e.at))
	}
	return w.buffer[e.at-w.at:][:e.size]
}

func (w *window) load(at, size int64) {
	w.at, w.buffer = at, bulk.Grow(w.buffer[:0], int(size))[:size]
	if n, err := w.file.ReadAt(w.buffer, at); n < len(w.buffer) && w.err == nil {
		w.err = err
	}
}
