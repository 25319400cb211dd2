// Package snapshot reads and writes profcov's own file of coverage. docs/snapshot-format.md has the layout.
//
// A snapshot holds functions with their counters, not lines with their counts. So snapshots add up as the
// profiles behind them would have, and every report can be made from them.
//
// Users keep these files for years. A change to what any byte means needs a new version, and a reader for the old one.
package snapshot

import (
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/format/covmap"
)

// Snapshot is the whole of a file, as Encode takes it. A Reader gives the parts one at a time.
//
// A path that starts with "./" is within the repository. Any other is as a compiler recorded it.
type Snapshot struct {
	Header Header
	Code   Code
	// Names has one for each function. It is empty for a function whose name no input had.
	Names []string
	// Runs is in the order of functions.
	Runs []Run
	// Flats and Sources are in the order of paths.
	Flats   []FileFlats
	Sources []Source
	// Tests is in the order of names. It is empty unless tests ran apart.
	Tests []Test
	// Origin goes into the name of a new shard, and is not stored. It tells apart two tests with the same counts.
	Origin string
}

const inRepository = "./"

// RepositoryPath spells a path that is relative to the repository's root.
func RepositoryPath(relative string) string { return inRepository + relative }

// CutRepository undoes RepositoryPath, and reports whether the path was within the repository.
func CutRepository(path string) (relative string, isWithin bool) {
	return strings.CutPrefix(path, inRepository)
}

// Code is the functions that were built.
type Code struct {
	covmap.Portable
	// Roles has one for each function.
	Roles []Role
}

// Role says when a function counts. The roles are in order, so that a sum of snapshots takes the highest.
type Role uint8

// The roles. A spare function belongs to no binary that ran, and counts only in files that no higher role has.
const (
	// Absent is for the users of this package. No function of a snapshot has it.
	Absent Role = iota
	SpareOfObject
	SpareOfBinary
	Primary
)

// Run is the counters of a function that ran.
type Run struct {
	// Function indexes the functions of Code.
	Function uint32
	cover.Run
}

// FileFlats is what gcov and LCOV files held for one source file.
type FileFlats struct {
	Path  string
	Flats []cover.Flat
	// Names has the name of each function in Flats and in Negative, by its hash.
	Names map[uint64]string
	// Negative has the name hashes of the functions in which a count came out negative.
	Negative []uint64
}
