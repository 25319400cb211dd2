package fileio

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// errLocked means that another run has the lock.
var errLocked = errors.New("locked")

// LockFolder makes a folder, and waits until no other run is writing into it or until ctx ends. The lock lasts until
// unlock is first called, or the process dies. Where no lock can be had, it goes on without one: some file systems
// have none, and any other cause will show when the first file is written.
func LockFolder(ctx context.Context, folder string) (unlock func()) {
	_ = os.MkdirAll(folder, 0o777)
	for {
		release, err := tryLock(filepath.Join(folder, temporaryPrefix+"lock"))
		if err == nil {
			return sync.OnceFunc(release)
		}
		if err != errLocked || ctx.Err() != nil {
			return func() {}
		}
		time.Sleep(10 * time.Millisecond)
	}
}
