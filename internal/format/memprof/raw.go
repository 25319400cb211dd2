// Package memprof reads and writes heap profiles: raw, as a part of an indexed profile, and as YAML.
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

// rawLayouts has, for each version, the number of statistics and the size of a histogram's entry.
var rawLayouts = [newestRawVersion + 1]struct {
	releases       string
	fields, bucket int
}{1: {"LLVM 14 to 15", 19, 0}, {"LLVM 16", 25, 0}, {"LLVM 17 to 18", 25, 0}, {"LLVM 19 to 21", 27, 8}, {"LLVM 22 to 23", 27, 2}}

// Releases names the LLVM releases that write a raw version.
func Releases(version int) string { return rawLayouts[version].releases }

// SniffRaw reports whether a file starts like a raw heap profile.
func SniffRaw(head []byte) bool { return len(head) >= 8 && wire.Little.U64(head) == rawMagic }

// Raw is a profile whose stacks are still addresses.
type Raw struct {
	Version  int
	Segments []heap.Segment

	ids         []uint64
	allocations map[uint64]*heap.Allocation
	stacks      map[uint64][]uint64
}

// ReadRaw adds up the dumps of a file. It keeps none of the bytes.
func ReadRaw(data []byte) (*Raw, error) {
	r := &Raw{allocations: map[uint64]*heap.Allocation{}, stacks: map[uint64][]uint64{}}
	c := wire.New(data, wire.Little, diag.ProfileMalformed)
	for c.Remaining() > 0 {
		start := c.Offset()
		magic, version, size := c.U64(), c.U64(), c.U64()
		switch {
		case !c.OK() || magic == rawMagic && size > uint64(len(data)-start):
			return nil, diag.Errorf(diag.ProfileTruncated, "the heap profile is truncated after %d bytes", len(data)).WithFix("let the process exit normally")
		case magic != rawMagic || size < 48:
			c.Failf(start, "expected the header of a raw heap profile")
		case version < 1 || version > newestRawVersion:
			return nil, diag.Errorf(diag.ProfileVersion, "raw heap profile version %d is unknown; versions 1 to %d are read", version, newestRawVersion).WithFix("update profcov")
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

func (r *Raw) readDump(c *wire.Cursor) {
	c.Bytes("the header", 24)
	segmentsAt, allocationsAt, stacksAt := c.U64(), c.U64(), c.U64()
	c.Seek("the segments", segmentsAt)
	for range c.Fit("segments", c.U64(), 56) {
		s, size := heap.Segment{Start: c.U64(), End: c.U64(), Offset: c.U64()}, uint64(0)
		if r.Version >= SinceBuildIDs {
			size = c.U64()
		}
		id := c.Bytes("a build ID", 32)
		if s.BuildID = string(id[:min(size, uint64(len(id)))]); !slices.Contains(r.Segments[:min(len(r.Segments), 4096)], s) {
			r.Segments = append(r.Segments, s)
		}
	}
	c.Seek("the allocations", allocationsAt)
	for range c.Fit("allocations", c.U64(), 108) {
		r.readAllocation(c)
	}
	c.Seek("the stacks", stacksAt)
	for range c.Fit("stacks", c.U64(), 16) {
		id, stack := c.U64(), readWords(c, "addresses")
		if earlier, known := r.stacks[id]; known && !slices.Equal(earlier, stack) {
			c.Failf(c.Offset(), "stack %d differs between the dumps, so they are of different processes; keep each in a file of its own", id)
		}
		r.stacks[id] = stack
	}
}

func readWords(c *wire.Cursor, what string) []uint64 {
	words := make([]uint64, c.Fit(what, c.U64(), 8))
	for i := range words {
		words[i] = c.U64()
	}
	return words
}

func readStats(c *wire.Cursor, fields []heap.Field) (stats heap.Stats) {
	for _, f := range fields {
		stats[f] = c.Word(f.Size())
	}
	// This one is an address in the process that wrote the file.
	if stats[heap.HistogramAt] = 0; !slices.Contains(fields, heap.LifetimeDensity) {
		stats.EstimateDensity()
	}
	return stats
}

func (r *Raw) readAllocation(c *wire.Cursor) {
	layout := rawLayouts[r.Version]
	id, stats := c.U64(), readStats(c, heap.AllFields()[:layout.fields])
	a := r.allocations[id]
	if a == nil {
		a = &heap.Allocation{Stats: stats}
		r.ids, r.allocations[id] = append(r.ids, id), a
	} else {
		a.Stats.Add(&stats)
	}
	for i := range c.Fit("histogram entries", stats[heap.HistogramSize], layout.bucket) {
		if i == len(a.Histogram) {
			a.Histogram = append(a.Histogram, 0)
		}
		if layout.bucket == 8 {
			a.Histogram[i] += c.U64()
		} else {
			packed := uint64(c.U16())
			a.Histogram[i] += packed & 0xfff << (packed >> 12)
		}
	}
}

// Symbolize turns addresses into frames. It leaves out those for which framesAt has none, and stacks that have no others.
func (r *Raw) Symbolize(framesAt func(address uint64) []heap.Frame) *heap.Profile {
	p := &heap.Profile{Fields: heap.AllFields(), RawVersion: r.Version, Segments: r.Segments}
	var all []*heap.Allocation
	var addresses [][]uint64
	for _, id := range r.ids {
		a := r.allocations[id]
		kept := slices.DeleteFunc(r.stacks[id], func(address uint64) bool { return len(framesAt(address)) == 0 })
		for _, address := range kept {
			a.Stack = append(a.Stack, framesAt(address)...)
		}
		if len(kept) > 0 {
			all, addresses = append(all, a), append(addresses, kept)
		}
	}
	p.Distribute(all, func(allocation, call int, _ []heap.Frame) uint64 { return addresses[allocation][call] })
	return p
}
