package profdata

import (
	"context"
	"encoding/binary"
	"io"
	"slices"

	"github.com/profcov/profcov/internal/format/memprof"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
	"github.com/profcov/profcov/internal/wire"
)

// writer holds the arguments of Write. Once the records are sorted it is only read,
// so its methods can run in parallel.
type writer struct {
	profile *profile.Profile
	names   *symtab.Table
	version int
	heap    memprof.Encoding
	// emptyExtra is the encoding of no bitmap and no value sites.
	emptyExtra []byte
}

var le = binary.LittleEndian

// Write encodes p in the given version, leaving out what that version has no place for.
// It reorders p.Records, and changes nothing else. The names must be resolved.
//
// The output never seeks, so it can go to a pipe. For that, all sizes are worked out before the
// first byte is written.
func Write(out io.Writer, p *profile.Profile, names *symtab.Table, version int, heap memprof.Encoding) error {
	w := writer{profile: p, names: names, version: version, heap: heap}
	w.emptyExtra = w.appendExtra(nil, new(profile.Extra))
	ctx := context.Background()
	// In their first order, the records lead through the counters from start to end.
	summaries := w.encodeSummaries()
	t := arrange(ctx, p)

	var at offsets
	bucketsAt := offsetsAt + 8*len(at.inHeader(version)) + len(summaries)
	index, bucketsEnd := w.encodeIndex(ctx, t, bucketsAt)
	at.index = uint64(wire.AlignUp(bucketsEnd, 8))
	tail := w.encodeTail(at.index+uint64(len(index)), &at)

	if err := writeAll(out, w.appendHeader(nil, &at), summaries); err != nil {
		return err
	}
	err := par.Stream(ctx, out, len(t.ranges), func(_, i int, piece *par.Piece) {
		t.ranges[i].warm(p)
		for _, bucket := range t.eachBucket(&t.ranges[i]) {
			piece.Data = w.appendBucket(piece.Data, bucket)
			piece.Spill()
		}
	})
	if err != nil {
		return err
	}
	return writeAll(out, paddingAfter(bucketsEnd), index, tail)
}

func writeAll(out io.Writer, pieces ...[]byte) error {
	for _, piece := range pieces {
		if _, err := out.Write(piece); err != nil {
			return err
		}
	}
	return nil
}

// encodeIndex returns the index of buckets that start at an offset, and the offset where they end.
// It gives the ranges their names and sizes.
func (w *writer) encodeIndex(ctx context.Context, t *table, start int) (index []byte, end int) {
	index = make([]byte, indexHeaderSize+8*t.buckets)
	le.PutUint64(index, uint64(t.buckets))
	le.PutUint64(index[8:], uint64(t.items))
	entry := func(bucket int) []byte { return index[indexHeaderSize+8*bucket:] }

	// Each bucket's entry first gets its offset within the range, and then the range's own is added.
	par.Each(ctx, len(t.ranges), func(_, i int) {
		s := &t.ranges[i]
		s.names = w.namesOf(s.records)
		size := 0
		for number, bucket := range t.eachBucket(s) {
			le.PutUint64(entry(number), uint64(size))
			size += w.bucketSize(bucket)
		}
		s.size = size
	})
	end = start
	for i := range t.ranges {
		for number := range t.eachBucket(&t.ranges[i]) {
			le.PutUint64(entry(number), le.Uint64(entry(number))+uint64(end))
		}
		end += t.ranges[i].size
	}
	return index, end
}

func (w *writer) namesOf(records []profile.Record) []string {
	names := make([]string, len(records))
	w.names.LookupEach(len(records), func(i int) uint64 { return records[i].NameHash }, func(i int, name string) {
		names[i] = name
	})
	for i, name := range names {
		if name == "" {
			names[i] = w.names.Name(records[i].NameHash)
		}
	}
	return names
}

// appendHeader sets only the flags that hold for this file.
func (w *writer) appendHeader(dst []byte, at *offsets) []byte {
	kind := w.profile.Kind &^ (profile.DebugCorrelated | profile.Heap)
	if at.heap != 0 {
		kind |= profile.Heap
	}
	if w.version < SinceTraces {
		kind &^= profile.Temporal
	}
	const unused = 0
	dst = appendWords(dst, magic, uint64(w.version)|uint64(kind), unused, hashByMD5)
	for _, field := range at.inHeader(w.version) {
		dst = le.AppendUint64(dst, *field)
	}
	return dst
}

func appendWords(dst []byte, words ...uint64) []byte {
	for _, word := range words {
		dst = le.AppendUint64(dst, word)
	}
	return dst
}

// encodeSummaries returns the summary and, for a context-sensitive profile, the one for after inlining.
func (w *writer) encodeSummaries() []byte {
	p := w.profile
	var beforeInlining, afterInlining profile.Summary
	for i := range p.Records {
		record := &p.Records[i]
		if record.ContextSensitive() {
			afterInlining.Add(p.Counts(record))
		} else {
			beforeInlining.Add(p.Counts(record))
		}
	}
	data := appendSummary(nil, &beforeInlining)
	if p.Kind.Has(profile.ContextSensitive) {
		data = appendSummary(data, &afterInlining)
	}
	return data
}

func appendSummary(dst []byte, s *profile.Summary) []byte {
	fields := []uint64{s.Functions, s.Blocks, s.MaxEntry, s.Max, s.MaxInner, s.Total}
	thresholds := s.Thresholds(profile.DefaultCutoffs())
	dst = appendWords(dst, uint64(len(fields)), uint64(len(thresholds)))
	dst = appendWords(dst, fields...)
	for _, t := range thresholds {
		dst = appendWords(dst, t.Cutoff, t.MinCount, t.Blocks)
	}
	return dst
}

// bucketSize is the number of bytes that appendBucket adds.
func (w *writer) bucketSize(bucket bucketRange) int {
	size := bucketHeaderSize
	for name, records := range bucket.eachItem {
		size += itemHeaderSize + len(name)
		for i := range records {
			size += w.recordSize(&records[i])
		}
	}
	return size
}

func (w *writer) appendBucket(dst []byte, bucket bucketRange) []byte {
	dst = le.AppendUint16(dst, uint16(countItems(bucket.records)))
	for name, records := range bucket.eachItem {
		dst = le.AppendUint64(dst, records[0].NameHash)
		dst = le.AppendUint64(dst, uint64(len(name)))
		sizeAt := len(dst)
		dst = le.AppendUint64(dst, 0)
		dst = append(dst, name...)
		dataAt := len(dst)
		for i := range records {
			dst = w.appendRecord(dst, &records[i])
		}
		le.PutUint64(dst[sizeAt:], uint64(len(dst)-dataAt))
	}
	return dst
}

// recordSize is the number of bytes that appendRecord adds.
func (w *writer) recordSize(record *profile.Record) int {
	const hashAndLength = 16
	size := hashAndLength + 8*int(record.Len)
	if record.Extra == 0 {
		return size + len(w.emptyExtra)
	}
	var scratch [256]byte
	return size + len(w.appendExtra(scratch[:0], &w.profile.Extras[record.Extra-1]))
}

func (w *writer) appendRecord(dst []byte, record *profile.Record) []byte {
	dst = le.AppendUint64(dst, record.Hash)
	dst = le.AppendUint64(dst, uint64(record.Len))
	dst = appendWords(dst, w.profile.Counts(record)...)
	if record.Extra == 0 {
		return append(dst, w.emptyExtra...)
	}
	return w.appendExtra(dst, &w.profile.Extras[record.Extra-1])
}

// appendExtra adds what follows the counters of a record.
func (w *writer) appendExtra(dst []byte, extra *profile.Extra) []byte {
	switch {
	case w.version >= sincePackedBitmaps:
		const noUniformity = 0
		dst = appendPadded(dst, extra.Bitmap)
		dst = appendWords(dst, noUniformity)
	case w.version >= SinceBitmaps:
		dst = appendWords(dst, uint64(len(extra.Bitmap)))
		for _, b := range extra.Bitmap {
			dst = appendWords(dst, uint64(b))
		}
	}
	kindLimit := profile.VTableTargets
	if w.version >= SinceVTables {
		kindLimit = profile.ValueKinds
	}
	return profile.AppendSites(dst, &extra.Sites, kindLimit)
}

// appendPadded adds a u64 size and the data, padded to 8.
func appendPadded(dst, data []byte) []byte {
	dst = appendWords(dst, uint64(len(data)))
	dst = append(dst, data...)
	return append(dst, paddingAfter(len(data))...)
}

// paddingAfter returns the zeros that bring size bytes up to a multiple of 8.
func paddingAfter(size int) []byte { return make([]byte, 7)[:wire.AlignUp(size, 8)-size] }

// encodeTail returns the sections that follow the index, from an offset on, and records where they are.
func (w *writer) encodeTail(start uint64, at *offsets) (tail []byte) {
	p := w.profile
	here := func() uint64 { return start + uint64(len(tail)) }
	if w.version >= SinceHeapVersions && p.Heap != nil {
		at.heap = here()
		tail = append(tail, memprof.Encode(p.Heap, w.heap, at.heap)...)
	}
	if w.version >= SinceBuildIDs {
		at.buildIDs = here()
		tail = appendPadded(tail, profile.AppendBuildIDs(nil, p.BuildIDs))
	}
	if w.version >= SinceVTables {
		at.vtableNames = here()
		tail = appendPadded(tail, w.encodeVTableNames())
	}
	if w.version >= SinceTraces && p.Kind.Has(profile.Temporal) {
		at.traces = here()
		tail = appendTraces(tail, &p.Traces)
	}
	return tail
}

func (w *writer) encodeVTableNames() []byte {
	if len(w.profile.VTables) == 0 {
		return nil
	}
	var names []string
	for _, hash := range w.profile.VTables {
		names = append(names, w.names.Name(hash))
	}
	slices.Sort(names)
	return symtab.AppendSection(nil, names)
}

func appendTraces(dst []byte, traces *profile.Traces) []byte {
	dst = appendWords(dst, uint64(len(traces.Sample)), traces.Seen)
	for _, trace := range traces.Sample {
		dst = appendWords(dst, trace.Weight, uint64(len(trace.Functions)))
		dst = appendWords(dst, trace.Functions...)
	}
	return dst
}
