package fileio

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"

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
