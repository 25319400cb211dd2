package memprof

import (
	"math"
	"slices"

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
	// SinceAccesses is the first version with a place for static data, and ReleaseOfAccesses the first to read it.
	SinceAccesses     = 4
	ReleaseOfAccesses = 21

	// A frame is: u64 function | u32 line offset | u32 column | u8 inline.
	frameSize = 17
	// maxFramesPerByte bounds what shared stacks can expand to.
	maxFramesPerByte = 64
)

// keySizes says whether the items of a table state the size of their key. Those of stacks do not.
type keySizes bool

const (
	withKeySizes    keySizes = true
	withoutKeySizes keySizes = false
)

// tableAt locates a table within the indexed profile.
type tableAt struct{ items, index uint64 }

// indexedReader fills one profile. The cursor spans the whole indexed profile, and keeps the first error.
type indexedReader struct {
	*wire.Cursor
	version uint64
	profile *heap.Profile
	// accessesAt is 0 if there is nothing about static data.
	accessesAt uint64

	frames map[uint64]heap.Frame   // by ID
	stacks map[uint64][]heap.Frame // by ID
	// stackArray has the stacks from version 3 on. Each is decoded when it is first needed.
	stackArray []byte
	// frameBudget is how many more frames the stacks of records may have in all.
	frameBudget int
}

// ReadIndexed reads the heap profile at the cursor, which must span the whole indexed profile and
// keeps any error.
func ReadIndexed(c *wire.Cursor) *heap.Profile {
	r := indexedReader{
		Cursor:      c,
		profile:     new(heap.Profile),
		frames:      map[uint64]heap.Frame{},
		stacks:      map[uint64][]heap.Frame{},
		frameBudget: maxFramesPerByte * c.Remaining(),
	}
	r.readVersion()
	var records tableAt
	if r.version < sinceArrays {
		records = r.readTables()
	} else {
		records = r.readArrays()
	}
	r.eachItem(records, withKeySizes, r.readRecord)
	if r.accessesAt != 0 {
		c.Seek("the accesses to static data", r.accessesAt)
		r.profile.Accesses = readAccesses(c)
	}
	return r.profile
}

func (r *indexedReader) readVersion() {
	// Version 0 has no number. It starts with an offset, which is larger than any version.
	const smallestOffset = 24
	if r.Remaining() >= 8 && wire.Little.U64(r.Rest()) >= smallestOffset {
		return
	}
	r.version = r.U64()
	if r.version > NewestVersion {
		r.Failf(r.Offset(), "heap profile version %d is unknown; versions 0 to %d are read", r.version, NewestVersion)
	}
}

// readSchema reads the list of the statistics that each allocation has.
func (r *indexedReader) readSchema() {
	for _, number := range readWords(r.Cursor, "fields") {
		isKnown := uint64(heap.Count) <= number && number <= uint64(heap.HistogramAt)
		if !isKnown || slices.Contains(r.profile.Fields, heap.Field(number)) {
			r.Failf(r.Offset(), "heap statistic %d is unknown or repeated", number)
			return
		}
		r.profile.Fields = append(r.profile.Fields, heap.Field(number))
	}
}

func readFrame(c *wire.Cursor) heap.Frame {
	return heap.Frame{Function: c.U64(), LineOffset: c.U32(), Column: c.U32(), Inline: c.U8() != 0}
}

// readTables reads all but the records of versions 0 to 2, and returns where those are.
func (r *indexedReader) readTables() (records tableAt) {
	records.index = r.U64()
	frames := tableAt{items: r.U64(), index: r.U64()}
	var stacks tableAt
	if r.version >= sinceStackIDs {
		stacks = tableAt{items: r.U64(), index: r.U64()}
	}
	r.readSchema()
	records.items = uint64(r.Offset())

	r.eachItem(frames, withKeySizes, func(id uint64, data *wire.Cursor) {
		r.frames[id] = readFrame(data)
	})
	if r.version >= sinceStackIDs {
		r.eachItem(stacks, withoutKeySizes, func(id uint64, data *wire.Cursor) {
			r.stacks[id] = r.readFrameIDs(data, data.Remaining()/8)
		})
	}
	return records
}

// readArrays reads all but the records of versions 3 and 4, and returns where those are.
func (r *indexedReader) readArrays() tableAt {
	stacksAt := r.U64()
	records := tableAt{items: r.U64(), index: r.U64()}
	if r.version >= sinceCallees {
		r.accessesAt = r.U64()
		summaryFields := r.U32()
		r.Bytes("the summary", 8*uint64(summaryFields))
	}
	r.readSchema()
	frames := r.Sub("frames", stacksAt-uint64(r.Offset()))
	for id := uint64(0); frames.Remaining() >= frameSize; id++ {
		r.frames[id] = readFrame(frames)
	}
	r.stackArray = r.Bytes("stacks", records.items-stacksAt)
	return records
}

// eachItem calls read with the key and the data of each item of a table, in the order of the file.
func (r *indexedReader) eachItem(table tableAt, sizes keySizes, read func(key uint64, data *wire.Cursor)) {
	const minItemSize = 24
	r.Seek("an index", table.index)
	r.U64() // the number of buckets
	count := r.U64()
	r.Seek("a table", table.items)
	left := r.Fit("items", count, minItemSize)
	for left > 0 && r.OK() {
		inBucket := min(int(r.U16()), left)
		left -= inBucket
		for ; inBucket > 0 && r.OK(); inBucket-- {
			r.readItem(sizes, read)
		}
	}
}

func (r *indexedReader) readItem(sizes keySizes, read func(key uint64, data *wire.Cursor)) {
	r.U64() // the hash, which is the key again
	if sizes == withKeySizes {
		r.U64() // always 8
	}
	size := r.U64()
	key := r.U64()
	data := r.Sub("an item", size)
	read(key, data)
	r.Adopt(data)
}

// frame looks up an ID, and makes c fail if there is none.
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

// readStack reads a stack as a record has it: as a list of frame IDs or, later, as one ID.
// Records that have the same ID share the slice.
func (r *indexedReader) readStack(c *wire.Cursor) (stack []heap.Frame) {
	switch {
	case r.version < sinceStackIDs:
		count := c.Fit("frames", c.U64(), 8)
		stack = r.readFrameIDs(c, count)
	case r.version < sinceArrays:
		stack = r.stacks[c.U64()]
	default:
		id := uint64(c.U32())
		if r.stacks[id] == nil {
			r.stacks[id] = r.stackAt(c, id)
		}
		stack = r.stacks[id]
	}
	r.frameBudget -= len(stack)
	if len(stack) == 0 || r.frameBudget < 0 {
		c.Failf(c.Offset(), "a call stack is missing, or the stacks are past the limit of %d frames for each byte",
			maxFramesPerByte)
	}
	return stack
}

// stackAt decodes the stack at an index of the array: a length, and then frame IDs.
// A negative entry skips ahead, to callers that another stack has too.
func (r *indexedReader) stackAt(c *wire.Cursor, index uint64) (stack []heap.Frame) {
	for left := r.stackEntry(index); left > 0 && c.OK(); left-- {
		index++
		if entry := r.stackEntry(index); entry < 0 {
			index += uint64(-int64(entry))
		}
		stack = append(stack, r.frame(c, uint64(r.stackEntry(index))))
	}
	return stack
}

// stackEntry returns an entry of the array. Outside it, the result is an ID that no frame has.
func (r *indexedReader) stackEntry(index uint64) int32 {
	data, found := wire.Slice(r.stackArray, 4*index, 4)
	if !found {
		return math.MaxInt32
	}
	return int32(wire.Little.U32(data))
}

// readRecord reads: u64 allocations | {stack | statistics}... | u64 call sites | {stack | callees}...
func (r *indexedReader) readRecord(function uint64, c *wire.Cursor) {
	const stackIDSize = 4
	record := r.profile.Record(function)
	for left := c.Fit("allocations", c.U64(), stackIDSize); left > 0 && c.OK(); left-- {
		stack := r.readStack(c)
		stats := readStats(c, r.profile.Fields)
		record.Allocations = append(record.Allocations, &heap.Allocation{Stack: stack, Stats: stats})
	}
	for left := c.Fit("call sites", c.U64(), stackIDSize); left > 0 && c.OK(); left-- {
		site := heap.CallSite{Frames: r.readStack(c)}
		if r.version >= sinceCallees {
			site.Callees = readWords(c, "callees")
		}
		record.CallSites = append(record.CallSites, site)
	}
}
