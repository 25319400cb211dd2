//go:build unix

package fileio

import (
	"io/fs"
	"syscall"
)

// Identity is equal for all paths that lead to one file.
type Identity struct{ device, inode uint64 }

// Identify returns the identity of a file, given what Stat said of it.
func Identify(_ string, info fs.FileInfo) Identity {
	stat := info.Sys().(*syscall.Stat_t)
	return Identity{device: uint64(stat.Dev), inode: stat.Ino}
}
