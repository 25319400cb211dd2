package fileio

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// systemFolders show processes and devices, and lead from there to the whole disk.
var systemFolders = []string{"/proc", "/sys", "/dev"}

// sharedMemory is an ordinary file system below /dev, in which some people build.
const sharedMemory = "/dev/shm"

// place is a folder that a walk has reached.
type place struct {
	// path is as the user would spell it.
	path string
	// real is where it is, and root where the walk began. Both are whole paths without links.
	real, root string
}

// mayFollow reports whether a walk follows a link in this folder, which leads to the real path target.
func (p place) mayFollow(link, target string, info fs.FileInfo) bool {
	if !info.IsDir() {
		// A kernel's counts have no size. Its other files, such as /proc/kcore, are no inputs.
		return info.Size() == 0 || !isSystem(target) || isWithin(target, sharedMemory)
	}
	if isWithin(p.real, target) || isWithin(p.root, target) {
		return false
	}
	if isWithin(p.real, sharedMemory) {
		return isWithin(target, sharedMemory) || !isSystem(target)
	}
	// A link to /proc/1/cwd only passes through /proc.
	firstStep, _ := os.Readlink(link)
	return !isSystem(p.real) && !isSystem(firstStep) && !isSystem(target)
}

func isSystem(path string) bool {
	return slices.ContainsFunc(systemFolders, func(folder string) bool { return isWithin(path, folder) })
}

// isWithin reports whether a clean path is a folder or lies below it.
func isWithin(path, folder string) bool {
	const separator = string(filepath.Separator)
	return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, separator)+separator)
}

// realPath returns a whole path without links, or the path itself if there is none.
func realPath(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return path
	}
	if filepath.IsAbs(resolved) {
		return resolved
	}
	// The current folder may be known by a link, from which .. would lead elsewhere.
	current, err := filepath.Abs(".")
	if err != nil {
		return resolved
	}
	return filepath.Join(realPath(current), resolved)
}
