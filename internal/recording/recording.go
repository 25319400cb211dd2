// Package recording keeps in memory what tests have counted, so that their files can be deleted as they end.
//
// Which binaries ran is known only after the last test. Until then the counts stay as the programs wrote them,
// less all that did not run. Package load then takes the sums as it takes those of files.
package recording

import (
	"crypto/sha256"
	"os"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/profraw"
	"github.com/profcov/profcov/internal/format/snapshot"
	"github.com/profcov/profcov/internal/symtab"
)

// Recording is the counts of one run of a suite. Different tests may be added to at once. It is read after the last.
type Recording struct {
	Tests []Test
	// Names has the names of the functions of all profiles.
	Names *symtab.Table
	// Sums adds up the raw profiles of all tests, and Profiles counts them.
	Sums     *profraw.Collector
	Profiles int
	// Gcov has each distinct .gcda file once. Most files of a test are of code that it did not run, and so are alike.
	Gcov []*GcovData

	readers    sync.Pool
	compressor *zstd.Encoder
	mu         sync.Mutex // guards Profiles, Gcov and knownGcov
	knownGcov  map[gcovKey]*GcovData
}

// Test is what one test counted. One without a name adds only to the sums.
type Test struct {
	snapshot.TestInfo
	Shares []profraw.Share
	Gcov   []*GcovData
	// Bare has the raw profiles that cannot be read without their binaries. They must stay on disk.
	Bare []string
}

// GcovData is a .gcda file that one or more tests wrote.
type GcovData struct {
	// Path is where the program meant to write it.
	Path string
	// Compressed has its contents, in zstd's format.
	Compressed []byte
	// Times is how often it was written.
	Times int
}

type gcovKey struct {
	path   string
	digest [sha256.Size]byte
}

// New returns a recording of a number of tests, which are then known by their indexes.
func New(tests int) *Recording {
	names := symtab.NewTable()
	r := &Recording{
		Tests:     make([]Test, tests),
		Names:     names,
		Sums:      &profraw.Collector{Names: names},
		knownGcov: map[gcovKey]*GcovData{},
	}
	r.readers.New = func() any { return &profraw.Reader{Into: r.Sums, KeepShares: true} }
	// This fails only for a wrong option.
	r.compressor, _ = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest))
	return r
}

// Correlator is as profraw.Input.Correlate.
type Correlator = func(*profraw.Header) ([]profraw.Record, *diag.Diagnostic)

// AddProfile adds a raw profile to a test. The file may then be deleted, unless it has joined Test.Bare.
func (r *Recording) AddProfile(test *Test, path string) diag.List {
	outcome := r.read(test, path, nil)
	if outcome.Bare {
		test.Bare = append(test.Bare, path)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Profiles++
	return outcome.Problems
}

// Correlate adds the bare profiles of all tests, given a way to find their records. A second call does nothing.
func (r *Recording) Correlate(records Correlator) (problems diag.List) {
	for i := range r.Tests {
		test := &r.Tests[i]
		for _, path := range test.Bare {
			problems = append(problems, r.read(test, path, records).Problems...)
		}
		test.Bare = nil
	}
	return problems
}

func (r *Recording) read(test *Test, path string, records Correlator) profraw.Outcome {
	source, err := fileio.Open(path)
	if err != nil {
		test.Incomplete = true
		return profraw.Outcome{Problems: diag.List{diag.From(err, diag.InputUnreadable).Lost()}}
	}
	defer source.Close()
	reader := r.readers.Get().(*profraw.Reader)
	defer r.readers.Put(reader)
	label := "the profile of " + test.Name
	outcome := reader.Read(&profraw.Input{File: source, Size: source.Size, Path: label, Weight: 1, Correlate: records})
	test.Shares = append(test.Shares, outcome.Shares...)
	test.Incomplete = test.Incomplete || len(outcome.Problems) > 0
	return outcome
}

// AddGcov adds a .gcda file to a test, given the path that it was meant to have. The file may then be deleted.
func (r *Recording) AddGcov(test *Test, path, meant string) diag.List {
	contents, err := os.ReadFile(path)
	if err != nil {
		test.Incomplete = true
		return diag.List{diag.From(err, diag.InputUnreadable).Lost()}
	}
	key := gcovKey{path: meant, digest: sha256.Sum256(contents)}
	r.mu.Lock()
	defer r.mu.Unlock()
	data := r.knownGcov[key]
	if data == nil {
		data = &GcovData{Path: meant, Compressed: r.compressor.EncodeAll(contents, nil)}
		r.knownGcov[key] = data
		r.Gcov = append(r.Gcov, data)
	}
	data.Times++
	test.Gcov = append(test.Gcov, data)
	return nil
}
