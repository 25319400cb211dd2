package srcpath

import (
	"cmp"
	"path"
	"path/filepath"
	"sync"
)

// Repository spells paths as the tools of a repository do. Any number of goroutines can use it.
type Repository struct {
	Root string
	// real has each folder that was asked for, with its links resolved.
	real sync.Map
}

// Relative returns a path from the repository's root. It leaves a path outside the repository as it is.
func (r *Repository) Relative(p string) string {
	if relative, inside := Below(r.Root, p); inside {
		return relative
	}
	// The build may have gone through a link, or this run may.
	realPath := path.Join(r.realFolder(path.Dir(p)), path.Base(p))
	if relative, inside := Below(r.realFolder(r.Root), realPath); inside {
		return relative
	}
	return p
}

// Target is like Relative, but for the file that a path leads to through all its links. That is the one git knows.
func (r *Repository) Target(p string) string {
	if resolved, err := filepath.EvalSymlinks(p); err == nil {
		p = Resolve("", resolved)
	}
	return r.Relative(p)
}

// realFolder resolves the links in a folder's path, unless it does not exist.
func (r *Repository) realFolder(folder string) string {
	if known, isKnown := r.real.Load(folder); isKnown {
		return known.(string)
	}
	resolved, _ := filepath.EvalSymlinks(folder)
	resolved = Resolve("", cmp.Or(resolved, folder))
	r.real.Store(folder, resolved)
	return resolved
}
