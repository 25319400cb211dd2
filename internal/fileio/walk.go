package fileio

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/par"
)

// Walk lists the regular files below some folders, level by level, in an order that depends only on their names.
// It enters each folder once, and passes over .git. It follows links, but not into /proc, /sys or /dev, nor to a
// folder above the link or above its own start. What it cannot read is returned as errors.
func Walk(ctx context.Context, roots []string) (files []string, errs []error) {
	var folders []place
	for _, root := range roots {
		real := realPath(root)
		folders = append(folders, place{path: root, real: real, root: real})
	}
	entered := folderSet{}
	for len(folders) > 0 && ctx.Err() == nil {
		var fresh []place
		for _, folder := range folders {
			if info, err := os.Stat(folder.path); err != nil {
				errs = append(errs, err)
			} else if entered.add(folder.path, info) {
				fresh = append(fresh, folder)
			}
		}
		listings := make([]listing, len(fresh))
		par.Each(ctx, len(fresh), func(_, i int) { listings[i] = list(fresh[i]) })
		folders = nil
		for _, l := range listings {
			files = append(files, l.files...)
			folders = append(folders, l.folders...)
			if l.err != nil {
				errs = append(errs, l.err)
			}
		}
	}
	return files, errs
}

// folderSet keeps links from leading a walk in circles.
type folderSet map[Identity]bool

// add reports whether the folder is new.
func (s folderSet) add(path string, info fs.FileInfo) bool {
	id := Identify(path, info)
	if s[id] {
		return false
	}
	s[id] = true
	return true
}

// listing is the entries of one folder, or as many as could be read.
type listing struct {
	files   []string
	folders []place
	err     error
}

func list(folder place) (l listing) {
	var entries []fs.DirEntry
	entries, l.err = os.ReadDir(folder.path)
	for _, entry := range entries {
		if entry.Name() == ".git" || IsTemporary(entry.Name()) {
			continue
		}
		path := filepath.Join(folder.path, entry.Name())
		if entry.Type().IsRegular() {
			l.files = append(l.files, path)
			continue
		}
		real := filepath.Join(folder.real, entry.Name())
		kind := entry.Type()
		if kind&fs.ModeSymlink != 0 {
			real = realPath(real)
			info, err := os.Stat(path)
			if err != nil || !folder.mayFollow(path, real, info) {
				continue
			}
			kind = info.Mode().Type()
		}
		switch {
		case kind.IsDir() && !slices.Contains(systemFolders, real):
			l.folders = append(l.folders, place{path: path, real: real, root: folder.root})
		case kind.IsRegular():
			l.files = append(l.files, path)
		}
	}
	return l
}

// ListAsStored returns a file, or the regular files below a folder in the order that the
// file system has them, as LLVM's tools do. It stops at the first folder that it cannot read.
func ListAsStored(path string) (files []string, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []string{path}, nil
	}
	return appendAsStored(nil, path, folderSet{Identify(path, info): true})
}

func appendAsStored(files []string, folder string, entered folderSet) ([]string, error) {
	handle, err := os.Open(folder)
	if err != nil {
		return nil, err
	}
	entries, err := handle.ReadDir(-1) // Unlike os.ReadDir, this does not sort.
	handle.Close()
	if err != nil {
		return files, err
	}
	for _, entry := range entries {
		path := strings.TrimSuffix(folder, "/") + "/" + entry.Name()
		if IsTemporary(entry.Name()) {
			continue
		}
		if entry.Type().IsRegular() {
			files = append(files, path)
			continue
		}
		info, err := os.Stat(path)
		if err != nil {
			continue // a link to nothing
		}
		if info.Mode().IsRegular() {
			files = append(files, path)
		} else if info.IsDir() && entered.add(path, info) {
			files, err = appendAsStored(files, path, entered)
			if err != nil {
				return files, err
			}
		}
	}
	return files, nil
}
