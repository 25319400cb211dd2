package profdata

import (
	"encoding/binary"
	"unsafe"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/memprof"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
	"github.com/profcov/profcov/internal/wire"
)

// minItemSize is the hash and the two sizes that start an item.
const minItemSize = 24

type reader struct {
	version int
	profile *profile.Profile
	counts  []uint64
	// uniformity is set on meeting GPU data that a Profile has no place for.
	uniformity bool
	// dataAccesses is set on meeting that part of a heap profile, which is not kept either.
	dataAccesses bool
}

// Read decodes an indexed profile, with its records in file order. The names refer to data, which must not change.
// On an error the profile is nil.
func Read(data []byte, names *symtab.Table) (*profile.Profile, diag.List) {
	c := wire.New(data, wire.Little, diag.ProfileMalformed)
	c.U64()
	version, kind := profile.SplitVersion(c.U64())
	if c.OK() && (version < 1 || version > NewestVersion) {
		return nil, diag.List{diag.Errorf(diag.ProfileVersion, "indexed profile version %d is unknown; versions 1 to %d are read", version, NewestVersion).
			At(8).WithFix("if it was written by a release after %s, update profcov", Releases(NewestVersion))}
	}
	r := reader{version: version, profile: &profile.Profile{Kind: kind, Origin: profile.Origin{Format: profile.Indexed, Version: version, Files: 1}}}
	c.U64()
	if hashType := c.U64(); hashType != 0 {
		c.Failf(24, "names are hashed by method %d, not by MD5", hashType)
	}
	var at offsets
	for _, field := range at.inHeader(version) {
		*field = c.U64()
	}
	if version >= sinceSummary {
		skipSummary(c)
		if kind.Has(profile.ContextSensitive) {
			skipSummary(c)
		}
	}
	entries := r.readItems(c, at.index)
	vtables := r.readTail(c, &at)
	if !c.OK() {
		return nil, diag.List{diag.From(c.Err(), diag.ProfileMalformed).
			WithNote("the indexed profile is truncated or damaged").WithFix("merge it again from the raw profiles")}
	}
	names.Add(entries)
	r.profile.VTables = names.AddNames(vtables)
	var problems diag.List
	if r.uniformity {
		problems = append(problems, diag.Warnf(diag.DataDropped, "the flags of GPU thread uniformity are not kept"))
	}
	if r.dataAccesses {
		problems = append(problems, memprof.AccessesDropped())
	}
	return r.profile, problems
}

// The summary follows from the records, so it is computed when it is needed.
func skipSummary(c *wire.Cursor) {
	fields, cutoffs := c.U64(), c.U64()
	c.Bytes("summary", 8*uint64(c.Fit("summary fields", fields, 8)))
	c.Bytes("summary", 24*uint64(c.Fit("summary cutoffs", cutoffs, 24)))
}

func (r *reader) readItems(c *wire.Cursor, indexAt uint64) []symtab.Entry {
	bucketsAt := c.Offset()
	c.Seek("the function index", indexAt)
	buckets, items := c.U64(), c.U64()
	c.Fit("buckets", buckets, 8)
	c.Seek("the functions", uint64(bucketsAt))
	entries := make([]symtab.Entry, 0, c.Fit("functions", items, minItemSize))
	r.profile.Records = make([]profile.Record, 0, cap(entries))
	for uint64(len(entries)) < items && c.OK() {
		for left := c.U16(); left > 0 && c.OK(); left-- {
			hash, nameSize, dataSize := c.U64(), c.U64(), c.U64()
			name := c.Bytes("a function name", nameSize)
			entries = append(entries, symtab.Entry{Hash: hash, Name: unsafe.String(unsafe.SliceData(name), len(name))})
			records := c.Sub("function records", dataSize)
			for records.Remaining() > 0 {
				r.readRecord(records, hash)
			}
			c.Adopt(records)
		}
	}
	if uint64(len(entries)) != items || uint64(wire.AlignUp(c.Offset(), 8)) != indexAt {
		c.Failf(c.Offset(), "the index says that %d functions end at offset %d", items, indexAt)
	}
	return entries
}

func (r *reader) readRecord(c *wire.Cursor, nameHash uint64) {
	hash := c.U64()
	count := uint64(c.Remaining() / 8)
	if r.version >= sinceCounterCount {
		count = c.U64()
	}
	r.counts = r.counts[:0]
	for data := c.Bytes("counters", 8*uint64(c.Fit("counters", count, 8))); len(data) > 0; data = data[8:] {
		r.counts = append(r.counts, binary.LittleEndian.Uint64(data))
	}
	var extra profile.Extra
	switch {
	case r.version >= sincePackedBitmaps:
		extra.Bitmap = append(extra.Bitmap, paddedBytes(c, "MC/DC bitmap")...)
		r.uniformity = len(paddedBytes(c, "uniformity flags")) > 0 || r.uniformity
	case r.version >= SinceBitmaps:
		for range c.Fit("bitmap bytes", c.U64(), 8) {
			extra.Bitmap = append(extra.Bitmap, byte(c.U64()))
		}
	}
	if r.version >= sinceValues {
		extra.Sites = profile.ReadSites(c)
	}
	r.profile.Append(nameHash, hash, r.counts, extra)
}

func paddedBytes(c *wire.Cursor, what string) []byte {
	data := c.Bytes(what, c.U64())
	c.Align(8)
	return data
}

func (r *reader) readTail(c *wire.Cursor, at *offsets) (vtableNames []string) {
	if at.heap != 0 && r.profile.Kind.Has(profile.Heap) {
		c.Seek("the heap profile", at.heap)
		r.profile.Heap, r.dataAccesses = memprof.ReadIndexed(c)
	}
	if at.buildIDs != 0 {
		c.Seek("the build IDs", at.buildIDs)
		ids := c.Sub("build IDs", c.U64())
		r.profile.BuildIDs = profile.ReadBuildIDs(ids)
		c.Adopt(ids)
	}
	if at.vtableNames != 0 {
		c.Seek("the vtable names", at.vtableNames)
		var err error
		if vtableNames, err = symtab.ReadSection(c.Bytes("vtable names", c.U64())); err != nil {
			c.Failf(int(at.vtableNames), "%v", err)
		}
	}
	if at.traces != 0 && r.profile.Kind.Has(profile.Temporal) {
		c.Seek("the temporal traces", at.traces)
		count, seen := c.U64(), c.U64()
		r.profile.Traces = profile.Traces{Sample: make([]profile.Trace, c.Fit("traces", count, 16)), Seen: seen}
		for i := range r.profile.Traces.Sample {
			trace := &r.profile.Traces.Sample[i]
			trace.Weight = c.U64()
			for range c.Fit("functions of a trace", c.U64(), 8) {
				trace.Functions = append(trace.Functions, c.U64())
			}
		}
	}
	return vtableNames
}
