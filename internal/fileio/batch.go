package fileio

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"sync"

	"github.com/profcov/profcov/internal/par"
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
	if err != nil {
		b.fail(path, err)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if file != nil {
		b.waiting = append(b.waiting, waitingFile{file.Name(), path})
	}
}

// Err returns the first failure.
func (b *Batch) Err() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.err
}

// Commit gives the files their names. The one that was added last gets its name last.
func (b *Batch) Commit() error {
	defer b.Discard()
	rename := func(_, i int) {
		if file := &b.waiting[i]; b.Err() == nil {
			if err := os.Rename(file.temporary, file.path); err != nil {
				b.fail(file.path, err)
			} else {
				file.temporary = ""
			}
		}
	}
	if last := len(b.waiting) - 1; last >= 0 {
		par.Each(context.Background(), last, rename)
		rename(0, last)
	}
	return b.err
}

func (b *Batch) fail(path string, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.err = cmp.Or(b.err, unwritable(path, err))
}

// Discard removes the files that have no name yet.
func (b *Batch) Discard() {
	for _, file := range b.waiting {
		if file.temporary != "" {
			os.Remove(file.temporary)
		}
	}
	b.waiting = nil
}
