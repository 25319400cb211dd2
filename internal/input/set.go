// Package input finds the files of an operation, and recognises each by its first bytes.
// It reads no more of them than that, and it keeps outputs from replacing inputs.
//
// Find searches as profcov's own commands do. List takes exactly the files that it is given.
package input

import (
	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
)

// Set is the inputs of one operation. Neither it nor its files change once it is returned.
type Set struct {
	// Files has the named files in the order given, and then those that a search found.
	Files []*File
	// Folders are those that the user named.
	Folders []string
	// Absent has an error for each named path that does not exist. Unlike
	// other problems of single inputs, no other input can make up for these.
	Absent diag.List
	// OldReports and OldMerges are the outputs that a search met and passed over.
	OldReports, OldMerges []string
}

// OfKind returns the files of some kinds, in order.
func (s *Set) OfKind(kinds Kind) []*File {
	var files []*File
	for _, file := range s.Files {
		if file.Kind.Is(kinds) {
			files = append(files, file)
		}
	}
	return files
}

// File is one recognised input.
type File struct {
	Path string
	Kind Kind
	// Order is its index in Set.Files.
	Order int
	// Weight is how often it counts: a path that is given twice counts twice.
	Weight uint64
	// Named is set if the user gave it, and Found if a search came upon it. Both may be set.
	Named, Found bool
	// OfBuild is set if it was found in a place that is searched only for binaries and gcov notes.
	OfBuild bool
	// Image is set if the user declared it as memory.
	Image *config.Memory

	// held is set if data has the contents, because they came from a pipe and cannot be read again.
	held bool
	data []byte
}

// Open returns the contents. Any number of goroutines may open a file, any number of times.
func (f *File) Open() (*fileio.Source, error) {
	if f.held {
		return fileio.InMemory(f.data), nil
	}
	return fileio.Open(f.Path)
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

// hold makes the file stand for some bytes.
func (f *File) hold(data []byte) {
	f.held = true
	f.data = data
}

// add appends a file that has been recognised.
func (s *Set) add(file *File) {
	file.Order = len(s.Files)
	s.Files = append(s.Files, file)
}

// Unreadable describes an input that cannot be read, and whose counts are therefore lost.
func Unreadable(err error) *diag.Diagnostic {
	return diag.From(err, diag.InputUnreadable).Lost().WithFix("make the file readable")
}

// Unsearchable describes a file or folder that cannot be read, and that may or may not be an input.
func Unsearchable(err error) *diag.Diagnostic {
	return diag.From(err, diag.InputUnreadable).WithSeverity(diag.Warning).
		WithFix("make it readable, or name only the folders that hold binaries and profiles")
}
