package fileio

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/profcov/profcov/internal/par"
)

// Walk lists the regular files below some folders, in an order that depends only on their names.
// It follows links, enters each folder once, and passes over .git. What it cannot read is returned as errors.
func Walk(ctx context.Context, folders []string) (files []string, errs []error) {
	entered := map[Identity]bool{}
	for len(folders) > 0 && ctx.Err() == nil {
		var fresh []string
		for _, folder := range folders {
			if info, err := os.Stat(folder); err != nil {
				errs = append(errs, err)
			} else if id := Identify(folder, info); !entered[id] {
				entered[id], fresh = true, append(fresh, folder)
			}
		}
		listings := make([]listing, len(fresh))
		par.Each(ctx, len(fresh), func(_, i int) { listings[i] = list(fresh[i]) })
		folders = nil
		for _, l := range listings {
			files, folders = append(files, l.files...), append(folders, l.folders...)
			if l.err != nil {
				errs = append(errs, l.err)
			}
		}
	}
	return files, errs
}

type listing struct {
	files, folders []string
	err            error
}

func list(folder string) (l listing) {
	var entries []fs.DirEntry
	entries, l.err = os.ReadDir(folder)
	for _, entry := range entries {
		path, kind := filepath.Join(folder, entry.Name()), entry.Type()
		if kind&fs.ModeSymlink != 0 {
			info, err := os.Stat(path)
			if err != nil {
				continue
			}
			kind = info.Mode().Type()
		}
		switch {
		case entry.Name() == ".git" || IsTemporary(entry.Name()):
		case kind.IsDir():
			l.folders = append(l.folders, path)
		case kind.IsRegular():
			l.files = append(l.files, path)
		}
	}
	return l
}

// ListAsStored returns a file, or the regular files below a folder in the order that the file system has them, as LLVM's tools do.
func ListAsStored(path string) (files []string, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []string{path}, nil
	}
	return appendAsStored(nil, path, map[Identity]bool{Identify(path, info): true})
}

func appendAsStored(files []string, folder string, entered map[Identity]bool) ([]string, error) {
	handle, err := os.Open(folder)
	if err != nil {
		return nil, err
	}
	entries, err := handle.ReadDir(-1)
	handle.Close()
	for i := 0; i < len(entries) && err == nil; i++ {
		path := strings.TrimSuffix(folder, "/") + "/" + entries[i].Name()
		if entries[i].Type().IsRegular() {
			if !IsTemporary(entries[i].Name()) {
				files = append(files, path)
			}
		} else if info, unknown := os.Stat(path); unknown == nil && info.Mode().IsRegular() {
			files = append(files, path)
		} else if unknown == nil && info.IsDir() && !entered[Identify(path, info)] {
			entered[Identify(path, info)] = true
			files, err = appendAsStored(files, path, entered)
		}
	}
	return files, err
}
