package input

import (
	"os"
	"path/filepath"

	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/profile"
)

// Weights that are given for one file or folder add up, however its path is spelled.
// A file that is not named itself has the weight of the nearest folder that is.

// candidates returns a named file for each distinct path of the request, with its weight.
// A path without a weight has 1 for each time that it was given.
func (r *Request) candidates() ([]*File, error) {
	var files []*File
	byPath := map[string]*File{}
	add := func(paths []string, weight uint64, isWeighted bool) error {
		expanded, err := expandLists(paths, r.Stdin)
		for _, path := range expanded {
			if byPath[path] == nil {
				byPath[path] = &File{Path: path, Named: true}
				files = append(files, byPath[path])
			}
			file := byPath[path]
			file.Weight = profile.Add(file.Weight, weight)
			file.Weighted = file.Weighted || isWeighted
		}
		return err
	}
	if err := add(r.Paths, 1, false); err != nil {
		return nil, err
	}
	for _, weighted := range r.Weighted {
		if err := add([]string{weighted.Path}, weighted.Weight, true); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// addSpelling takes in another path to the same file or folder.
// Without a weight it adds nothing, since a glob often matches both a link and its target.
func (f *File) addSpelling(other *File) {
	if f.Named && other.Named && (f.Weighted || other.Weighted) {
		f.Weight = profile.Add(f.Weight, other.Weight)
		f.Weighted = true
	}
}

// folderWeights has the named folders, as they were candidates.
type folderWeights map[fileio.Identity]*File

func (w folderWeights) add(folder *File, info os.FileInfo) {
	identity := fileio.Identify(folder.Path, info)
	if first := w[identity]; first != nil {
		first.addSpelling(folder)
	} else {
		w[identity] = folder
	}
}

// weigh gives a file that a search found the weight of the nearest named folder above it.
func (w folderWeights) weigh(file *File) {
	for path := file.Path; path != filepath.Dir(path); {
		path = filepath.Dir(path)
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		if folder := w[fileio.Identify(path, info)]; folder != nil {
			if folder.Weighted {
				file.Weight = folder.Weight
			}
			return
		}
	}
}
