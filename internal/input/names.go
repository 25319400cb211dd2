package input

import (
	"path/filepath"
	"strings"
)

// Contents decide what a file is. Its name matters only where they say nothing, as in an empty file.

// compressionSuffixes are what gzip and zstd add to a name.
var compressionSuffixes = []string{".gz", ".zst", ".zstd"}

const snapshotExtension = ".cov"

var kindsByExtension = map[string]Kind{
	".profraw":  RawProfile,
	".profdata": IndexedProfile,
	".proftext": TextProfile,
	".gcno":     GcovNotes,
	".gcda":     GcovData,
	".lcov":     Tracefile,
	".info":     Tracefile,
}

// kindByName returns what a file of this name usually holds, or 0.
func kindByName(path string) Kind {
	path = withoutCompressionSuffix(path)
	if strings.HasPrefix(filepath.Base(path), "memprof.profraw.") && strings.Trim(filepath.Ext(path), ".0123456789") == "" {
		return RawHeap
	}
	return kindsByExtension[filepath.Ext(path)]
}

// hasAmbiguousName reports the extension that LCOV shares with manuals and much other text.
func hasAmbiguousName(path string) bool {
	return filepath.Ext(withoutCompressionSuffix(path)) == ".info"
}

func withoutCompressionSuffix(path string) string {
	for _, suffix := range compressionSuffixes {
		if plain, isCompressed := strings.CutSuffix(path, suffix); isCompressed {
			return plain
		}
	}
	return path
}

// Stem returns the path without its extension, and without a .gz or .zst after that.
func (f *File) Stem() string {
	path := withoutCompressionSuffix(f.Path)
	return strings.TrimSuffix(path, filepath.Ext(path))
}

// partnerPaths lists where the .gcda of a .gcno may be, or the other way round.
func (f *File) partnerPaths() []string {
	plain := f.Stem() + ".gcno"
	if f.Kind == GcovNotes {
		plain = f.Stem() + ".gcda"
	}
	paths := []string{plain}
	for _, suffix := range compressionSuffixes {
		paths = append(paths, plain+suffix)
	}
	return paths
}
