package input

import (
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/capture/memory"
	"github.com/profcov/profcov/internal/fileio"
)

// processes adds each running process of the request to the set, once, and returns the files of their binaries.
func (f *finder) processes() ([]*File, error) {
	var binaries []*File
	for _, id := range f.request.Processes {
		process, err := memory.FindProcess(id)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(f.set.Files, func(other *File) bool { return other.Process.ID == process.ID }) {
			continue
		}
		f.set.add(&File{Path: process.String(), Kind: Memory, Weight: 1, Named: true, Process: process, held: true})
		for _, loaded := range process.Binaries {
			if loaded.File != "" {
				binaries = append(binaries, &File{Path: loaded.Path, Weight: 1, Named: true, openAs: loaded.File})
			}
		}
	}
	return binaries, nil
}

// HasProcess reports whether some counts come from a process that is still running.
func (s *Set) HasProcess() bool {
	return slices.ContainsFunc(s.Files, func(file *File) bool { return file.Process != nil })
}

// IsFile reports whether a path leads to this very file.
func (f *File) IsFile(path string) bool { return fileio.SameFile(cmp.Or(f.openAs, f.Path), path) }
