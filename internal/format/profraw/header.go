package profraw

import (
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/wire"
)

const (
	magic64 = 0xff6c70726f667281
	magic32 = 0xff6c70726f665281

	maxHeaderSize = 16 + 8*int64(fieldCount)
	// maxField is far above any real size, and keeps sums of sizes from wrapping.
	maxField = 1 << 40
)

// Sniff reports whether a file starts like a raw profile.
func Sniff(head []byte) bool {
	_, pointer := target(head)
	return pointer != 0
}

func target(head []byte) (order wire.Order, pointerSize int) {
	if len(head) >= 8 {
		for _, order := range []wire.Order{wire.Little, wire.Big} {
			switch order.U64(head) {
			case magic64:
				return order, 8
			case magic32:
				return order, 4
			}
		}
	}
	return wire.Little, 0
}

// extent is a range of the file.
type extent struct{ at, size int64 }

func (e extent) end() int64 { return e.at + e.size }

// Header describes one part of a file.
type Header struct {
	Version     int
	Kind        profile.Kind
	Order       wire.Order
	PointerSize int
	BuildIDs    []string

	layout layout
	fields [fieldCount]uint64

	start                          int64
	ids, records, counters, bitmap extent
	names, vtables, vtableNames    extent
	valuesAt                       int64
}

// CounterSize is the size of one counter in bytes.
func (h *Header) CounterSize() int64 {
	if h.Kind.Has(profile.SingleByte) {
		return 1
	}
	return 8
}

// CounterBytes is the size of all counters.
func (h *Header) CounterBytes() int64 { return h.counters.size }

func (h *Header) recordLayout() recordLayout { return h.layout.record(h.Order, h.PointerSize) }

// vtableSize is that of {u64 name hash, pointer, u32 size}.
func (h *Header) vtableSize() int64 { return wire.AlignUp(int64(12+h.PointerSize), 8) }

func (h *Header) read(w *window, start int64) *diag.Diagnostic {
	data := w.get(extent{start, maxHeaderSize})
	*h = Header{start: start}
	if h.Order, h.PointerSize = target(data); h.PointerSize == 0 {
		return diag.Errorf(diag.ProfileMalformed, "expected the header of a raw profile, found the bytes % x", data[:min(8, len(data))]).
			At(start).WithFix(rerunAlone)
	}
	if len(data) < 16 {
		return CutInHeader(w.size)
	}
	h.Version, h.Kind = profile.SplitVersion(h.Order.U64(data[8:]))
	var known bool
	if h.layout, known = layoutOf(h.Version); !known {
		return diag.Errorf(diag.ProfileVersion, "raw profile version %d is unknown; versions 1 and %d to %d are read", h.Version, OldestVersion, NewestVersion).
			At(start+8).WithFix("if the compiler is newer than %s, update profcov", Releases(NewestVersion))
	}
	size := 16 + 8*len(h.layout.header)
	if len(data) < size {
		return CutInHeader(w.size)
	}
	for i, f := range h.layout.header {
		h.fields[f] = h.Order.U64(data[16+8*i:])
		isAddress := f == countersDelta || f == bitmapDelta || f == namesDelta || f == uniformDelta
		if !isAddress && h.fields[f] > maxField {
			return diag.Errorf(diag.ProfileMalformed, "the header gives %d as a size", h.fields[f]).At(start + int64(16+8*i)).
				WithNote("the runtime may come from another LLVM release than the compiler").
				WithFix("link with the compiler that instrumented the code, so that it adds its own runtime")
		}
	}
	h.placeSections(start + int64(size))
	if h.ids.end() <= w.size {
		c := wire.New(w.get(h.ids), h.Order, diag.ProfileMalformed)
		c.Base = h.ids.at
		if h.BuildIDs = profile.ReadBuildIDs(c); !c.OK() {
			return diag.From(c.Err(), diag.ProfileMalformed).WithFix(rerunAlone)
		}
	}
	return nil
}

func (h *Header) placeSections(at int64) {
	size := func(f field) int64 { return int64(h.fields[f]) }
	next := func(size, padding int64) extent {
		e := extent{at, size}
		at += size + padding
		return e
	}
	padded := func(size int64) extent { return next(size, -size&7) }
	h.ids = next(size(idsSize), 0)
	h.records = next(size(recordCount)*int64(h.recordLayout().aligned), size(padBeforeCounters))
	h.counters = next(size(counterCount)*h.CounterSize(), size(padAfterCounters))
	h.bitmap = next(size(bitmapSize), size(padAfterBitmap))
	next(size(uniformCount)*8, size(padAfterUniform))
	h.names = padded(size(namesSize))
	h.vtables = padded(size(vtableCount) * h.vtableSize())
	h.vtableNames = padded(size(vtableNamesSize))
	h.valuesAt = at
}
