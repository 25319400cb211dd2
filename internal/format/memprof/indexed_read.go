package memprof

import (
	"math"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/heap"
	"github.com/profcov/profcov/internal/wire"
)

// Within an indexed profile, whose start all offsets count from:
//
//	0 and 1: [version] | record index | frames | frame index | schema | record table | frame table
//	2:       the same, with the offsets of a table of stacks and its index before the schema
//	3:       version | stacks | records | record index | schema | frame array | stack array | record table
//	4:       the same, with the offset of data accesses and a summary before the schema
//
// A table is buckets of {hash | key size | data size | key | data}, and then their index.
const (
	OldestWrittenVersion = 2
	// DefaultVersion is read by clang 19 and later.
	DefaultVersion = 3
	NewestVersion  = 4

	sinceStackIDs = 2
	sinceArrays   = 3
	sinceCallees  = 4
	frameSize     = 17
	// maxFramesPerByte bounds what shared stacks can expand to.
	maxFramesPerByte = 64
)

type indexedReader struct {
	*wire.Cursor
	version uint64
	profile *heap.Profile
	frames  map[uint64]heap.Frame
	stacks  map[uint64][]heap.Frame
	// array has the stacks of version 3, and budget is how many more frames may be taken from it.
	array  []byte
	budget int
}

// ReadIndexed reads the heap profile at the cursor. It reports whether that also has data accesses, which are not kept.
func ReadIndexed(c *wire.Cursor) (p *heap.Profile, hasAccesses bool) {
	r := indexedReader{Cursor: c, profile: new(heap.Profile), frames: map[uint64]heap.Frame{}, stacks: map[uint64][]heap.Frame{}}
	r.budget = maxFramesPerByte * c.Remaining()
	// Version 0 starts with an offset, which is larger than any version.
	const smallestOffset = 24
	if c.Remaining() < 8 || wire.Little.U64(c.Rest()) < smallestOffset {
		r.version = c.U64()
	}
	if r.version > NewestVersion {
		c.Failf(c.Offset(), "heap profile version %d is unknown; versions 0 to %d are read", r.version, NewestVersion)
	}
	var recordsAt, indexAt uint64
	if r.version < sinceArrays {
		recordsAt, indexAt = r.readTables()
	} else {
		recordsAt, indexAt, hasAccesses = r.readArrays()
	}
	r.eachItem(recordsAt, indexAt, true, r.readRecord)
	return r.profile, hasAccesses
}

func (r *indexedReader) readSchema() {
	for _, field := range readWords(r.Cursor, "fields") {
		if field < 1 || field > uint64(heap.HistogramAt) || slices.Contains(r.profile.Fields, heap.Field(field)) {
			r.Failf(r.Offset(), "heap statistic %d is unknown or repeated", field)
			return
		}
		r.profile.Fields = append(r.profile.Fields, heap.Field(field))
	}
}

func readFrame(c *wire.Cursor) heap.Frame {
	return heap.Frame{Function: c.U64(), LineOffset: c.U32(), Column: c.U32(), Inline: c.U8() != 0}
}

func (r *indexedReader) readTables() (recordsAt, indexAt uint64) {
	indexAt = r.U64()
	framesAt, frameIndexAt := r.U64(), r.U64()
	var stacksAt, stackIndexAt uint64
	if r.version >= sinceStackIDs {
		stacksAt, stackIndexAt = r.U64(), r.U64()
	}
	r.readSchema()
	recordsAt = uint64(r.Offset())
	r.eachItem(framesAt, frameIndexAt, true, func(id uint64, c *wire.Cursor) { r.frames[id] = readFrame(c) })
	if r.version >= sinceStackIDs {
		r.eachItem(stacksAt, stackIndexAt, false, func(id uint64, c *wire.Cursor) { r.stacks[id] = r.readFrameIDs(c, c.Remaining()/8) })
	}
	return recordsAt, indexAt
}

func (r *indexedReader) readArrays() (recordsAt, indexAt uint64, hasAccesses bool) {
	stacksAt := r.U64()
	if recordsAt, indexAt = r.U64(), r.U64(); r.version >= sinceCallees {
		hasAccesses = r.U64() != 0
		r.Bytes("the summary", 8*uint64(r.U32()))
	}
	r.readSchema()
	for frames := r.Sub("frames", stacksAt-uint64(r.Offset())); frames.Remaining() >= frameSize; {
		r.frames[uint64(len(r.frames))] = readFrame(frames)
	}
	r.array = r.Bytes("stacks", recordsAt-stacksAt)
	return recordsAt, indexAt, hasAccesses
}

func (r *indexedReader) eachItem(itemsAt, indexAt uint64, hasKeySize bool, read func(key uint64, data *wire.Cursor)) {
	r.Seek("an index", indexAt)
	_, count := r.U64(), r.U64()
	r.Seek("a table", itemsAt)
	for left := r.Fit("items", count, 24); left > 0 && r.OK(); {
		for inBucket := r.U16(); inBucket > 0 && left > 0 && r.OK(); inBucket, left = inBucket-1, left-1 {
			if r.U64(); hasKeySize {
				r.U64()
			}
			size, key := r.U64(), r.U64()
			data := r.Sub("an item", size)
			read(key, data)
			r.Adopt(data)
		}
	}
}

func (r *indexedReader) frame(c *wire.Cursor, id uint64) heap.Frame {
	frame, known := r.frames[id]
	if !known {
		c.Failf(c.Offset(), "frame %#x does not exist", id)
	}
	return frame
}

func (r *indexedReader) readFrameIDs(c *wire.Cursor, count int) []heap.Frame {
	stack := make([]heap.Frame, count)
	for i := range stack {
		stack[i] = r.frame(c, c.U64())
	}
	return stack
}

func (r *indexedReader) readStack(c *wire.Cursor) (stack []heap.Frame) {
	switch {
	case r.version < sinceStackIDs:
		stack = r.readFrameIDs(c, c.Fit("frames", c.U64(), 8))
	case r.version < sinceArrays:
		stack = r.stacks[c.U64()]
	default:
		id := uint64(c.U32())
		if stack = r.stacks[id]; stack == nil {
			stack = r.stackAt(c, id)
			r.stacks[id] = stack
		}
	}
	if r.budget -= len(stack); len(stack) == 0 || r.budget < 0 {
		c.Failf(c.Offset(), "a call stack is missing, or the stacks are past the limit of %d frames for each byte", maxFramesPerByte)
	}
	return stack
}

// stackAt reads a length and then frames. A negative entry skips ahead, to callers that another stack has too.
func (r *indexedReader) stackAt(c *wire.Cursor, at uint64) (stack []heap.Frame) {
	entry := func() int32 {
		if data, found := wire.Slice(r.array, 4*at, 4); found {
			return int32(wire.Little.U32(data))
		}
		return math.MaxInt32
	}
	for left := entry(); left > 0 && c.OK(); left-- {
		if at++; entry() < 0 {
			at += uint64(-int64(entry()))
		}
		stack = append(stack, r.frame(c, uint64(entry())))
	}
	return stack
}

func (r *indexedReader) readRecord(function uint64, c *wire.Cursor) {
	record := r.profile.Record(function)
	for left := c.Fit("allocations", c.U64(), 4); left > 0 && c.OK(); left-- {
		record.Allocations = append(record.Allocations, &heap.Allocation{Stack: r.readStack(c), Stats: readStats(c, r.profile.Fields)})
	}
	for left := c.Fit("call sites", c.U64(), 4); left > 0 && c.OK(); left-- {
		site := heap.CallSite{Frames: r.readStack(c)}
		if r.version >= sinceCallees {
			site.Callees = readWords(c, "callees")
		}
		record.CallSites = append(record.CallSites, site)
	}
}

// AccessesDropped explains the loss of what sampling found out about static data.
func AccessesDropped() *diag.Diagnostic {
	return diag.Warnf(diag.DataDropped, "the profile of accesses to static data is not kept").WithFix("use LLVM's own llvm-profdata for this file")
}
