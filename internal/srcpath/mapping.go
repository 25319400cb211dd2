package srcpath

import (
	"os"
	"slices"
	"strings"
	"sync"
)

// Mapping replaces a folder at the start of paths.
type Mapping struct{ From, To string }

// Apply returns a path with To in place of From, and whether it lay in From at all.
// Windows ignores case, and "." holds every relative path.
func (m Mapping) Apply(p string) (string, bool) {
	if m.From == "." && !IsAbs(p) {
		return Resolve(m.To, p), true
	}
	// With final slashes, /app holds itself and /app/a.c, but not /apple.
	from := strings.TrimSuffix(m.From, "/") + "/"
	start := (p + "/")[:min(len(from), len(p)+1)]
	inside := start == from || hasDrive(from) && strings.EqualFold(start, from)
	if !inside {
		return p, false
	}
	rest := p[min(len(from), len(p)):]
	return Resolve("", strings.TrimSuffix(m.To, "/")+"/"+rest), true
}

// Resolver turns recorded names into the paths of a report. Once its fields are set, any number
// of goroutines can use it. It remembers which mappings applied, and so must not be copied.
type Resolver struct {
	Mappings []Mapping
	// Root is where relative paths start, if the file is there.
	Root string

	used sync.Map // the From of each mapping that has applied
}

// compilersFolder is how Bazel has compilers spell the folder that they run in, to keep builds reproducible.
const compilersFolder = "/proc/self/cwd"

// Resolve joins a name to its directory and applies the mapping with the longest From.
// Without one, a relative path is taken from Root if there is such a file.
func (r *Resolver) Resolve(directory, name string) string {
	resolved, _ := r.ResolveRelative(directory, name)
	return resolved
}

// ResolveRelative is Resolve, and also returns the recorded path if that is relative and no mapping says where it starts.
func (r *Resolver) ResolveRelative(directory, name string) (resolved, relative string) {
	recorded := Resolve(directory, name)
	var longestFrom string
	for _, m := range r.Mappings {
		if mapped, applies := m.Apply(recorded); applies && len(m.From) > len(longestFrom) {
			longestFrom = m.From
			resolved = mapped
		}
	}
	if longestFrom != "" {
		r.used.Store(longestFrom, true)
		return resolved, ""
	}
	// This case comes first, since cleaning has taken a leading .. out of /proc/self.
	if directory == compilersFolder && !IsAbs(name) {
		return Resolve(r.Root, name), ""
	}
	if rest, isBelow := Below(compilersFolder, recorded); isBelow {
		return Resolve(r.Root, rest), ""
	}
	if IsAbs(recorded) {
		return recorded, ""
	}
	if rooted := Resolve(r.Root, recorded); IsFile(rooted) {
		return rooted, recorded
	}
	return recorded, recorded
}

// Maps reports whether some mapping applies to a path.
func (r *Resolver) Maps(p string) bool {
	return slices.ContainsFunc(r.Mappings, func(m Mapping) bool {
		_, applies := m.Apply(p)
		return applies
	})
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
