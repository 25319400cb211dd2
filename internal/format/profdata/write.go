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
	dataSize int
}

func (it *item) size() int { return minItemSize + len(it.name) + it.dataSize }

type writer struct {
	profile *profile.Profile
	names   *symtab.Table
	version int
	heap    memprof.Encoding
}

var le = binary.LittleEndian

// Write encodes p in the given version, leaving out what that version has no place for.
// It reorders p.Records. The output never seeks, so it can go to a pipe.
func Write(out io.Writer, p *profile.Profile, names *symtab.Table, version int, heap memprof.Encoding) error {
	w := writer{p, names, version, heap}
	var buckets [][]item
	var summaries []byte
	w.sortRecords()
	par.Both(func() { summaries = w.appendSummaries(nil) }, func() { buckets = w.fillBuckets() })
	var at offsets
	end := 32 + 8*len(at.inHeader(version)) + len(summaries)
	index, items := make([]byte, 16, 16+8*len(buckets)), 0
	for _, bucket := range buckets {
		if len(bucket) == 0 {
			index = le.AppendUint64(index, 0)
			continue
		}
		index = le.AppendUint64(index, uint64(end))
		end += 2
		for i := range bucket {
			end += bucket[i].size()
		}
		items += len(bucket)
	}
	le.PutUint64(index, uint64(len(buckets)))
	le.PutUint64(index[8:], uint64(items))
	at.index = uint64(wire.AlignUp(end, 8))
	tail := w.appendTail(index, &at)

	const bucketsPerPiece = 1024
	return par.Stream(context.Background(), out, len(buckets)/bucketsPerPiece+1, func(_, i int, piece *par.Piece) {
		if i == 0 {
			piece.Data = append(w.appendHeader(piece.Data, &at), summaries...)
		}
		for _, bucket := range buckets[i*bucketsPerPiece : min(len(buckets), (i+1)*bucketsPerPiece)] {
			piece.Data = w.appendBucket(piece.Data, bucket)
			piece.Spill()
		}
		if i == len(buckets)/bucketsPerPiece {
			piece.Data = slices.Concat(piece.Data, make([]byte, -end&7), tail)
		}
	})
}

// sortRecords goes by the hash with its bits reversed, so that each bucket is a run, whatever their number.
func (w *writer) sortRecords() {
	p := w.profile
	new(bulk.Sorter[profile.Record]).Sort(p.Records, func(r *profile.Record) uint32 { return bits.Reverse32(uint32(r.NameHash)) }, func(a, b profile.Record) int {
		if a.NameHash != b.NameHash {
			return cmp.Compare(bits.Reverse64(a.NameHash), bits.Reverse64(b.NameHash))
		}
		return p.CompareVariants(&a, &b)
	})
}

// fillBuckets spreads the names over the buckets.
func (w *writer) fillBuckets() [][]item {
	p := w.profile
	items := make([]item, 0, len(p.Records))
	var scratch []byte
	for rest := p.Records; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].NameHash == rest[0].NameHash {
			n++
		}
		scratch = w.appendRecords(scratch[:0], rest[:n])
		items = append(items, item{w.names.Name(rest[0].NameHash), rest[:n], len(scratch)})
		rest = rest[n:]
	}
	count := hashtab.BucketsOnDisk(len(items))
	buckets := make([][]item, count)
	for i := range items {
		bucket := &buckets[items[i].records[0].NameHash&uint64(count-1)]
		*bucket = items[i-len(*bucket) : i+1]
	}
	return buckets
}

func (w *writer) appendHeader(dst []byte, at *offsets) []byte {
	kind := w.profile.Kind &^ (profile.DebugCorrelated | profile.Heap)
	if at.heap != 0 {
		kind |= profile.Heap
	}
	if w.version < SinceTraces {
		kind &^= profile.Temporal
	}
	dst = appendWords(dst, magic, uint64(w.version)|uint64(kind), 0, 0)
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

func (w *writer) appendSummaries(dst []byte) []byte {
	summaries := make([]profile.Summary, 2)
	for i := range w.profile.Records {
		record, summary := &w.profile.Records[i], &summaries[0]
		if record.ContextSensitive() {
			summary = &summaries[1]
		}
		summary.Add(w.profile.Counts(record))
	}
	if !w.profile.Kind.Has(profile.ContextSensitive) {
		summaries = summaries[:1]
	}
	for _, s := range summaries {
		thresholds := s.Thresholds(profile.DefaultCutoffs())
		fields := []uint64{s.Functions, s.Blocks, s.MaxEntry, s.Max, s.MaxInner, s.Total}
		dst = appendWords(appendWords(dst, uint64(len(fields)), uint64(len(thresholds))), fields...)
		for _, t := range thresholds {
			dst = appendWords(dst, t.Cutoff, t.MinCount, t.Blocks)
		}
	}
	return dst
}

func (w *writer) appendBucket(dst []byte, bucket []item) []byte {
	if len(bucket) > 0 {
		dst = le.AppendUint16(dst, uint16(len(bucket)))
	}
	for _, it := range bucket {
		dst = appendWords(dst, it.records[0].NameHash, uint64(len(it.name)), uint64(it.dataSize))
		dst = w.appendRecords(append(dst, it.name...), it.records)
	}
	return dst
}

func (w *writer) appendRecords(dst []byte, records []profile.Record) []byte {
	kinds := profile.VTableTargets
	if w.version >= SinceVTables {
		kinds = profile.ValueKinds
	}
	for i := range records {
		record := &records[i]
		dst = appendWords(appendWords(dst, record.Hash, uint64(record.Len)), w.profile.Counts(record)...)
		extra := w.profile.Extra(record)
		switch {
		case w.version >= sincePackedBitmaps:
			const noUniformity = 0
			dst = appendWords(appendPadded(dst, extra.Bitmap), noUniformity)
		case w.version >= SinceBitmaps:
			dst = appendWords(dst, uint64(len(extra.Bitmap)))
			for _, b := range extra.Bitmap {
				dst = appendWords(dst, uint64(b))
			}
		}
		dst = profile.AppendSites(dst, &extra.Sites, kinds)
	}
	return dst
}

func appendPadded(dst, data []byte) []byte {
	return append(append(appendWords(dst, uint64(len(data))), data...), make([]byte, -len(data)&7)...)
}

// appendTail adds the sections that follow the index, and records where they are.
func (w *writer) appendTail(index []byte, at *offsets) []byte {
	p, tail := w.profile, index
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
		var names []string
		var section []byte
		for _, hash := range p.VTables {
			names = append(names, w.names.Name(hash))
		}
		if slices.Sort(names); len(names) > 0 {
			section = symtab.AppendSection(nil, names)
		}
		tail = appendPadded(tail, section)
	}
	if w.version >= SinceTraces && p.Kind.Has(profile.Temporal) {
		at.traces = here()
		tail = appendWords(tail, uint64(len(p.Traces.Sample)), p.Traces.Seen)
		for _, trace := range p.Traces.Sample {
			tail = appendWords(appendWords(tail, trace.Weight, uint64(len(trace.Functions))), trace.Functions...)
		}
	}
	return tail
}
