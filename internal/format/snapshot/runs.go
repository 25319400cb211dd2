package snapshot

import (
	"cmp"
	"math"
	"slices"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/wire"
)

// appendRuns writes each function as its distance from the one before.
func appendRuns(dst []byte, runs []Run) []byte {
	var next uint32
	return appendList(dst, runs, func(dst []byte, run Run) []byte {
		dst = appendNumber(dst, run.Function-next)
		next = run.Function + 1
		dst = appendCounts(dst, run.Counts)
		dst = appendBytes(dst, run.Bitmap())
		damaged := slices.SortedFunc(slices.Values(run.Damaged()), slices.Compare)
		return appendList(dst, damaged, appendCounts)
	})
}

func appendCounts(dst []byte, counts []uint64) []byte { return appendList(dst, counts, appendNumber) }

// Runs decodes the counters, given how many functions there are. Nothing says yet that they fit the mappings.
func (r *Reader) Runs(functions int) (runs []Run, err error) {
	err = r.decode(runsSection, func(c *wire.Cursor) {
		eachRun(c, uint32(functions), func(function uint32) {
			runs = bulk.Append(runs, Run{Function: function, Run: readRun(c)})
		})
	})
	return runs, err
}

// eachRun goes through a list of runs. For each, visit must call readRun or skipRun.
func eachRun(c *wire.Cursor, functions uint32, visit func(function uint32)) {
	const runSize = 4
	var next uint32
	for range c.Count("runs", runSize) {
		function := next + readBelow(c, "function", functions-next)
		if !c.OK() {
			return
		}
		next = function + 1
		visit(function)
	}
}

// skipRun returns the length of the shortest list of counters in a run, which may have none.
func skipRun(c *wire.Cursor) (shortest int) {
	shortest = cmp.Or(skipCounts(c), math.MaxInt32)
	readBytes(c, "bitmap")
	for range c.Count("lists", 1) {
		shortest = min(shortest, skipCounts(c))
	}
	return shortest
}

func skipCounts(c *wire.Cursor) (length int) {
	length = c.Count("counts", 1)
	for range length {
		c.ULEB()
	}
	return length
}

func readRun(c *wire.Cursor) (run cover.Run) {
	run.Counts = readList(c, 1, readCount)
	run.AddBitmap(readBytes(c, "bitmap"))
	damaged := readList(c, 1, func(c *wire.Cursor) []uint64 { return readList(c, 1, (*wire.Cursor).ULEB) })
	run.AddDamaged(damaged...)
	return run
}

func readCount(c *wire.Cursor) uint64 { return min(c.ULEB(), profile.MaxCount) }
