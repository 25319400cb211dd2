//go:build unix

package fileio

import (
	"os"

	"golang.org/x/sys/unix"
)

// tryLock creates and locks a file, which release removes.
func tryLock(path string) (release func(), err error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|unix.O_NOFOLLOW, 0o666)
	if err != nil {
		return nil, err
	}
	// If the file system has no locks, the error is another, and the file is merely removed at the end.
	err = unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	// The last holder may have removed the file since it was opened.
	if err == unix.EWOULDBLOCK || !isAt(file, path) {
		file.Close()
		return nil, errLocked
	}
	return func() {
		os.Remove(path)
		file.Close()
	}, nil
}

func isAt(file *os.File, path string) bool {
	opened, _ := file.Stat()
	named, _ := os.Stat(path)
	return os.SameFile(opened, named)
}
