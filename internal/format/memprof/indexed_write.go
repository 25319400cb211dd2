package memprof

import (
	"cmp"
	"encoding/binary"
	"math"

	"github.com/profcov/profcov/internal/heap"
)

// Encoding chooses the form of an indexed heap profile. The zero value is the usual one.
type Encoding struct {
	// Version is from OldestWrittenVersion to NewestVersion, or 0 for DefaultVersion.
	Version int
	// AllFields writes every statistic, not only those that the compiler needs.
	AllFields bool
}

var le = binary.LittleEndian

// indexedWriter numbers frames and stacks as it encodes the records that have them.
type indexedWriter struct {
	version int
	fields  []heap.Field
	// frames and stacks have their IDs as keys. The ID of a stack is where it starts in an array of them all.
	frames, stacks []item
	frameIDs       map[heap.Frame]uint64
	stackIDs       map[string]uint64 // by the encoded stack
	// refIDs has the IDs of the stacks that have been met.
	refIDs      map[heap.StackRef]uint64
	nextStackID uint64
}

// Encode returns the bytes of a heap profile that is to start at the given offset of an indexed profile.
// It does not change p.
func Encode(p *heap.Profile, e Encoding, offset uint64) []byte {
	w := indexedWriter{
		version:  cmp.Or(e.Version, DefaultVersion),
		fields:   heap.DecisiveFields(),
		frameIDs: map[heap.Frame]uint64{},
		stackIDs: map[string]uint64{},
		refIDs:   map[heap.StackRef]uint64{},
	}
	if e.AllFields {
		w.fields = heap.AllFields()
	}
	records := make([]item, len(p.Records))
	for i, record := range p.Records {
		records[i] = item{key: record.Function, data: w.encodeRecord(record)}
	}

	out := section{base: offset}
	w.writeHeader(&out, p)
	const offsetsAt = 8
	offsets := w.writeBody(&out, records)
	if w.version >= SinceAccesses && !p.Accesses.IsEmpty() {
		offsets = append(offsets, out.offset())
		out.bytes = append(out.bytes, encodeAccesses(&p.Accesses)...)
	}
	for i, at := range offsets {
		le.PutUint64(out.bytes[offsetsAt+8*i:], at)
	}
	return out.bytes
}

// offsetsInHeader is their number in each version. The last of version 4, for static data, may stay 0.
var offsetsInHeader = map[int]int{2: 5, 3: 3, 4: 4}

// writeHeader writes all up to the end of the schema, with zeros for the offsets.
func (w *indexedWriter) writeHeader(out *section, p *heap.Profile) {
	out.writeWords(uint64(w.version))
	out.writeWords(make([]uint64, offsetsInHeader[w.version])...)
	if w.version >= sinceCallees {
		// By LLVM's default thresholds no context is hot.
		const hot, largestHot = 0, 0
		s := p.Summarize()
		summary := []uint64{s.Contexts, s.Cold, hot, s.LargestCold, s.LargestWarm, largestHot}
		out.bytes = le.AppendUint32(out.bytes, uint32(len(summary)))
		out.writeWords(summary...)
	}
	out.writeWords(uint64(len(w.fields)))
	for _, f := range w.fields {
		out.writeWords(uint64(f))
	}
}

// writeBody writes the records, frames and stacks, and returns the offsets for the header.
func (w *indexedWriter) writeBody(out *section, records []item) []uint64 {
	if w.version < sinceArrays {
		recordTable := out.writeTable(records, withKeySizes)
		frameTable := out.writeTable(w.frames, withKeySizes)
		stackTable := out.writeTable(w.stacks, withoutKeySizes)
		return []uint64{recordTable.index, frameTable.items, frameTable.index, stackTable.items, stackTable.index}
	}
	out.writeArray(w.frames)
	stacksAt := out.offset()
	out.writeArray(w.stacks)
	recordTable := out.writeTable(records, withKeySizes)
	return []uint64{stacksAt, recordTable.items, recordTable.index}
}

func (w *indexedWriter) encodeRecord(record *heap.Record) []byte {
	data := le.AppendUint64(nil, uint64(len(record.Allocations)))
	for _, a := range record.Allocations {
		data = appendSized(data, w.stackID(a.Stack), w.idSize())
		for _, f := range w.fields {
			data = appendSized(data, a.Stats[f], f.Size())
		}
	}
	data = le.AppendUint64(data, uint64(len(record.CallSites)))
	for _, site := range record.CallSites {
		data = appendSized(data, w.stackID(site.Frames), w.idSize())
		if w.version >= sinceCallees {
			data = appendWords(data, uint64(len(site.Callees)))
			data = appendWords(data, site.Callees...)
		}
	}
	return data
}

// idSize is the number of bytes in the ID of a frame or a stack.
func (w *indexedWriter) idSize() int {
	if w.version >= sinceArrays {
		return 4
	}
	return 8
}

func (w *indexedWriter) stackID(stack []heap.Frame) uint64 {
	id, known := w.refIDs[heap.RefOf(stack)]
	if !known {
		id = w.internStack(stack)
		w.refIDs[heap.RefOf(stack)] = id
	}
	return id
}

// internStack returns the ID of a stack, and keeps the stack for writing if it is new.
func (w *indexedWriter) internStack(stack []heap.Frame) uint64 {
	var data []byte
	if w.version >= sinceArrays {
		data = le.AppendUint32(nil, uint32(len(stack)))
	}
	for _, frame := range stack {
		data = appendSized(data, w.frameID(frame), w.idSize())
	}
	if id, known := w.stackIDs[string(data)]; known {
		return id
	}
	id := w.nextStackID
	w.nextStackID += uint64(1 + len(stack)) // its length and its frames
	w.stackIDs[string(data)] = id
	w.stacks = append(w.stacks, item{key: id, data: data})
	return id
}

// frameID returns the ID of a frame, and keeps the frame for writing if it is new.
func (w *indexedWriter) frameID(frame heap.Frame) uint64 {
	if id, known := w.frameIDs[frame]; known {
		return id
	}
	id := uint64(len(w.frames))
	w.frameIDs[frame] = id
	w.frames = append(w.frames, item{key: id, data: encodeFrame(frame)})
	return id
}

func encodeFrame(frame heap.Frame) []byte {
	data := make([]byte, 0, frameSize)
	data = le.AppendUint64(data, frame.Function)
	data = le.AppendUint32(data, frame.LineOffset)
	data = le.AppendUint32(data, frame.Column)
	return append(data, oneIf(frame.Inline))
}

func oneIf(condition bool) byte {
	if condition {
		return 1
	}
	return 0
}

// appendSized adds a number of 4 or 8 bytes. One that is too large stops at the largest that fits.
func appendSized(dst []byte, value uint64, size int) []byte {
	if size == 4 {
		return le.AppendUint32(dst, uint32(min(value, math.MaxUint32)))
	}
	return le.AppendUint64(dst, value)
}

func appendWords(dst []byte, words ...uint64) []byte {
	for _, word := range words {
		dst = le.AppendUint64(dst, word)
	}
	return dst
}
