package srcpath

import (
	"os"
	"strings"
	"sync"
)

// Mapping replaces a folder at the start of paths.
type Mapping struct{ From, To string }

// Apply reports whether a path lies in From. Windows ignores case, and "." holds every relative path.
func (m Mapping) Apply(p string) (string, bool) {
	from := strings.TrimSuffix(m.From, "/") + "/"
	start := (p + "/")[:min(len(from), len(p)+1)]
	switch {
	case m.From == "." && !IsAbs(p):
		return Resolve(m.To, p), true
	case start == from || hasDrive(from) && strings.EqualFold(start, from):
		return Resolve("", strings.TrimSuffix(m.To, "/")+"/"+p[min(len(from), len(p)):]), true
	}
	return p, false
}

// Resolver turns recorded names into the paths of a report. Any number of goroutines can use it.
type Resolver struct {
	Mappings []Mapping
	// Root is where relative paths start, if the file is there.
	Root string

	used sync.Map
}

// Resolve applies the mapping with the longest From.
func (r *Resolver) Resolve(directory, name string) string {
	recorded := Resolve(directory, name)
	resolved, chosen := recorded, Mapping{}
	for _, m := range r.Mappings {
		if mapped, applies := m.Apply(recorded); applies && len(m.From) > len(chosen.From) {
			resolved, chosen = mapped, m
		}
	}
	if chosen.From != "" {
		r.used.Store(chosen.From, true)
	} else if rooted := Resolve(r.Root, resolved); !IsAbs(resolved) && IsFile(rooted) {
		return rooted
	}
	return resolved
}

// Unused lists the folders of the mappings that no path was in.
func (r *Resolver) Unused() (folders []string) {
	for _, m := range r.Mappings {
		if _, used := r.used.Load(m.From); !used {
			folders = append(folders, m.From)
		}
	}
	return folders
}

// IsFile reports a regular file on this machine.
func IsFile(p string) bool {
	info, err := os.Stat(p)
	return err == nil && info.Mode().IsRegular()
}
