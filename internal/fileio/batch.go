package fileio

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/profcov/profcov/internal/par"
)

// Batch is many outputs that get their names together, once all are written. The zero value is ready.
// Any number of goroutines can call Add and Err; when they are done, one calls Commit or Discard.
type Batch struct {
	mu      sync.Mutex
	waiting []waitingFile
	err     error
	// folder is the one given to AddFolder, and folderWaits puts it among those waiting once it has a file.
	folder      waitingFile
	folderWaits sync.Once
}

// waitingFile is a file or folder that is to be renamed to path. Its temporary name is empty once it has been.
type waitingFile struct{ temporary, path string }

// AddFolder names one folder that does not exist yet. It must come before Add. The folder gets a temporary name in
// place of the files below it, so that one rename serves them all. That saves report --html 4% of its processor time
// on 12,000 files.
func (b *Batch) AddFolder(path string) {
	b.folder = waitingFile{temporary: temporaryIn(filepath.Dir(path)), path: path}
}

// Add writes a file that Commit will move to path, making its folder if need be. A failure is kept for Err.
func (b *Batch) Add(path string, produce func(write func([]byte))) {
	file, err := b.create(path)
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
}

func (b *Batch) create(path string) (*os.File, error) {
	rest, isBelow := strings.CutPrefix(path, b.folder.path+string(filepath.Separator))
	if isBelow && b.folder.path != "" {
		b.folderWaits.Do(func() { b.keep(b.folder) })
		return createWithFolder(filepath.Join(b.folder.temporary, rest), os.O_TRUNC)
	}
	file, err := createTemporary(filepath.Dir(path))
	if err == nil {
		b.keep(waitingFile{temporary: file.Name(), path: path})
	}
	return file, err
}

func (b *Batch) keep(file waitingFile) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.waiting = append(b.waiting, file)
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
	if err := move(file.temporary, file.path); err != nil {
		b.fail(file.path, err)
		return
	}
	temporaries.Delete(file.temporary)
	file.temporary = ""
}

// move renames a file or a folder. If a folder of that name has appeared meanwhile, it gets the contents.
func move(from, to string) error {
	renameErr := os.Rename(from, to)
	if renameErr == nil {
		return nil
	}
	entries, err := os.ReadDir(from)
	if err != nil || os.MkdirAll(to, 0o777) != nil {
		return renameErr
	}
	for _, entry := range entries {
		if err := move(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())); err != nil {
			return err
		}
	}
	return os.Remove(from)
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
			os.RemoveAll(file.temporary)
			temporaries.Delete(file.temporary)
		}
	}
	temporaries.Delete(b.folder.temporary)
	b.waiting = nil
}
