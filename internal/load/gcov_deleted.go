package load

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// No build system removes the notes of a source that was deleted or renamed. They must not count as untested code.

// ranInPlace reports whether the source of some unit that ran is where it was recorded.
// Only then does a missing source mean a deleted one, and not a build from another machine.
func (r *lineReader) ranInPlace(units []*GcovUnit, sources [][]gcovSource) bool {
	for i, unit := range units {
		if len(unit.Data) > 0 && slices.ContainsFunc(ownSources(unit, sources[i]), r.exists) {
			return true
		}
	}
	return false
}

// isDeleted reports whether the source that a unit was compiled from is gone, whatever became of its headers.
func (r *lineReader) isDeleted(unit *GcovUnit, sources []gcovSource) bool {
	own := ownSources(unit, sources)
	if len(own) == 0 {
		own = sources
	}
	return len(own) > 0 && !slices.ContainsFunc(own, r.exists)
}

func (r *lineReader) exists(source gcovSource) bool {
	_, err := os.Stat(r.resolveSource("", source.path))
	return !errors.Is(err, fs.ErrNotExist)
}

// ownSources returns the sources that notes are named after, as a.gcno, a.c.gcno and prog-a.gcno
// are after a.c. Notes do not say which file was compiled, so a header counts only if no other fits.
func ownSources(unit *GcovUnit, sources []gcovSource) []gcovSource {
	notes := filepath.Base(unit.Stem())
	var compiled, headers []gcovSource
	for _, source := range sources {
		name := filepath.Base(source.path)
		extension := filepath.Ext(name)
		stem := strings.TrimSuffix(name, extension)
		switch {
		case !strings.HasSuffix(notes, name) && notes != stem && !strings.HasSuffix(notes, "-"+stem):
		case strings.HasPrefix(extension, ".h"):
			headers = append(headers, source)
		default:
			compiled = append(compiled, source)
		}
	}
	if len(compiled) == 0 {
		return headers
	}
	return compiled
}
