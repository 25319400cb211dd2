// Package memprof reads and writes heap profiles: raw, as a part of an indexed profile, and as YAML.
//
// Each form is read into a heap.Profile. A raw file takes two steps, [ReadRaw] and [Raw.Symbolize],
// because its stacks are addresses that only the binary can explain.
//
// A raw file is one or more dumps of a process, all little-endian:
//
//	magic | version | size | offsets of the three lists, each led by its length
//	segments:    start | end | offset | size of build ID (from version 3) | build ID[32]
//	allocations: stack ID | statistics | histogram (from version 4)
//	stacks:      stack ID | length | addresses
package memprof

import (
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/heap"
	"github.com/profcov/profcov/internal/wire"
)

const (
	rawMagic         = 0xff6d70726f667281
	newestRawVersion = 5
	// SinceBuildIDs is the first raw version that says which binaries ran.
	SinceBuildIDs = 3
)

// The sizes of a dump's parts, in the version where each is smallest.
const (
	rawHeaderSize     = 48
	buildIDSize       = 32
	minSegmentSize    = 24 + buildIDSize
	minAllocationSize = 108
	minStackSize      = 16
)

// rawLayouts has all that differs between raw versions.
var rawLayouts = [newestRawVersion + 1]struct {
	releases           string
	fields             int // how many of heap.AllFields an allocation has
	histogramEntrySize int
}{
	1: {releases: "LLVM 14 to 15", fields: 19},
	2: {releases: "LLVM 16", fields: 25},
	3: {releases: "LLVM 17 to 18", fields: 25},
	4: {releases: "LLVM 19 to 21", fields: 27, histogramEntrySize: 8},
	5: {releases: "LLVM 22 to 23", fields: 27, histogramEntrySize: 2},
}

// Releases names the LLVM releases that write a raw version, which must be one that is read.
func Releases(version int) string { return rawLayouts[version].releases }

// SniffRaw reports whether a file starts like a raw heap profile.
func SniffRaw(head []byte) bool { return len(head) >= 8 && wire.Little.U64(head) == rawMagic }

// Raw is a profile whose stacks are still addresses. Symbolize uses it up.
type Raw struct {
	Version int
	// Segments says where the code of each binary was, for turning addresses into those of the files.
	Segments []heap.Segment

	stackIDs    []uint64                    // of the allocations, in the order of the file
	allocations map[uint64]*heap.Allocation // by stack ID
	stacks      map[uint64][]uint64         // by stack ID
}

// ReadRaw adds up the dumps of a file. It keeps none of the bytes. After an error, ignore the profile.
func ReadRaw(data []byte) (*Raw, error) {
	r := &Raw{allocations: map[uint64]*heap.Allocation{}, stacks: map[uint64][]uint64{}}
	c := wire.New(data, wire.Little, diag.ProfileMalformed)
	for c.Remaining() > 0 {
		start := c.Offset()
		magic := c.U64()
		version := c.U64()
		size := c.U64()
		switch {
		case !c.OK() || magic == rawMagic && size > uint64(len(data)-start):
			return nil, diag.Errorf(diag.ProfileTruncated, "the heap profile is truncated after %d bytes", len(data)).
				WithFix("let the process exit normally")
		case magic != rawMagic || size < rawHeaderSize:
			c.Failf(start, "expected the header of a raw heap profile")
		case version < 1 || version > newestRawVersion:
			return nil, diag.Errorf(diag.ProfileVersion,
				"raw heap profile version %d is unknown; versions 1 to %d are read", version, newestRawVersion).
				WithFix("update profcov")
		default:
			c.Seek("a dump", uint64(start))
			dump := c.Sub("a dump", size)
			r.Version = int(version)
			r.readDump(dump)
			c.Adopt(dump)
		}
	}
	return r, c.Err()
}

// readDump takes a cursor over one dump, from whose start its offsets count.
func (r *Raw) readDump(c *wire.Cursor) {
	c.Bytes("the header", 24) // the magic number, the version and the size
	segmentsAt := c.U64()
	allocationsAt := c.U64()
	stacksAt := c.U64()

	c.Seek("the segments", segmentsAt)
	for range c.Fit("segments", c.U64(), minSegmentSize) {
		r.readSegment(c)
	}
	c.Seek("the allocations", allocationsAt)
	for range c.Fit("allocations", c.U64(), minAllocationSize) {
		r.readAllocation(c)
	}
	c.Seek("the stacks", stacksAt)
	for range c.Fit("stacks", c.U64(), minStackSize) {
		r.readStack(c)
	}
}

// readSegment keeps a segment, unless an earlier dump had it too.
func (r *Raw) readSegment(c *wire.Cursor) {
	segment := heap.Segment{Start: c.U64(), End: c.U64(), Offset: c.U64()}
	var idSize uint64
	if r.Version >= SinceBuildIDs {
		idSize = c.U64()
	}
	id := c.Bytes("a build ID", buildIDSize)
	segment.BuildID = string(id[:min(idSize, uint64(len(id)))])

	const maxCompared = 4096 // keeps reading linear
	earlier := r.Segments[:min(len(r.Segments), maxCompared)]
	if !slices.Contains(earlier, segment) {
		r.Segments = append(r.Segments, segment)
	}
}

// readAllocation adds an allocation to those of its stack.
func (r *Raw) readAllocation(c *wire.Cursor) {
	layout := rawLayouts[r.Version]
	id := c.U64()
	stats := readStats(c, heap.AllFields()[:layout.fields])
	a := r.allocations[id]
	if a == nil {
		a = &heap.Allocation{Stats: stats}
		r.allocations[id] = a
		r.stackIDs = append(r.stackIDs, id)
	} else {
		a.Stats.Add(&stats)
	}
	for i := range c.Fit("histogram entries", stats[heap.HistogramSize], layout.histogramEntrySize) {
		if i == len(a.Histogram) {
			a.Histogram = append(a.Histogram, 0)
		}
		a.Histogram[i] += readHistogramEntry(c, layout.histogramEntrySize)
	}
}

// readHistogramEntry reads a plain u64, or a u16 with an exponent of 4 bits above a mantissa of 12.
func readHistogramEntry(c *wire.Cursor, size int) uint64 {
	if size == 8 {
		return c.U64()
	}
	packed := uint64(c.U16())
	exponent, mantissa := packed>>12, packed&0xfff
	return mantissa << exponent
}

func (r *Raw) readStack(c *wire.Cursor) {
	id := c.U64()
	stack := readWords(c, "addresses")
	if earlier, known := r.stacks[id]; known && !slices.Equal(earlier, stack) {
		c.Failf(c.Offset(), "stack %d differs between the dumps, so they are of different processes; "+
			"keep each in a file of its own", id)
	}
	r.stacks[id] = stack
}

// readWords reads a u64 length and that many u64s.
func readWords(c *wire.Cursor, what string) []uint64 {
	words := make([]uint64, c.Fit(what, c.U64(), 8))
	for i := range words {
		words[i] = c.U64()
	}
	return words
}

// readStats reads the given fields, which raw and indexed profiles store alike.
func readStats(c *wire.Cursor, fields []heap.Field) (stats heap.Stats) {
	for _, f := range fields {
		stats[f] = c.Word(f.Size())
	}
	// This one is an address in the process that wrote the file.
	stats[heap.HistogramAt] = 0
	if !slices.Contains(fields, heap.LifetimeDensity) {
		stats.EstimateDensity()
	}
	return stats
}

// Symbolize turns addresses into frames. It leaves out the addresses for which framesAt has none,
// and allocations whose stacks have no others. It may ask about an address many times.
//
// The profile takes over the allocations of r, so call Symbolize only once.
func (r *Raw) Symbolize(framesAt func(address uint64) []heap.Frame) *heap.Profile {
	isUnknown := func(address uint64) bool { return len(framesAt(address)) == 0 }
	var allocations []*heap.Allocation
	var stacks [][]uint64
	for _, id := range r.stackIDs {
		addresses := slices.DeleteFunc(r.stacks[id], isUnknown)
		if len(addresses) == 0 {
			continue
		}
		a := r.allocations[id]
		for _, address := range addresses {
			a.Stack = append(a.Stack, framesAt(address)...)
		}
		allocations = append(allocations, a)
		stacks = append(stacks, addresses)
	}
	p := &heap.Profile{Fields: heap.AllFields(), RawVersion: r.Version, Segments: r.Segments}
	// A call is known by its address.
	p.Distribute(allocations, func(allocation, call int, _ []heap.Frame) uint64 { return stacks[allocation][call] })
	return p
}
