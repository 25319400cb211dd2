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

// Relative leaves a path outside the repository as it is.
func (r *Repository) Relative(p string) string {
	if relative, inside := Below(r.Root, p); inside {
		return relative
	}
	// The build may have gone through a link, or this run may.
	if relative, inside := Below(r.realFolder(r.Root), path.Join(r.realFolder(path.Dir(p)), path.Base(p))); inside {
		return relative
	}
	return p
}

func (r *Repository) realFolder(folder string) string {
	real, known := r.real.Load(folder)
	if !known {
		resolved, _ := filepath.EvalSymlinks(folder)
		real = Resolve("", cmp.Or(resolved, folder))
		r.real.Store(folder, real)
	}
	return real.(string)
}
