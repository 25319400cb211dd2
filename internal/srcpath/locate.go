package srcpath

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// SharedEnding counts the names at the end of two paths that are equal.
func SharedEnding(a, b string) (names int) {
	for a != "" && b != "" {
		i, j := strings.LastIndexByte(a, '/'), strings.LastIndexByte(b, '/')
		if a[i+1:] != b[j+1:] {
			break
		}
		a, b, names = a[:max(i, 0)], b[:max(j, 0)], names+1
	}
	return names
}

// Endings finds paths by how they end.
type Endings map[string][]string

// Add includes a path.
func (e Endings) Add(p string) {
	for rest, more := p, true; more; _, rest, more = strings.Cut(rest, "/") {
		e[rest] = append(e[rest], p)
	}
}

// Closest returns the paths that share the longest ending with p.
func (e Endings) Closest(p string) []string {
	for rest, more := p, true; more; _, rest, more = strings.Cut(rest, "/") {
		if paths := e[rest]; paths != nil {
			return paths
		}
	}
	return nil
}

// Locate looks below root for the missing ones among the recorded paths. A file is found only if it and the recorded
// path are each other's closest, since a dependency's src/lib.rs must not pass for the project's.
// Ambiguous has, for each path where that ends in a draw, the files that it may be.
func Locate(ctx context.Context, root string, recorded, missing []string) (found map[string]string, ambiguous map[string][]string) {
	names, local, claims := map[string]bool{}, Endings{}, Endings{}
	for _, p := range missing {
		names[path.Base(p)] = true
	}
	for _, p := range recorded {
		if names[path.Base(p)] {
			claims.Add(p)
		}
	}
	// The final separator makes a root that is a link count as a folder. What cannot be read has no sources to offer.
	_ = filepath.WalkDir(strings.TrimSuffix(root, "/")+"/", func(p string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && (entry.Name() == ".git" || p == "/proc" || p == "/sys"):
			return fs.SkipDir
		case names[entry.Name()] && IsFile(p):
			local.Add(Resolve("", p))
		}
		return ctx.Err()
	})
	found, ambiguous = map[string]string{}, map[string][]string{}
	for _, p := range missing {
		files := preferWhole(local.Closest(p), root, p)
		if len(files) == 0 {
			continue
		}
		rivals := claims.Closest(files[0])
		switch relative, _ := Below(root, files[0]); {
		case len(files) == 1 && slices.Equal(rivals, []string{p}):
			found[p] = files[0]
		case slices.Contains(rivals, p), strings.Contains(relative, "/") && strings.HasSuffix(p, "/"+relative):
			ambiguous[p] = files
		}
	}
	return found, ambiguous
}

// preferWhole settles a draw for the one file whose whole path below root is the shared ending, as that of a checkout is.
func preferWhole(files []string, root, recorded string) []string {
	for _, file := range files {
		if relative, _ := Below(root, file); strings.HasSuffix("/"+recorded, "/"+relative) {
			return []string{file}
		}
	}
	return files
}

// Move describes the finding of a file as the change of a folder.
func Move(recorded, found string) Mapping {
	for range SharedEnding(recorded, found) {
		recorded, found = path.Dir(recorded), path.Dir(found)
	}
	return Mapping{recorded, found}
}
