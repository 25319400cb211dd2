package input

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
)

// The methods of File hide how its contents are stored: in a plain file, compressed,
// in memory, or in a file of the kernel's, whose size is 0 until it is read.

// Open returns the contents. Any number of goroutines may open a file, any number of times.
// A compressed file is inflated each time, so that only those in use take memory.
func (f *File) Open() (*fileio.Source, error) {
	source, err := f.openStored()
	if err != nil || !f.isStreamed(source) {
		return source, err
	}
	defer source.Close()
	data, err := source.StreamAll(f.Path, f.compression)
	if err != nil {
		return nil, f.explainStream(err)
	}
	return fileio.InMemory(data), nil
}

// Borrow calls use with the contents, which are gone when it returns.
func (f *File) Borrow(use func(data []byte) error) error {
	source, err := f.Open()
	if err != nil {
		return err
	}
	defer source.Close()
	return source.Borrow(use)
}

// Head returns up to size bytes from the start.
func (f *File) Head(size int) ([]byte, error) {
	head, _, err := f.readHead(make([]byte, size))
	return head, err
}

// ReadAll returns contents that the caller may keep, but not change.
func (f *File) ReadAll() ([]byte, error) {
	source, err := f.Open()
	if err != nil {
		return nil, err
	}
	defer source.Close()
	return source.ReadAll()
}

// Piece returns a file that stands for a part of f's contents, and was named or found as f was.
func (f *File) Piece(path string, kind Kind, data []byte) *File {
	piece := &File{Path: path, Kind: kind, Order: f.Order, Weight: f.Weight, Named: f.Named, Found: f.Found}
	piece.hold(data)
	return piece
}

// hold makes the file stand for some bytes.
func (f *File) hold(data []byte) {
	f.held = true
	f.data = data
}

func (f *File) openStored() (*fileio.Source, error) {
	if f.held {
		return fileio.InMemory(f.data), nil
	}
	return fileio.Open(cmp.Or(f.openAs, f.Path))
}

// isStreamed reports contents whose size shows only when they are read. Reading some of a kernel's
// files has effects, so a search reads one of size 0 only if it has the name of an input.
func (f *File) isStreamed(stored *fileio.Source) bool {
	return f.compression != "" || stored.Size == 0 && (f.Named || kindByName(f.Path) != 0)
}

// readHead returns the start of the contents, and nil for the information of a file that is held in memory.
func (f *File) readHead(buffer []byte) ([]byte, os.FileInfo, error) {
	source, err := f.openStored()
	if err != nil {
		return nil, nil, err
	}
	defer source.Close()
	if !f.isStreamed(source) {
		head, err := source.Head(buffer)
		return head, source.Info, err
	}
	head, err := source.StreamHead(f.compression, buffer)
	if err != nil && len(head) == 0 {
		return nil, source.Info, f.explainStream(err)
	}
	// Damage further on is reported when the file is read.
	return head, source.Info, nil
}

// discoverHead is readHead for a file that may be compressed. It notes in the file whether it is.
func (f *File) discoverHead(buffer []byte) ([]byte, os.FileInfo, error) {
	head, info, err := f.readHead(buffer)
	f.compression = fileio.CompressionOf(head)
	if err != nil || f.compression == "" {
		return head, info, err
	}
	return f.readHead(buffer)
}

func (f *File) explainStream(err error) error {
	if _, namesFile := errors.AsType[*fs.PathError](err); namesFile {
		return err
	}
	return diag.Errorf(diag.InputUnreadable, "cannot inflate this %s file: %v", f.compression, err).In(f.Path).
		WithFix("copy or compress the file again, or inflate it yourself")
}

// withoutCompressedCopies leaves one of a.info, a.info.gz and a.info.zst if their contents
// are the same, as after gzip -k. It keeps the plain one, and that one counts as named if any was.
func withoutCompressedCopies(files []*File) []*File {
	if !slices.ContainsFunc(files, func(file *File) bool { return file.compression != "" }) {
		return files
	}
	originals := map[string]*File{}
	for _, file := range files {
		path := withoutCompressionSuffix(file.Path)
		if originals[path] == nil || file.Path == path {
			originals[path] = file
		}
	}
	return slices.DeleteFunc(files, func(file *File) bool {
		original := originals[withoutCompressionSuffix(file.Path)]
		if original.Path == file.Path || file.Image != nil || !haveSameContents(original, file) {
			return false
		}
		original.Named = original.Named || file.Named
		original.Weight = max(original.Weight, file.Weight)
		return true
	})
}

func haveSameContents(a, b *File) bool {
	first, firstErr := a.ReadAll()
	second, secondErr := b.ReadAll()
	return firstErr == nil && secondErr == nil && bytes.Equal(first, second)
}

// Compressed returns a file that is on no disk, as if a search had found it.
// It keeps the data, which is in zstd's format.
func Compressed(path string, kind Kind, data []byte) *File {
	return &File{Path: path, Kind: kind, Weight: 1, Found: true, held: true, data: data, compression: fileio.Zstd}
}
