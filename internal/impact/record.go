package impact

import (
	"math"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/format/snapshot"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/srcpath"
)

// Record is what snapshots know of the tests and of the code that they ran. It does not change.
// Its paths start at the root of the repository, or are absolute.
type Record struct {
	Tests []load.Test

	repository *srcpath.Repository
	header     *snapshot.Header
	texts      map[string][]snapshot.Text
	code       map[string][]code
	// flatPaths has the paths of gcov's files, by those that the tests give them.
	flatPaths map[string]string
}

// code is a part of a function, or a line of gcov's.
type code struct {
	lineRange
	// function indexes the catalog, or is cover.None for a line.
	function int
	// isTested is set if it belongs to a program that the tests ran, and so not only to a tool of the build.
	isTested bool
}

// lineRange includes both ends.
type lineRange struct{ first, last uint32 }

var wholeFile = lineRange{first: 0, last: math.MaxUint32}

func (r lineRange) overlaps(other lineRange) bool {
	return r.first <= other.last && other.first <= r.last
}

// reach has some lines of each file.
type reach map[string][]lineRange

func (r reach) add(path string, lines lineRange) { r[path] = append(r[path], lines) }

func (r reach) overlaps(path string, lines lineRange) bool {
	return slices.ContainsFunc(r[path], lines.overlaps)
}

// NewRecord takes builds and gcov's coverage that came from snapshots, and the root of the repository.
func NewRecord(builds *load.Builds, flats map[string][]cover.Flat, root string) *Record {
	r := &Record{
		Tests:      builds.Saved.Tests,
		repository: &srcpath.Repository{Root: root},
		header:     &builds.Saved.Header,
		texts:      map[string][]snapshot.Text{},
		code:       map[string][]code{},
		flatPaths:  map[string]string{},
	}
	for resolved, texts := range builds.Saved.Texts {
		path := r.repository.Target(resolved)
		for _, text := range texts {
			r.texts[path] = snapshot.AddText(r.texts[path], text)
		}
	}
	r.addFunctions(builds)
	for resolved, ofFile := range flats {
		r.addLines(resolved, ofFile)
	}
	return r
}

func (r *Record) addFunctions(builds *load.Builds) {
	catalog := builds.Catalog
	var paths []string
	for _, resolved := range catalog.Paths {
		paths = append(paths, r.repository.Target(resolved))
	}
	for function := range catalog.Functions {
		definition := &catalog.Definitions[catalog.Functions[function].Definition]
		if definition.Shape == nil {
			continue
		}
		isTested := builds.Saved.RoleOf(uint32(function)) == snapshot.Primary
		for part, file := range definition.Files {
			if int(file) >= len(paths) || part >= len(definition.Shape.Parts) {
				continue
			}
			span := definition.Shape.Around(int32(part))
			lines := lineRange{first: span.Start.Line(), last: span.End.Line()}
			r.code[paths[file]] = append(r.code[paths[file]], code{lineRange: lines, function: function, isTested: isTested})
		}
	}
}

// addLines takes a file to be tested if any of it ran, since gcov does not say which program it is in.
func (r *Record) addLines(resolved string, flats []cover.Flat) {
	path := r.repository.Target(resolved)
	r.flatPaths[resolved] = path
	isTested := ranLines(flats, func(lineRange) bool { return true })
	for _, flat := range flats {
		for _, line := range flat.Lines {
			lines := lineRange{first: line.Number, last: line.Number}
			r.code[path] = append(r.code[path], code{lineRange: lines, function: cover.None, isTested: isTested})
		}
	}
}

func ranLines(flats []cover.Flat, isWanted func(lineRange) bool) bool {
	ran := func(line cover.Line) bool {
		return line.Count > 0 && isWanted(lineRange{first: line.Number, last: line.Number})
	}
	return slices.ContainsFunc(flats, func(flat cover.Flat) bool { return slices.ContainsFunc(flat.Lines, ran) })
}

// measures reports whether a test that entered some lines would have left a count.
func (r *Record) measures(path string, lines lineRange) bool {
	return slices.ContainsFunc(r.code[path], func(c code) bool { return c.isTested && c.overlaps(lines) })
}

// namesTestAfter reports a file that is the input of a test, as under --each.
func (r *Record) namesTestAfter(path string) bool {
	return slices.ContainsFunc(r.Tests, func(test load.Test) bool {
		return test.Runner == "" && (strings.HasSuffix(test.Name, path) || strings.HasSuffix(path, "/"+test.Name))
	})
}

// probe returns a function that reports whether a test entered a function with some of the lines.
func (r *Record) probe(lines reach) func(*load.Test) bool {
	if len(lines) == 0 {
		return func(*load.Test) bool { return false }
	}
	functions := map[int]bool{}
	for path := range lines {
		for _, c := range r.code[path] {
			if lines.overlaps(path, c.lineRange) {
				functions[c.function] = true
			}
		}
	}
	return func(test *load.Test) bool {
		for resolved, flats := range test.Flats() {
			if ranLines(flats, func(line lineRange) bool { return lines.overlaps(r.flatPaths[resolved], line) }) {
				return true
			}
		}
		return len(test.Runs(func(function uint32) bool { return functions[int(function)] })) > 0
	}
}
