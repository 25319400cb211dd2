package load

import (
	"path/filepath"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/input"
)

// pairGcov returns a unit for each .gcno. A .gcda goes to notes of its name: to those of its stamp
// if there are any, and among several to those whose path ends most like its own. A file
// that has no name, because it came through a pipe, is paired by its stamp alone.
func pairGcov(files []gcovFile) ([]*GcovUnit, diag.List) {
	var units []*GcovUnit
	index := notesIndex{byEnding: map[notesKey]*GcovUnit{}, byStamp: map[uint32][]*GcovUnit{}}
	for _, file := range files {
		if file.Kind == input.GcovNotes {
			unit := &GcovUnit{gcovFile: file}
			units = append(units, unit)
			index.add(unit)
		}
	}
	var problems diag.List
	for _, data := range files {
		if data.Kind != input.GcovData {
			continue
		}
		unit := index.find(data)
		if unit == nil {
			problems = append(problems, explainUnpaired(data.File).In(data.Path).Lost())
			continue
		}
		unit.Data = append(unit.Data, data.Path)
		unit.dataFiles = append(unit.dataFiles, data.File)
	}
	return units, problems
}

// explainUnpaired is the error for data without notes.
func explainUnpaired(data *input.File) *diag.Diagnostic {
	if foreign := explainForeignData(data); foreign != nil {
		return foreign
	}
	return diag.Errorf(diag.NotesMissing, "no .gcno among the inputs has its name").
		WithFix("add the folder that the compiler wrote its objects to")
}

// explainForeignData returns nil unless a file is from GCC's -fprofile-generate, which writes no notes.
func explainForeignData(data *input.File) *diag.Diagnostic {
	const enoughForAFunction = 1 << 16
	head, err := data.Head(enoughForAFunction)
	if err != nil {
		return nil
	}
	return input.ExplainForeign(head)
}

// notesIndex finds the notes for a .gcda in a time that does not grow with their number.
type notesIndex struct {
	// byEnding has the first notes for each key.
	byEnding map[notesKey]*GcovUnit
	byStamp  map[uint32][]*GcovUnit
}

// notesKey is an ending of a path, with a stamp or with anyStamp.
type notesKey struct {
	ending string
	stamp  int64
}

const anyStamp = -1

func (x *notesIndex) add(unit *GcovUnit) {
	x.byStamp[unit.Stamp] = append(x.byStamp[unit.Stamp], unit)
	for _, ending := range unit.endings() {
		for _, stamp := range []int64{int64(unit.Stamp), anyStamp} {
			key := notesKey{ending: ending, stamp: stamp}
			if x.byEnding[key] == nil {
				x.byEnding[key] = unit
			}
		}
	}
}

// find returns nil if no notes fit.
func (x *notesIndex) find(data gcovFile) *GcovUnit {
	endings := data.endings()
	if unit := x.longest(endings, int64(data.Stamp)); unit != nil {
		return unit
	}
	if sameStamp := x.byStamp[data.Stamp]; len(sameStamp) == 1 && !(data.hasName() && sameStamp[0].hasName()) {
		return sameStamp[0]
	}
	return x.longest(endings, anyStamp)
}

func (x *notesIndex) longest(endings []string, stamp int64) *GcovUnit {
	for _, ending := range endings {
		if unit := x.byEnding[notesKey{ending: ending, stamp: stamp}]; unit != nil {
			return unit
		}
	}
	return nil
}

// hasName is false for a path such as "-" or /dev/fd/63, which says nothing of the compilation.
func (f gcovFile) hasName() bool {
	name := filepath.Base(f.Path)
	return strings.Contains(name, ".gcno") || strings.Contains(name, ".gcda")
}

// endings returns the absolute path without its extension, and then ever shorter ends of it, down to the name.
// Only the first starts with a slash, so that notes beside the data come before all others.
func (f gcovFile) endings() []string {
	path, _ := filepath.Abs(f.Stem())
	rest := filepath.ToSlash(filepath.Clean(unmangle(path)))
	var endings []string
	for hasMore := true; hasMore; _, rest, hasMore = strings.Cut(rest, "/") {
		endings = append(endings, rest)
	}
	return endings
}

// unmangle spells out a path that GCC's -fprofile-dir has made into one name, as in #src#build#^#a.gcda.
func unmangle(path string) string {
	parts := strings.Split(path, "#")
	for i, part := range parts {
		if part == "^" {
			parts[i] = ".."
		}
	}
	return strings.Join(parts, "/")
}
