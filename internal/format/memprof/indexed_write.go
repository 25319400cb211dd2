package memprof

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/heap"
)

// Encoding chooses the form of an indexed heap profile. The zero value is the usual one.
type Encoding struct {
	Version   int
	AllFields bool
}

var le = binary.LittleEndian

type item struct {
	key  uint64
	data []byte
}

type indexedWriter struct {
	Encoding
	fields   []heap.Field
	frameIDs map[heap.Frame]uint64
	stackIDs map[string]uint64
	// frames and stacks have their IDs as keys. The ID of a stack is where it starts in an array of them all.
	frames, stacks []item
	arraySize      uint64
}

// Encode returns the heap profile for a given offset of an indexed profile.
func Encode(p *heap.Profile, e Encoding, offset uint64) []byte {
	w := indexedWriter{Encoding: e, fields: heap.DecisiveFields(), frameIDs: map[heap.Frame]uint64{}, stackIDs: map[string]uint64{}}
	if w.Version = cmp.Or(e.Version, DefaultVersion); e.AllFields {
		w.fields = heap.AllFields()
	}
	records := make([]item, len(p.Records))
	for i, record := range p.Records {
		records[i] = item{record.Function, w.encodeRecord(record)}
	}
	out := table{base: offset}
	out.words(uint64(w.Version))
	out.words(make([]uint64, map[int]int{2: 5, 3: 3, 4: 4}[w.Version])...)
	if s := p.Summarize(); w.Version >= sinceCallees {
		out.bytes = le.AppendUint32(out.bytes, 6)
		out.words(s.Contexts, s.Cold, 0, s.LargestCold, s.LargestWarm, 0)
	}
	out.words(uint64(len(w.fields)))
	for _, f := range w.fields {
		out.words(uint64(f))
	}
	var offsets []uint64
	if w.Version < sinceArrays {
		offsets = []uint64{out.add(records, true), out.here(), out.add(w.frames, true), out.here(), out.add(w.stacks, false)}
	} else {
		offsets = []uint64{out.array(w.frames), out.array(w.stacks), out.add(records, true)}
	}
	for i, at := range offsets {
		le.PutUint64(out.bytes[8+8*i:], at)
	}
	return out.bytes
}

func appendSized(dst []byte, value uint64, size int) []byte {
	return le.AppendUint64(dst, min(value, math.MaxUint64>>(64-8*size)))[:len(dst)+size]
}

func (w *indexedWriter) appendStack(dst []byte, stack []heap.Frame) []byte {
	var ids []byte
	size := 8
	if w.Version >= sinceArrays {
		ids, size = le.AppendUint32(nil, uint32(len(stack))), 4
	}
	for _, f := range stack {
		id, known := w.frameIDs[f]
		if !known {
			id = uint64(len(w.frames))
			data := append(le.AppendUint32(le.AppendUint32(le.AppendUint64(nil, f.Function), f.LineOffset), f.Column), 0)
			if f.Inline {
				data[frameSize-1] = 1
			}
			w.frameIDs[f], w.frames = id, append(w.frames, item{id, data})
		}
		ids = appendSized(ids, id, size)
	}
	id, known := w.stackIDs[string(ids)]
	if !known {
		id, w.arraySize = w.arraySize, w.arraySize+uint64(1+len(stack))
		w.stackIDs[string(ids)], w.stacks = id, append(w.stacks, item{id, ids})
	}
	return appendSized(dst, id, size)
}

func (w *indexedWriter) encodeRecord(record *heap.Record) []byte {
	data := le.AppendUint64(nil, uint64(len(record.Allocations)))
	for _, a := range record.Allocations {
		data = w.appendStack(data, a.Stack)
		for _, f := range w.fields {
			data = appendSized(data, a.Stats[f], f.Size())
		}
	}
	data = le.AppendUint64(data, uint64(len(record.CallSites)))
	for _, site := range record.CallSites {
		if data = w.appendStack(data, site.Frames); w.Version >= sinceCallees {
			data, _ = binary.Append(le.AppendUint64(data, uint64(len(site.Callees))), le, site.Callees)
		}
	}
	return data
}

type table struct {
	base  uint64
	bytes []byte
}

func (t *table) here() uint64          { return t.base + uint64(len(t.bytes)) }
func (t *table) words(words ...uint64) { t.bytes, _ = binary.Append(t.bytes, le, words) }

// array returns where the items end.
func (t *table) array(items []item) uint64 {
	for _, it := range items {
		t.bytes = append(t.bytes, it.data...)
	}
	return t.here()
}

// add returns where the index of the table is.
func (t *table) add(items []item, hasKeySize bool) uint64 {
	buckets := spread(items)
	index := []uint64{uint64(len(buckets)), uint64(len(items))}
	for _, bucket := range buckets {
		if index = append(index, 0); len(bucket) > 0 {
			index[len(index)-1], t.bytes = t.here(), le.AppendUint16(t.bytes, uint16(len(bucket)))
		}
		for _, it := range slices.Backward(bucket) {
			if t.words(it.key); hasKeySize {
				t.words(8)
			}
			t.words(uint64(len(it.data)), it.key)
			t.bytes = append(t.bytes, it.data...)
		}
	}
	t.bytes = append(t.bytes, make([]byte, -t.here()&7)...)
	defer t.words(index...)
	return t.here()
}

// spread goes through the sizes that LLVM's table grows by, because their trace shows in the order in which tools list the records.
func spread(items []item) [][]item {
	buckets := make([][]item, 64)
	resize := func(size int) {
		old := buckets
		if size == len(old) {
			return
		}
		buckets = make([][]item, size)
		for _, bucket := range old {
			for _, it := range slices.Backward(bucket) {
				buckets[it.key%uint64(size)] = append(buckets[it.key%uint64(size)], it)
			}
		}
	}
	for i, it := range items {
		if 4*(i+1) >= 3*len(buckets) {
			resize(2 * len(buckets))
		}
		buckets[it.key%uint64(len(buckets))] = append(buckets[it.key%uint64(len(buckets))], it)
	}
	resize(hashtab.BucketsOnDisk(len(items)))
	return buckets
}
