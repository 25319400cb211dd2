package fileio

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// Source is an open input: a regular file, or all that a pipe delivered. Whoever opens it closes it.
type Source struct {
	io.ReaderAt
	Size int64
	Info fs.FileInfo // nil if it is in memory

	file *os.File
	data []byte
}

// Open opens a regular file.
func Open(path string) (*Source, error) {
	// O_NONBLOCK keeps a file that has just become a FIFO from hanging, and saves Go four system calls.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		file.Close()
		return nil, err
	}
	return &Source{ReaderAt: file, Size: info.Size(), Info: info, file: file}, nil
}

// InMemory returns a source for bytes that were already read.
func InMemory(data []byte) *Source {
	return &Source{ReaderAt: bytes.NewReader(data), Size: int64(len(data)), data: data}
}

// Close releases the file.
func (s *Source) Close() {
	if s.file != nil {
		s.file.Close()
	}
}

// Head fills as much of buffer as it can from the start of the source.
func (s *Source) Head(buffer []byte) ([]byte, error) {
	buffer = buffer[:min(int64(len(buffer)), s.Size)]
	n, err := s.ReadAt(buffer, 0)
	if err == io.EOF {
		err = nil
	}
	return buffer[:n], err
}

// ReadAll returns bytes that the caller may keep, but not change: those of a source in memory are shared.
func (s *Source) ReadAll() ([]byte, error) {
	if s.file == nil {
		return s.data, nil
	}
	return s.Head(make([]byte, s.Size))
}

// Borrow calls use with bytes that are read-only, and gone when it returns.
// If the file is cut short meanwhile, use is abandoned and the error is ErrShrank.
func (s *Source) Borrow(use func(data []byte) error) error {
	if s.file == nil || s.Size == 0 {
		return use(s.data)
	}
	return withMapped(s.file, use)
}

// BorrowFile calls use with the bytes of a file, which are gone when it returns.
func BorrowFile(path string, use func(data []byte) error) error {
	source, err := Open(path)
	if err != nil {
		return err
	}
	defer source.Close()
	return source.Borrow(use)
}
