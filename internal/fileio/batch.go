package fileio

import (
	"cmp"
	"os"
	"path/filepath"
	"sync"
)

// Batch is many outputs that get their names together. Any number of goroutines can add to it. The zero value is ready.
type Batch struct {
	mu      sync.Mutex
	waiting []waitingFile
	err     error
}

type waitingFile struct{ temporary, path string }

// Add writes a file under a temporary name, making its folder if need be. A failure is kept for Err.
func (b *Batch) Add(path string, produce func(write func([]byte))) {
	file, err := createTemporary(filepath.Dir(path))
	if err == nil {
		produce(func(data []byte) {
			if err == nil {
				_, err = file.Write(data)
			}
		})
		err = cmp.Or(err, file.Close())
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if file != nil {
		b.waiting = append(b.waiting, waitingFile{file.Name(), path})
	}
	if err != nil && b.err == nil {
		b.err = unwritable(path, err)
	}
}

// Err returns the first failure.
func (b *Batch) Err() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.err
}

// Commit gives the files their names, in the order in which they were added.
func (b *Batch) Commit() error {
	defer b.Discard()
	for b.err == nil && len(b.waiting) > 0 {
		if err := os.Rename(b.waiting[0].temporary, b.waiting[0].path); err != nil {
			return unwritable(b.waiting[0].path, err)
		}
		b.waiting = b.waiting[1:]
	}
	return b.err
}

// Discard removes the files that have no name yet.
func (b *Batch) Discard() {
	for _, file := range b.waiting {
		os.Remove(file.temporary)
	}
	b.waiting = nil
}
