package fileio

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"sync"

	"github.com/profcov/profcov/internal/par"
)

// Batch is many outputs that get their names together, once all are written. The zero value is ready.
// Any number of goroutines can call Add and Err; when they are done, one calls Commit or Discard.
type Batch struct {
	mu      sync.Mutex
	waiting []waitingFile
	err     error
}

// waitingFile is a file that is to be renamed to path. Its temporary name is empty once it has been.
type waitingFile struct{ temporary, path string }

// Add writes a file under a temporary name, making its folder if need be. A failure is kept for Err.
func (b *Batch) Add(path string, produce func(write func([]byte))) {
	file, err := createTemporary(filepath.Dir(path))
	if err != nil {
		b.fail(path, err)
		return
	}
	produce(func(data []byte) {
		if err == nil {
			_, err = file.Write(data)
		}
	})
	if err := cmp.Or(err, file.Close()); err != nil {
		b.fail(path, err)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.waiting = append(b.waiting, waitingFile{temporary: file.Name(), path: path})
}

// Err returns the first failure.
func (b *Batch) Err() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.err
}

// Commit gives the files their names, unless one could not be written. The one that was
// added last gets its name last, so an index never leads to pages that are not there yet.
func (b *Batch) Commit() error {
	defer b.Discard()
	if last := len(b.waiting) - 1; last >= 0 {
		par.Each(context.Background(), last, func(_, i int) { b.rename(&b.waiting[i]) })
		b.rename(&b.waiting[last])
	}
	return b.err
}

func (b *Batch) rename(file *waitingFile) {
	if b.Err() != nil {
		return
	}
	if err := os.Rename(file.temporary, file.path); err != nil {
		b.fail(file.path, err)
		return
	}
	temporaries.Delete(file.temporary)
	file.temporary = ""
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
			temporaries.Delete(file.temporary)
		}
	}
	b.waiting = nil
}
