// Package config holds the settings of an operation as plain values. The flags and the Go API
// fill the same Options, and the stages only read them.
package config

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/recording"
	"github.com/profcov/profcov/internal/srcpath"
)

// Options are all that a user can choose. Each operation reads the parts that concern it.
type Options struct {
	Inputs     Inputs
	Sources    Sources
	Exclusions Exclusions
	Gate       Gate
	Merge      Merge
	Hot        Hot
	Tests      Tests
	// Outputs are the files that will be written. They are never taken for inputs, and never replace one.
	Outputs []Output
	// FunctionNames asks for the names of functions, which cost more than all the rest of a table.
	FunctionNames bool
	// Demangler is a program and its arguments, which spells the names of functions that are shown. It may be empty.
	Demangler []string
	// MaySave keeps what a snapshot needs for as long as the report lives. It needs FunctionNames.
	MaySave bool
	// OwnsProcess lets the operation run Go's collector when that suits it. A library must leave that to its host.
	OwnsProcess bool
	// Time is the date that outputs bear. If it is zero, they bear the present.
	Time time.Time
	// Title names the project in HTML. If it is empty, the folder's name does.
	Title string
	// Open shows the HTML in a browser, once it is written.
	Open  bool
	Table Table
	// SettingsFile is the path of the file that some options came from, or "".
	SettingsFile string
	// Strict turns warnings into failure.
	Strict bool
	// Advice replaces the fix of some diagnostics, where the caller knows better what the user did.
	Advice map[diag.Code]string
}

// Inputs say what to read.
type Inputs struct {
	// Paths are files, folders to search, and @lists of either.
	Paths []string
	// Weighted are more paths, whose counts are multiplied.
	Weighted []Weighted
	// Builds are searched for binaries and gcov notes, but not for counts. They need not exist.
	Builds []string
	// Wanted are those of Builds that the user named. A file among them is never taken for a leftover.
	Wanted []string
	Memory []Memory
	// Processes are the IDs of running processes, which give both counts and binaries.
	Processes []int
	// Since is the path of a merged profile, whose counts are subtracted from those in memory.
	Since string
	// Stdin is what the path "-" reads.
	Stdin io.Reader
	// Writers describes, by path, the process that created a profile.
	Writers map[string]string
	// Recording, if it is not nil, has the counts of tests whose files are gone.
	Recording *recording.Recording
	// Problems arose while the inputs were made. They are treated as those of reading them are.
	Problems diag.List
}

// Weighted is a path whose profiles count several times.
type Weighted struct {
	Weight uint64
	Path   string
}

// Memory is an image of a program's memory, whose counters are found with the help of the binaries.
type Memory struct {
	Path string
	// Data, if it is not nil, stands in for the file.
	Data []byte
	// Address is where the image starts, if HasAddress is set.
	Address    uint64
	HasAddress bool
	// Trap is set if the program stopped in the middle of a call.
	Trap error
}

// Sources say where the source files are, and which of them count.
type Sources struct {
	// Folder is the current folder, where relative paths and globs start. If it is empty, no moved source is looked for.
	Folder string
	// Root is where to look for sources that are not where they were recorded, if not in Folder.
	Root string
	// MapPaths rename folders at the start of recorded paths.
	MapPaths []srcpath.Mapping
	// Include and Exclude are globs. Exclude wins.
	Include, Exclude []string
	// GlobFolders has the folder at which a glob starts, if that is not Folder.
	GlobFolders map[string]string
	// AllFiles keeps the sources of the toolchain and of dependencies.
	AllFiles bool
	// NoMarkers counts the code that LCOV_EXCL_LINE and its like exclude.
	NoMarkers bool
	// Spell, if it is set, gives each recorded name its path, in place of MapPaths and of looking at the disk.
	Spell func(directory, name string) string
}

// Check returns an error for a setting that cannot be right, whatever the inputs are.
func (s *Sources) Check() error {
	if s.Root != "" {
		if info, err := os.Stat(s.Root); err != nil || !info.IsDir() {
			return fmt.Errorf("the source root %s is not a folder", s.Root)
		}
	}
	filter := srcpath.Filter{Include: s.Include, Exclude: s.Exclude}
	return filter.Check()
}

// Gate says what a report must reach.
type Gate struct {
	// Diff names the change to measure: a git revision, a file, or "-".
	Diff       string
	Thresholds []Threshold
	// FileThresholds must be met by each file.
	FileThresholds []Threshold
	Components     []Component
	// SkipsPatch is set if the settings file has thresholds on changed code, and there is no diff.
	SkipsPatch bool
	// Baseline is the path of a snapshot or an LCOV file to compare with, or "".
	Baseline string
	// MaxDrops are in percentage points. MaxLost counts lines, and is nil if any number may be lost.
	MaxDrops []Threshold
	MaxLost  *int
	// SkipsLimits is set if the settings file has those, and there is no baseline.
	SkipsLimits bool
}

// Tests say whether coverage is needed for each test.
type Tests struct {
	// Wanted reads the tests that snapshots have.
	Wanted bool
	// OfProfiles takes each profile for a test, under the name of its file.
	OfProfiles bool
	// Required makes it an error if there is no test.
	Required bool
	// InLCOV gives tracefiles a record for each test.
	InLCOV bool
}

// Merge says how profiles are added up and written.
type Merge struct {
	// Sparse leaves out the functions that never ran.
	Sparse bool
	// Text asks for the text form, not an indexed profile.
	Text bool
	// Salvage accepts a result that lacks some of the counts.
	Salvage bool
	// Release is the LLVM release that will read the result, or 0 to infer it.
	Release int
}

// Hot says what a profile is compared with, beside the binaries among the inputs.
type Hot struct {
	// Against is the path of an earlier training, or "".
	Against string
	// MaxStale, if it is set, is the largest percentage of the counts that the compiler may discard.
	MaxStale *float64
}

// Output is something to write.
type Output struct {
	// Format is the name of the flag that asks for it, such as "lcov".
	Format string
	// Path is a file, a folder, or "-" for standard output.
	Path string
}

// OutputPaths lists where the outputs go.
func (o *Options) OutputPaths() []string {
	var paths []string
	for _, output := range o.Outputs {
		paths = append(paths, output.Path)
	}
	return paths
}

// Table says how the summary in a terminal is laid out.
type Table struct {
	// Sort is one of table.SortKeys, and By is "file" or "folder". Either may be empty.
	Sort, By string
	// Missing adds the lines of each file that never ran.
	Missing bool
}
