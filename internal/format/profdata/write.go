package profdata

import (
	"cmp"
	"context"
	"encoding/binary"
	"io"
	"math/bits"
	"slices"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/format/memprof"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
	"github.com/profcov/profcov/internal/wire"
)

// item is the records of one name.
type item struct {
	name     string
	records  []profile.Record
	dataSize int // of the records, once they are encoded
}

func (it *item) size() int { return itemHeaderSize + len(it.name) + it.dataSize }

// writer holds the arguments of Write. Once the records are sorted it is only read,
// so its methods can run in parallel.
type writer struct {
	profile *profile.Profile
	names   *symtab.Table
	version int
	heap    memprof.Encoding
}

var le = binary.LittleEndian

// Write encodes p in the given version, leaving out what that version has no place for.
// It reorders p.Records, and changes nothing else. The names must be resolved.
//
// The output never seeks, so it can go to a pipe. For that, all sizes are worked out before the
// first byte is written.
func Write(out io.Writer, p *profile.Profile, names *symtab.Table, version int, heap memprof.Encoding) error {
	w := writer{profile: p, names: names, version: version, heap: heap}
	w.sortRecords()
	var summaries []byte
	var buckets [][]item
	par.Both(
		func() { summaries = w.encodeSummaries() },
		func() { buckets = w.fillBuckets() },
	)

	var at offsets
	bucketsAt := offsetsAt + 8*len(at.inHeader(version)) + len(summaries)
	index, bucketsEnd := encodeIndex(buckets, bucketsAt)
	at.index = uint64(wire.AlignUp(bucketsEnd, 8))
	tail := w.appendTail(index, &at)

	// Pieces are encoded in parallel, and written in order.
	const bucketsPerPiece = 1024
	lastPiece := len(buckets) / bucketsPerPiece
	return par.Stream(context.Background(), out, lastPiece+1, func(_, i int, piece *par.Piece) {
		if i == 0 {
			piece.Data = w.appendHeader(piece.Data, &at)
			piece.Data = append(piece.Data, summaries...)
		}
		from := i * bucketsPerPiece
		to := min(from+bucketsPerPiece, len(buckets))
		for _, bucket := range buckets[from:to] {
			piece.Data = w.appendBucket(piece.Data, bucket)
			piece.Spill()
		}
		if i == lastPiece {
			piece.Data = slices.Concat(piece.Data, paddingAfter(bucketsEnd), tail)
		}
	})
}

// encodeIndex returns the index of buckets that start at an offset, and the offset where they end.
//
//	u64 buckets | u64 items | u64 offset of each bucket, or 0 if it is empty
func encodeIndex(buckets [][]item, start int) (index []byte, end int) {
	const countsSize, bucketHeaderSize = 16, 2
	index = make([]byte, countsSize, countsSize+8*len(buckets))
	end = start
	items := 0
	for _, bucket := range buckets {
		if len(bucket) == 0 {
			index = le.AppendUint64(index, 0)
			continue
		}
		index = le.AppendUint64(index, uint64(end))
		end += bucketHeaderSize
		for i := range bucket {
			end += bucket[i].size()
		}
		items += len(bucket)
	}
	le.PutUint64(index, uint64(len(buckets)))
	le.PutUint64(index[8:], uint64(items))
	return index, end
}

// sortRecords orders by name hash with its bits reversed. The low bits of the hash choose the bucket,
// so this puts the records of each bucket side by side, however many buckets there are.
func (w *writer) sortRecords() {
	p := w.profile
	leadingBits := func(r *profile.Record) uint32 { return bits.Reverse32(uint32(r.NameHash)) }
	compare := func(a, b profile.Record) int {
		if a.NameHash != b.NameHash {
			return cmp.Compare(bits.Reverse64(a.NameHash), bits.Reverse64(b.NameHash))
		}
		return p.CompareVariants(&a, &b)
	}
	var sorter bulk.Sorter[profile.Record]
	sorter.Sort(p.Records, leadingBits, compare)
}

// groupByName makes an item of each run of sorted records. It encodes them to learn their size.
func (w *writer) groupByName() []item {
	items := make([]item, 0, len(w.profile.Records))
	var scratch []byte
	for rest := w.profile.Records; len(rest) > 0; {
		nameHash := rest[0].NameHash
		n := 1
		for n < len(rest) && rest[n].NameHash == nameHash {
			n++
		}
		scratch = w.appendRecords(scratch[:0], rest[:n])
		items = append(items, item{name: w.names.Name(nameHash), records: rest[:n], dataSize: len(scratch)})
		rest = rest[n:]
	}
	return items
}

// fillBuckets spreads the items over the buckets. Since they are sorted, each bucket is a slice of them.
func (w *writer) fillBuckets() [][]item {
	items := w.groupByName()
	buckets := make([][]item, hashtab.BucketsOnDisk(len(items)))
	mask := uint64(len(buckets) - 1)
	for i := range items {
		bucket := items[i].records[0].NameHash & mask
		first := i - len(buckets[bucket])
		buckets[bucket] = items[first : i+1]
	}
	return buckets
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

// appendBucket adds nothing for an empty bucket.
func (w *writer) appendBucket(dst []byte, bucket []item) []byte {
	if len(bucket) > 0 {
		dst = le.AppendUint16(dst, uint16(len(bucket)))
	}
	for _, it := range bucket {
		dst = appendWords(dst, it.records[0].NameHash, uint64(len(it.name)), uint64(it.dataSize))
		dst = append(dst, it.name...)
		dst = w.appendRecords(dst, it.records)
	}
	return dst
}

func (w *writer) appendRecords(dst []byte, records []profile.Record) []byte {
	kindLimit := profile.VTableTargets
	if w.version >= SinceVTables {
		kindLimit = profile.ValueKinds
	}
	for i := range records {
		record := &records[i]
		dst = appendWords(dst, record.Hash, uint64(record.Len))
		dst = appendWords(dst, w.profile.Counts(record)...)
		extra := w.profile.Extra(record)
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
		dst = profile.AppendSites(dst, &extra.Sites, kindLimit)
	}
	return dst
}

// appendPadded adds a u64 size and the data, padded to 8.
func appendPadded(dst, data []byte) []byte {
	dst = appendWords(dst, uint64(len(data)))
	dst = append(dst, data...)
	return append(dst, paddingAfter(len(data))...)
}

// paddingAfter returns the zeros that bring size bytes up to a multiple of 8.
func paddingAfter(size int) []byte { return make([]byte, 7)[:wire.AlignUp(size, 8)-size] }

// appendTail adds the sections that follow the index, and records where they are.
func (w *writer) appendTail(index []byte, at *offsets) []byte {
	p := w.profile
	tail := index
	here := func() uint64 { return at.index + uint64(len(tail)) }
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
