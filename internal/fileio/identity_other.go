//go:build !unix

package fileio

import (
	"io/fs"
	"path/filepath"
)

// Identity is equal for all paths that lead to one file, hard links aside.
type Identity struct{ path string }

// Identify returns the identity of a file, given what Stat said of it.
func Identify(path string, _ fs.FileInfo) Identity {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return Identity{path: path}
}
