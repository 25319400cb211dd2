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

// reader fills one profile. Its cursors keep the first error, and Read looks at that once, at the end.
type reader struct {
	version int
	profile *profile.Profile
	names   []symtab.Entry
	counts  []uint64 // a buffer for one record

	// hasUniformity is set on meeting those flags, which a Profile has no place for.
	hasUniformity bool
}

// Read decodes an indexed profile, with its records in file order, and adds its names to the table.
// The names refer to data, which must not change while the table is in use.
// On an error the profile is nil and the table is unchanged.
func Read(data []byte, names *symtab.Table) (*profile.Profile, diag.List) {
	c := wire.New(data, wire.Little, diag.ProfileMalformed)
	c.U64() // the magic number, which Sniff checks
	version, kind := profile.SplitVersion(c.U64())
	if c.OK() && (version < 1 || version > NewestVersion) {
		return nil, diag.List{unknownVersion(version)}
	}
	origin := profile.Origin{Format: profile.Indexed, Version: version, Files: 1}
	r := reader{version: version, profile: &profile.Profile{Kind: kind, Origin: origin}}
	at := r.readHeader(c)
	r.readBuckets(c, at.index)
	vtableNames := r.readTail(c, &at)
	if !c.OK() {
		problem := diag.From(c.Err(), diag.ProfileMalformed).
			WithNote("the indexed profile is truncated or damaged").
			WithFix("merge it again from the raw profiles")
		return nil, diag.List{problem}
	}
	names.Add(r.names)
	r.profile.VTables = names.AddNames(vtableNames)
	return r.profile, r.droppedData()
}

func unknownVersion(version int) *diag.Diagnostic {
	return diag.Errorf(diag.ProfileVersion,
		"indexed profile version %d is unknown; versions 1 to %d are read", version, NewestVersion).
		At(versionAt).
		WithFix("if it was written by a release after %s, update profcov", Releases(NewestVersion))
}

// droppedData warns of what the file has and the profile does not.
func (r *reader) droppedData() (problems diag.List) {
	if r.hasUniformity {
		problems = append(problems, diag.Warnf(diag.DataDropped, "the flags of GPU thread uniformity are not kept"))
	}
	return problems
}

// readHeader reads from the end of the version word to the first bucket.
func (r *reader) readHeader(c *wire.Cursor) (at offsets) {
	c.U64() // unused
	if method := c.U64(); method != hashByMD5 {
		c.Failf(hashMethodAt, "names are hashed by method %d, not by MD5", method)
	}
	for _, field := range at.inHeader(r.version) {
		*field = c.U64()
	}
	if r.version >= sinceSummary {
		skipSummary(c)
		if r.profile.Kind.Has(profile.ContextSensitive) {
			skipSummary(c)
		}
	}
	return at
}

// skipSummary passes over what follows from the records, and is computed when it is needed.
func skipSummary(c *wire.Cursor) {
	const fieldSize, cutoffSize = 8, 24
	fields := c.U64()
	cutoffs := c.U64()
	c.Bytes("summary", fieldSize*uint64(c.Fit("summary fields", fields, fieldSize)))
	c.Bytes("summary", cutoffSize*uint64(c.Fit("summary cutoffs", cutoffs, cutoffSize)))
}

// readBuckets reads them in turn, from the cursor on. It needs the index only for the number of items.
func (r *reader) readBuckets(c *wire.Cursor, indexAt uint64) {
	bucketsAt := c.Offset()
	c.Seek("the function index", indexAt)
	buckets := c.U64()
	items := c.U64()
	c.Fit("buckets", buckets, 8)

	c.Seek("the functions", uint64(bucketsAt))
	expected := c.Fit("functions", items, itemHeaderSize)
	r.names = make([]symtab.Entry, 0, expected)
	r.profile.Records = make([]profile.Record, 0, expected)
	for uint64(len(r.names)) < items && c.OK() {
		for left := c.U16(); left > 0 && c.OK(); left-- {
			r.readItem(c)
		}
	}
	if uint64(len(r.names)) != items || uint64(wire.AlignUp(c.Offset(), 8)) != indexAt {
		c.Failf(c.Offset(), "the index says that %d functions end at offset %d", items, indexAt)
	}
}

func (r *reader) readItem(c *wire.Cursor) {
	nameHash := c.U64()
	nameSize := c.U64()
	dataSize := c.U64()
	name := c.Bytes("a function name", nameSize)
	borrowedName := unsafe.String(unsafe.SliceData(name), len(name))
	r.names = append(r.names, symtab.Entry{Hash: nameHash, Name: borrowedName})

	records := c.Sub("function records", dataSize)
	for records.Remaining() > 0 {
		r.readRecord(records, nameHash)
	}
	c.Adopt(records)
}

func (r *reader) readRecord(c *wire.Cursor, nameHash uint64) {
	hash := c.U64()
	// In the first version an item has one record, whose counters fill it.
	count := uint64(c.Remaining() / 8)
	if r.version >= sinceCounterCount {
		count = c.U64()
	}
	counters := c.Bytes("counters", 8*uint64(c.Fit("counters", count, 8)))
	r.counts = r.counts[:0]
	for ; len(counters) > 0; counters = counters[8:] {
		r.counts = append(r.counts, binary.LittleEndian.Uint64(counters))
	}
	var extra profile.Extra
	switch {
	case r.version >= sincePackedBitmaps:
		extra.Bitmap = append(extra.Bitmap, readPadded(c, "MC/DC bitmap")...)
		if flags := readPadded(c, "uniformity flags"); len(flags) > 0 {
			r.hasUniformity = true
		}
	case r.version >= SinceBitmaps:
		// Each byte takes a whole word.
		for range c.Fit("bitmap bytes", c.U64(), 8) {
			extra.Bitmap = append(extra.Bitmap, byte(c.U64()))
		}
	}
	if r.version >= sinceValues {
		extra.Sites = profile.ReadSites(c)
	}
	r.profile.Append(nameHash, hash, r.counts, extra)
}

// readPadded reads a u64 size and that many bytes, padded to 8.
func readPadded(c *wire.Cursor, what string) []byte {
	data := c.Bytes(what, c.U64())
	c.Align(8)
	return data
}

// readTail reads the sections that follow the index.
func (r *reader) readTail(c *wire.Cursor, at *offsets) (vtableNames []string) {
	p := r.profile
	if at.heap != 0 && p.Kind.Has(profile.Heap) {
		c.Seek("the heap profile", at.heap)
		p.Heap = memprof.ReadIndexed(c)
	}
	if at.buildIDs != 0 {
		c.Seek("the build IDs", at.buildIDs)
		ids := c.Sub("build IDs", c.U64())
		p.BuildIDs = profile.ReadBuildIDs(ids)
		c.Adopt(ids)
	}
	if at.vtableNames != 0 {
		c.Seek("the vtable names", at.vtableNames)
		var err error
		vtableNames, err = symtab.ReadSection(c.Bytes("vtable names", c.U64()))
		if err != nil {
			c.Failf(int(at.vtableNames), "%v", err)
		}
	}
	if at.traces != 0 && p.Kind.Has(profile.Temporal) {
		c.Seek("the temporal traces", at.traces)
		p.Traces = readTraces(c)
	}
	return vtableNames
}

// readTraces reads: u64 traces | u64 traces seen | {u64 weight | u64 functions | name hashes}...
func readTraces(c *wire.Cursor) profile.Traces {
	count := c.U64()
	seen := c.U64()
	sample := make([]profile.Trace, c.Fit("traces", count, 16))
	for i := range sample {
		trace := &sample[i]
		trace.Weight = c.U64()
		for range c.Fit("functions of a trace", c.U64(), 8) {
			trace.Functions = append(trace.Functions, c.U64())
		}
	}
	return profile.Traces{Sample: sample, Seen: seen}
}
