package source

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/profcov/profcov/internal/srcpath"
)

// spellings knows which recorded paths lead to one file. The zero value is ready, and any number of goroutines can use it.
type spellings struct {
	mu sync.Mutex
	// realOf has the path without links of each path that was recorded, and realFolders that of each of their folders.
	realOf, realFolders map[string]string
	// relativeOf has, by path without links, the relative path that was recorded, if one was.
	relativeOf map[string]string
}

// identify returns a path without links. One that does not exist, or is relative, stays as it is.
func (s *spellings) identify(resolved, relative string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.realOf == nil {
		s.realOf = map[string]string{}
		s.realFolders = map[string]string{}
		s.relativeOf = map[string]string{}
	}
	real, isKnown := s.realOf[resolved]
	if !isKnown {
		real = s.followLinks(resolved)
		s.realOf[resolved] = real
	}
	if relative != "" {
		s.relativeOf[real] = min(cmp.Or(s.relativeOf[real], relative), relative)
	}
	return real
}

// followLinks costs one system call for most files, since they share their folders.
func (s *spellings) followLinks(file string) string {
	if !srcpath.IsAbs(file) {
		return file
	}
	info, err := os.Lstat(file)
	switch {
	case err != nil:
		return file
	case info.Mode()&fs.ModeSymlink != 0:
		return withoutLinks(file)
	}
	folder, name := path.Split(file)
	if s.realFolders[folder] == "" {
		s.realFolders[folder] = withoutLinks(folder)
	}
	return srcpath.Resolve(s.realFolders[folder], name)
}

func withoutLinks(p string) string {
	real, err := filepath.EvalSymlinks(p)
	if err != nil {
		return p
	}
	return srcpath.Resolve("", real)
}

// preferred returns how a report spells the files that were recorded through links, by their paths without links.
// A file that was recorded in one way keeps it. Otherwise its own path wins, from the current folder if it is below that.
func (s *spellings) preferred(currentFolder string) map[string]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	recorded := map[string][]string{}
	for spelling, real := range s.realOf {
		recorded[real] = append(recorded[real], spelling)
	}
	realFolder := withoutLinks(currentFolder)
	preferred := map[string]string{}
	for real, all := range recorded {
		spelling := all[0]
		if len(all) > 1 {
			spelling = real
			if relative, isBelow := srcpath.Below(realFolder, real); isBelow && currentFolder != "" {
				spelling = srcpath.Resolve(currentFolder, relative)
			}
		}
		if spelling != real {
			preferred[real] = spelling
		}
	}
	return preferred
}

// Namesakes has an entry for each of some resolved paths that was recorded as a relative one, since two
// libraries may each have recorded a src/util.c. It lists the files below the source root that the path may stand for.
func (f *Finder) Namesakes(ctx context.Context, resolved []string) map[string][]string {
	relativeOf := map[string]string{}
	f.spellings.mu.Lock()
	for _, file := range resolved {
		if relative := f.spellings.relativeOf[file]; relative != "" && f.Filter.IsOwn(file) {
			relativeOf[file] = relative
		}
	}
	f.spellings.mu.Unlock()

	var local map[string][]string
	if len(relativeOf) > 0 && f.Root != "" {
		local = srcpath.EndingIn(ctx, f.Root, slices.Collect(maps.Values(relativeOf)))
	}
	namesakes := map[string][]string{}
	for file, relative := range relativeOf {
		var candidates []string
		for _, candidate := range local[relative] {
			candidates = append(candidates, withoutLinks(candidate))
		}
		slices.Sort(candidates)
		namesakes[file] = slices.Compact(candidates)
	}
	return namesakes
}
