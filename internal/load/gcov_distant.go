package load

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// FindDistantNotes returns the .gcno files of the builds outside the current folder whose .gcda files
// were sent below prefix by GCOV_PREFIX. Those of code that never ran are among them, since it
// counts as not covered. What cannot be found is left to the pairing, which warns of it.
func FindDistantNotes(prefix, current string) []string {
	var meant []string
	for _, data := range filesBelow(prefix, ".gcda") {
		meant = append(meant, strings.TrimPrefix(data, prefix))
	}
	return NotesOfData(meant, current)
}

// NotesOfData is FindDistantNotes, given the paths that the .gcda files were meant to have.
func NotesOfData(meant []string, current string) []string {
	var notes []string
	folders := map[string]bool{}
	for _, data := range meant {
		found := notesOf(data)
		if found != "" && !holds(current, found) {
			notes = append(notes, found)
			folders[filepath.Dir(found)] = true
		}
	}
	roots := map[string]bool{}
	for folder := range folders {
		root := buildRoot(folder)
		switch {
		case root != "":
			roots[root] = true
		case folder != filepath.Clean(os.TempDir()):
			notes = append(notes, notesIn(folder)...)
		}
	}
	for root := range roots {
		notes = append(notes, filesBelow(root, ".gcno")...)
	}
	return notes
}

// DistantBuilds returns the top of each build that has one of the instrumented binaries outside the current folder.
// Its binaries that never ran count as not covered, as they do in a build below that folder.
func DistantBuilds(binaries []string, current string) []string {
	var roots []string
	for _, path := range binaries {
		if !filepath.IsAbs(path) {
			path = filepath.Join(current, path)
		}
		if holds(current, path) {
			continue
		}
		root := buildRoot(filepath.Dir(path))
		if root != "" && !slices.Contains(roots, root) && IsInstrumented(path) {
			roots = append(roots, root)
		}
	}
	return roots
}

// notesOf returns the .gcno for the path that a program meant to write a .gcda to, or "". That path is
// beside the notes, unless -fprofile-dir put a folder before it, and perhaps mangled the rest into one name.
func notesOf(data string) string {
	path := filepath.ToSlash(strings.TrimSuffix(data, ".gcda") + ".gcno")
	candidates := []string{unmangle(filepath.Base(path))}
	for at := len(path) - 1; at >= 0; at-- {
		if path[at] == '/' {
			candidates = append(candidates, path[at:])
		}
	}
	for _, candidate := range slices.Backward(candidates) {
		if strings.HasPrefix(candidate, "/") && pathExists(candidate) {
			return filepath.Clean(candidate)
		}
	}
	return ""
}

// buildMarkers are what CMake, Meson, Ninja and Autoconf leave at the top of a build.
var buildMarkers = []string{"CMakeCache.txt", "meson-info", "build.ninja", "config.status"}

// buildRoot returns the top of the build that a folder lies in, or "" if nothing marks it.
func buildRoot(folder string) string {
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		for _, marker := range buildMarkers {
			if pathExists(filepath.Join(folder, marker)) {
				return folder
			}
		}
	}
	return ""
}

// notesIn returns the .gcno files of one folder. Those below it may be of other projects.
func notesIn(folder string) []string {
	var notes []string
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".gcno" {
			notes = append(notes, filepath.Join(folder, entry.Name()))
		}
	}
	return notes
}

// filesBelow returns the files with an extension, from the folders that can be read.
func filesBelow(root, extension string) []string {
	var paths []string
	_ = fs.WalkDir(os.DirFS(root), ".", func(path string, _ fs.DirEntry, _ error) error {
		if filepath.Ext(path) == extension {
			paths = append(paths, filepath.Join(root, path))
		}
		return nil
	})
	return paths
}

func pathExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
