package snapshot

import (
	"bytes"
	"math"
	"time"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/wire"
)

// Test is a test that ran by itself. Its counts are also in the snapshot's own runs and flats.
type Test struct {
	TestInfo
	Trace Trace
}

// TestInfo is all that is known of a test but its coverage.
type TestInfo struct {
	// Name is unique among the tests of a snapshot.
	Name string
	// Runner is "ctest", "gtest" or "cargo", and Selector is what that runner calls the test. Other tests have neither.
	Runner, Selector string
	// Duration is stored in whole milliseconds.
	Duration time.Duration
	Result   Result
	// Incomplete is set if some or all of its counts were lost, so that it may have run more than its trace says.
	Incomplete bool
	// Needs names the tests that prepare for it, such as the setups of its fixtures. What breaks those may break it.
	Needs []string
}

// Result is how a test ended. The results are in order, so that a sum of snapshots takes the highest.
type Result uint8

// The results.
const (
	// NotKnown is for a profile that the user made.
	NotKnown Result = iota
	Skipped
	Passed
	Failed
	Crashed
	TimedOut
)

func (r Result) String() string {
	return [...]string{"unknown", "skipped", "passed", "failed", "crashed", "timed out"}[r]
}

// IsFailure reports a test that did not end as it should.
func (r Result) IsFailure() bool { return r >= Failed }

// Trace is the coverage of one test. It stays encoded, since there may be thousands and a question needs little of each.
type Trace []byte

// NewTrace takes the runs of the functions that ran, in order, and flats that need have only what ran.
func NewTrace(runs []Run, flats []FileFlats) Trace {
	return appendList(appendBytes(nil, appendRuns(nil, runs)), flats, appendFileFlats)
}

// Check returns an error unless the trace can be decoded, given how many functions there
// are. It asks fits whether a function can have some number of counters. The other methods need a checked trace.
func (t Trace) Check(functions int, fits func(function uint32, counters int) bool) error {
	c := t.cursor()
	runs := c.Sub("runs", c.ULEB())
	eachRun(runs, uint32(functions), func(function uint32) {
		if !fits(function, skipRun(runs)) {
			runs.Failf(runs.Offset(), "a function has fewer counters than its mapping needs")
		}
	})
	c.Adopt(runs)
	readFlatsOfFiles(c)
	if !c.OK() {
		return Damaged("in its tests, %s", diag.From(c.Err(), diag.SnapshotDamaged).Message)
	}
	return nil
}

func (t Trace) cursor() *wire.Cursor { return wire.New(t, wire.Little, diag.SnapshotDamaged) }

// Runs decodes those of the functions that are wanted.
func (t Trace) Runs(isWanted func(function uint32) bool) (runs []Run) {
	c := t.cursor()
	c = c.Sub("runs", c.ULEB())
	eachRun(c, math.MaxUint32, func(function uint32) {
		if isWanted(function) {
			runs = append(runs, Run{Function: function, Run: readRun(c)})
		} else {
			skipRun(c)
		}
	})
	return runs
}

// IsEmpty reports a trace without any count.
func (t Trace) IsEmpty() bool { return bytes.Equal(t, NewTrace(nil, nil)) }

// Flats decodes what came from gcov.
func (t Trace) Flats() []FileFlats {
	c := t.cursor()
	readBytes(c, "runs")
	return readFlatsOfFiles(c)
}

func appendTest(dst []byte, test Test) []byte {
	dst = appendString(appendString(appendString(dst, test.Name), test.Runner), test.Selector)
	dst = appendNumber(dst, uint64(test.Duration.Milliseconds()))
	dst = appendFlag(appendNumber(dst, test.Result), test.Incomplete)
	dst = appendList(dst, test.Needs, appendString)
	return appendBytes(dst, test.Trace)
}

// Tests decodes the tests. Their traces share one allocation, and are not checked yet.
func (r *Reader) Tests() (tests []Test, err error) {
	const testSize = 8
	err = r.decode(testsSection, func(c *wire.Cursor) { tests = readList(c, testSize, readTest) })
	return tests, err
}

func readTest(c *wire.Cursor) (test Test) {
	test.Name = readString(c)
	test.Runner = readString(c)
	test.Selector = readString(c)
	test.Duration = time.Duration(readUint32(c)) * time.Millisecond
	test.Result = readBelow(c, "result", TimedOut+1)
	test.Incomplete = readFlag(c)
	test.Needs = readList(c, 1, readString)
	test.Trace = readBytes(c, "trace")
	return test
}
