// Package input finds the files of an operation, and recognises each by its first bytes.
// It reads no more of them than that, and it keeps outputs from replacing inputs.
//
// Find searches as profcov's own commands do. List takes exactly the files that it is given.
package input

import (
	"github.com/profcov/profcov/internal/capture/memory"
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
	// Weighted is set if the user gave this very file a weight.
	Weighted bool
	// Named is set if the user gave it, and Found if a search came upon it. Both may be set.
	Named, Found bool
	// OfBuild is set if it was found in a place that is searched only for binaries and gcov notes.
	OfBuild bool
	// Image is set if the user declared it as memory.
	Image *config.Memory
	// Process is set for the memory of a running process, which has no contents to open.
	Process *memory.Process

	// openAs, if it is set, leads to a file that Path does not, such as the deleted binary of a process.
	openAs string
	// held is set if data has the contents, because they came from a pipe and cannot be read again.
	held bool
	data []byte
	// compression is how the stored bytes are compressed. Only Find looks for any.
	compression fileio.Compression
}

// dropCompressedCopies is the last step in making a set.
func (s *Set) dropCompressedCopies() {
	s.Files = withoutCompressedCopies(s.Files)
	for order, file := range s.Files {
		file.Order = order
	}
}

// add appends a file that has been recognised.
func (s *Set) add(file *File) {
	file.Order = len(s.Files)
	s.Files = append(s.Files, file)
}

// Unreadable describes an input that cannot be read, and whose counts are therefore lost.
func Unreadable(err error) *diag.Diagnostic {
	problem := diag.From(err, diag.InputUnreadable).Lost()
	if problem.Fix != "" {
		return problem
	}
	return problem.WithFix("make the file readable")
}

// Unsearchable describes a file or folder that cannot be read, and that may or may not be an input.
func Unsearchable(err error) *diag.Diagnostic {
	return diag.From(err, diag.InputUnreadable).WithSeverity(diag.Warning).
		WithFix("make it readable, or name only the folders that hold binaries and profiles")
}
