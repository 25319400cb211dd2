// Package impact finds the tests that a change could break, and spells them for test runners.
//
// Each file that has changed is compared, token by token, with its earlier versions. An edit in the body of a function
// needs the tests that entered the function. Any other edit needs those that ran code of the units that can see it.
// Whatever leaves a doubt needs all tests. docs/tests.md has the rules.
package impact

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/format/snapshot"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/source"
)

// Selection is what a change needs.
type Selection struct {
	Needed, Spared []snapshot.TestInfo
	// Doubts say why all tests are needed, if they are. Each is a clause, such as "Makefile is new".
	Doubts []string
	// NewTests are in the sources, and not in the record.
	NewTests []string
}

// Change is all that a work tree has gained and lost.
type Change struct {
	// Base is the commit at which it starts.
	Base string
	// IsUnrelated reports a file that no test depends on. Its path is as in a Record.
	IsUnrelated func(path string) bool
}

// Select compares the work tree with the base of the change, and with what was recorded. The error is git's.
func Select(ctx context.Context, record *Record, change Change) (*Selection, error) {
	tree, err := readTree(ctx, record, change)
	if err != nil {
		return nil, err
	}
	s := selector{record: record, tree: tree, reached: reach{}, doubts: tree.doubts}
	for _, path := range slices.Sorted(maps.Keys(tree.edited)) {
		s.placeEdits(path, tree.edited[path])
	}
	return s.selection(ctx), ctx.Err()
}

// selector gathers the code whose tests are needed.
type selector struct {
	record *Record
	tree   *tree

	reached reach
	doubts  doubts
	// newTests are the names of new test cases, and withNewTests the files that have them.
	newTests, withNewTests []string
}

// doubts are the reasons to select all tests.
type doubts []string

func (d *doubts) add(format string, args ...any) {
	if doubt := fmt.Sprintf(format, args...); !slices.Contains(*d, doubt) {
		*d = append(*d, doubt)
	}
}

// placeEdits takes a source file that is not the same in all versions.
func (s *selector) placeEdits(path string, file *versions) {
	if s.tree.isEmbedded(path) || s.record.namesTestAfter(path) {
		s.doubts.add("%s has changed, and is also used as data", path)
		return
	}
	today := file.today.Pieces()
	for _, earlier := range file.earlier {
		edits := compare(earlier.Pieces(), today, s.tree.isOnlyIn)
		if (edits.hasDeclarations || len(edits.bodies) > 0) && s.tree.runsInBuild(path) {
			s.doubts.add("%s has changed, and the build runs it", path)
			return
		}
		for _, piece := range edits.newTests {
			s.placeNewTest(path, piece, file.recorded)
		}
		for _, piece := range edits.bodies {
			s.placeBody(path, piece, file.recorded)
		}
		if edits.hasDeclarations {
			s.placeDeclarations(path, edits.cameOrWent)
		}
	}
}

func (s *selector) placeNewTest(path string, test source.Piece, recorded []source.Piece) {
	if len(linesOf(test, recorded)) > 0 {
		s.placeBody(path, test, recorded)
		return
	}
	s.newTests = append(s.newTests, test.Name)
	s.withNewTests = append(s.withNewTests, path)
}

// placeBody takes a function whose body was edited or deleted. recorded is nil if the record has no text of the file.
func (s *selector) placeBody(path string, function source.Piece, recorded []source.Piece) {
	if recorded == nil {
		s.placeDeclarations(path, nil)
		return
	}
	for _, lines := range linesOf(function, recorded) {
		if !s.record.measures(path, lines) {
			s.placeDeclarations(path, nil)
			return
		}
		s.reached.add(path, lines)
	}
	if source.LanguageOf(path) != source.Rust {
		s.checkUnits(path, s.tree.includers(path))
	}
}

// linesOf finds a function, and any other with the same head, among some pieces.
func linesOf(function source.Piece, pieces []source.Piece) (found []lineRange) {
	for _, piece := range pieces {
		if piece.Role != source.Declarations && piece.Head == function.Head {
			found = append(found, lineRange{first: piece.FirstLine, last: piece.LastLine})
		}
	}
	return found
}

// placeDeclarations takes a file with an edit that coverage does not place, and the functions that came or went in it.
func (s *selector) placeDeclarations(path string, cameOrWent []source.Piece) {
	if source.LanguageOf(path) == source.Rust {
		s.doubts.add("%s has a change that is in no measured function, and any crate may see it", path)
		return
	}
	origins := []string{path}
	for _, function := range cameOrWent {
		switch {
		case function.Role == source.Helper, function.Role == source.TestCase:
		case function.Name == "":
			s.doubts.add("%s gains or loses a function whose callers cannot be found by name", path)
		default:
			// The linker may now give their calls to another definition.
			origins = append(origins, s.tree.mentioning(function.Name)...)
		}
	}
	includers := s.tree.includers(origins...)
	s.checkUnits(path, includers)
	for _, file := range s.tree.included(slices.DeleteFunc(includers, s.tree.IsUnrelated)...) {
		s.reached.add(file, wholeFile)
		if s.tree.sharesData(file) {
			s.doubts.add("the change in %s may reach data in %s, which other units can use", path, file)
			return
		}
	}
}

// checkUnits takes the files that can see a change. A unit among them may run it unseen, unless it is measured.
func (s *selector) checkUnits(changed string, includers []string) {
	for _, file := range includers {
		switch {
		case s.tree.IsUnrelated(file):
		case s.tree.isLoose(file):
			s.doubts.add("no source includes %s, so the change in %s may reach any", file, changed)
			return
		case !source.IsUnit(file), s.record.measures(file, wholeFile):
		case file == changed:
			s.doubts.add("%s has no coverage from a program that the tests ran", file)
		default:
			s.doubts.add("%s can see the change in %s, and has no coverage", file, changed)
			return
		}
	}
}

func (s *selector) selection(ctx context.Context) *Selection {
	tests := s.record.Tests
	ranChange := s.record.probe(s.reached)
	holdsNewTest := s.probeNewTests()
	isAffected := make([]bool, len(tests))
	par.Each(ctx, len(tests), func(_, i int) {
		test := &tests[i]
		isAffected[i] = len(s.doubts) > 0 || test.Incomplete || ranChange(test) || holdsNewTest(test)
	})
	var all []snapshot.TestInfo
	var affected, unproven []string
	for i, test := range tests {
		all = append(all, test.TestInfo)
		switch {
		case isAffected[i]:
			affected = append(affected, test.Name)
		case test.Result.IsFailure(), test.Result == snapshot.Skipped, test.IsEmpty():
			unproven = append(unproven, test.Name)
		}
	}
	needed := withFixtures(all, affected, unproven)
	selection := &Selection{Doubts: s.doubts, NewTests: slices.Compact(slices.Sorted(slices.Values(s.newTests)))}
	for _, test := range all {
		if _, isNeeded := slices.BinarySearch(needed, test.Name); isNeeded {
			selection.Needed = append(selection.Needed, test)
		} else {
			selection.Spared = append(selection.Spared, test)
		}
	}
	return selection
}

// probeNewTests returns a function that reports the tests under whose names a new test case may run.
func (s *selector) probeNewTests() func(*load.Test) bool {
	files := reach{}
	isUnplaced := false
	for _, path := range s.withNewTests {
		files.add(path, wholeFile)
		isUnplaced = isUnplaced || source.LanguageOf(path) == source.Rust || !s.record.measures(path, wholeFile)
	}
	ranFile := s.record.probe(files)
	return func(test *load.Test) bool {
		if test.Runner != "gtest" && test.Runner != "cargo" {
			return isUnplaced || ranFile(test)
		}
		// A filter that left this test out would also leave out its new namesake in another program.
		return slices.ContainsFunc(s.newTests, func(name string) bool {
			return test.Selector == name || strings.HasSuffix(test.Selector, "::"+name)
		})
	}
}
