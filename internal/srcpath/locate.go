package srcpath

import (
	"context"
	"io/fs"
	"iter"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// SharedEnding counts the names at the end of two paths that are equal: 2 for /ci/src/a.c and /home/src/a.c.
func SharedEnding(a, b string) (names int) {
	for a != "" && b != "" {
		i, j := strings.LastIndexByte(a, '/'), strings.LastIndexByte(b, '/')
		if a[i+1:] != b[j+1:] {
			break
		}
		names++
		a, b = a[:max(i, 0)], b[:max(j, 0)]
	}
	return names
}

// Endings finds paths by how they end. It lists each path under every one of its endings.
type Endings map[string][]string

// endingsOf yields a path and then ever shorter ends of it: app/src/a.c, src/a.c and a.c.
func endingsOf(p string) iter.Seq[string] {
	return func(yield func(string) bool) {
		rest, more := p, true
		for more && yield(rest) {
			_, rest, more = strings.Cut(rest, "/")
		}
	}
}

// Add includes a path.
func (e Endings) Add(p string) {
	for ending := range endingsOf(p) {
		e[ending] = append(e[ending], p)
	}
}

// Closest returns the paths that share the longest ending with p, or nil if none has even its file name.
// The caller must not change the result.
func (e Endings) Closest(p string) []string {
	for ending := range endingsOf(p) {
		if paths := e[ending]; paths != nil {
			return paths
		}
	}
	return nil
}

// Locate looks below root for the missing ones among the recorded paths. For /ci/app/src/a.c it takes the
// file whose path ends most like it, such as src/a.c, unless another recorded path ends as much or more like
// that file: a dependency's src/lib.rs must not pass for the project's.
//
// Found has the file for each path that is settled. Ambiguous has the candidates for each that ends in a draw.
func Locate(
	ctx context.Context, root string, recorded, missing []string,
) (found map[string]string, ambiguous map[string][]string) {
	names := map[string]bool{}
	for _, p := range missing {
		names[path.Base(p)] = true
	}
	claims := Endings{}
	for _, p := range recorded {
		if names[path.Base(p)] {
			claims.Add(p)
		}
	}
	local := filesNamed(ctx, root, names)

	found = map[string]string{}
	ambiguous = map[string][]string{}
	for _, p := range missing {
		files := preferWhole(local.Closest(p), root, p)
		if len(files) == 0 {
			continue
		}
		claimants := claims.Closest(files[0])
		relative, _ := Below(root, files[0])
		// Even if another path is closer, one that ends in the file's folders and name deserves a word.
		endsInWholePath := strings.Contains(relative, "/") && strings.HasSuffix(p, "/"+relative)
		switch {
		case len(files) == 1 && slices.Equal(claimants, []string{p}):
			found[p] = files[0]
		case slices.Contains(claimants, p) || endsInWholePath:
			ambiguous[p] = files
		}
	}
	return found, ambiguous
}

// filesNamed finds the files below root that have one of the names.
func filesNamed(ctx context.Context, root string, names map[string]bool) Endings {
	files := Endings{}
	// The final separator makes a root that is a link count as a folder.
	_ = filepath.WalkDir(strings.TrimSuffix(root, "/")+"/", func(p string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			// What cannot be read has no sources to offer.
		case entry.IsDir() && (entry.Name() == ".git" || p == "/proc" || p == "/sys"):
			return fs.SkipDir
		case names[entry.Name()] && IsFile(p):
			files.Add(Resolve("", p))
		}
		return ctx.Err()
	})
	return files
}

// preferWhole settles a draw for the file whose whole path below root ends the recorded one, as in a checkout.
// For /ci/src/a.c, it takes src/a.c over vendor/src/a.c.
func preferWhole(files []string, root, recorded string) []string {
	for _, file := range files {
		if relative, _ := Below(root, file); strings.HasSuffix("/"+recorded, "/"+relative) {
			return []string{file}
		}
	}
	return files
}

// EndingIn returns, for each of some relative paths, the files below root whose paths end in all of it.
func EndingIn(ctx context.Context, root string, relatives []string) map[string][]string {
	names := map[string]bool{}
	for _, p := range relatives {
		names[path.Base(p)] = true
	}
	local := filesNamed(ctx, root, names)
	files := map[string][]string{}
	for _, p := range relatives {
		ending := p
		for strings.HasPrefix(ending, "../") {
			ending = ending[len("../"):]
		}
		files[p] = local[ending]
	}
	return files
}

// Move describes the finding of a file as the change of a folder: /ci/src/a.c at /home/src/a.c moves /ci to /home.
func Move(recorded, found string) Mapping {
	for range SharedEnding(recorded, found) {
		recorded, found = path.Dir(recorded), path.Dir(found)
	}
	return Mapping{From: recorded, To: found}
}
