package report

import (
	"os"
	"path"
	"slices"

	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/srcpath"
)

// counterparts finds the reported files that stand for a file of the repository. A compiler may have
// reached it by its own path, through a link, or as a copy in the build folder.
type counterparts struct {
	byRelative map[string]string
	endings    srcpath.Endings
	// byIdentity has, for each file on the disk, the reported paths that lead to it.
	byIdentity map[fileio.Identity][]string
	// bySize and byName have the reported files that may be copies.
	bySize map[int64][]string
	byName map[string][]string
}

// newCounterparts indexes the reported files. Those in originals, by their paths in the repository, are no copies.
func (r *Report) newCounterparts(originals map[string]bool) *counterparts {
	c := &counterparts{
		byRelative: map[string]string{},
		endings:    srcpath.Endings{},
		byIdentity: map[fileio.Identity][]string{},
		bySize:     map[int64][]string{},
		byName:     map[string][]string{},
	}
	for _, reported := range r.paths() {
		relative := r.repository.Relative(reported)
		c.byRelative[relative] = reported
		c.endings.Add(reported)
		info, err := os.Stat(reported)
		if err != nil {
			continue
		}
		identity := fileio.Identify(reported, info)
		c.byIdentity[identity] = append(c.byIdentity[identity], reported)
		if !originals[relative] && !originals[r.repository.Target(reported)] {
			name := path.Base(reported)
			c.bySize[info.Size()] = append(c.bySize[info.Size()], reported)
			c.byName[name] = append(c.byName[name], reported)
		}
	}
	return c
}

// of returns the reported paths of a file, given its path in the repository and that on this machine.
func (c *counterparts) of(relative, local string) []string {
	info, err := os.Stat(local)
	if err != nil {
		return c.ofMissing(relative)
	}
	found := slices.Clone(c.byIdentity[fileio.Identify(local, info)])
	// A copy may have another name, or other line endings and so another size.
	for _, candidate := range slices.Concat(c.bySize[info.Size()], c.byName[path.Base(local)]) {
		if !slices.Contains(found, candidate) && haveSameLines(local, candidate) {
			found = append(found, candidate)
		}
	}
	return found
}

// ofMissing goes by the path alone, for a report that is made without the sources.
func (c *counterparts) ofMissing(relative string) []string {
	if reported, has := c.byRelative[relative]; has {
		return []string{reported}
	}
	if len(c.endings[relative]) == 1 {
		return c.endings[relative]
	}
	return nil
}

func haveSameLines(a, b string) bool {
	first, errA := fileio.ReadRegular(a, nil)
	second, errB := fileio.ReadRegular(b, nil)
	return errA == nil && errB == nil && slices.Equal(fileio.Lines(fileio.Text(first)), fileio.Lines(fileio.Text(second)))
}
