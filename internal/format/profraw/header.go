package profraw

import (
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/wire"
)

const (
	magic64 = 0xff6c70726f667281
	magic32 = 0xff6c70726f665281

	// A header is the magic number, the version word and then its fields.
	versionAt     = 8
	fieldsAt      = 16
	maxHeaderSize = fieldsAt + 8*int64(fieldCount)

	// maxField is far above any real size, and keeps sums of sizes from wrapping.
	maxField = 1 << 40
)

// Sniff reports whether a file starts like a raw profile.
func Sniff(head []byte) bool {
	_, pointerSize := readMagic(head)
	return pointerSize != 0
}

// readMagic returns the target that a magic number stands for. The pointer size is 0 if there is none.
func readMagic(head []byte) (order wire.Order, pointerSize int) {
	if len(head) < 8 {
		return wire.Little, 0
	}
	for _, order := range []wire.Order{wire.Little, wire.Big} {
		switch order.U64(head) {
		case magic64:
			return order, 8
		case magic32:
			return order, 4
		}
	}
	return wire.Little, 0
}

// extent is a range of the file.
type extent struct{ at, size int64 }

func (e extent) end() int64 { return e.at + e.size }

// Header describes one part of a file. The Reader that read it owns it; others only read it.
type Header struct {
	Version     int
	Kind        profile.Kind
	Order       wire.Order
	PointerSize int
	BuildIDs    []string // raw bytes

	layout layout
	fields [fieldCount]uint64

	// Where the header says that the part and its sections are. The file may end sooner.
	start                          int64
	ids, records, counters, bitmap extent
	names, vtables, vtableNames    extent
	valuesAt                       int64
	// hasOnlyUnusedNames is set for a part with names and no records. Under debug-info
	// correlation, the names of functions that were never compiled are still written.
	hasOnlyUnusedNames bool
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

// vtableSize is the size of a vtable record: {u64 name hash, pointer, u32 size}.
func (h *Header) vtableSize() int64 { return wire.AlignUp(int64(8+h.PointerSize+4), 8) }

// endsWithin reports whether a file of this size has all sections before the value data.
// It may lack the padding after the last one.
func (h *Header) endsWithin(fileSize int64) bool {
	const maxPadding = 7
	return h.valuesAt-maxPadding <= fileSize
}

// read replaces h with the header at an offset of the file.
func (h *Header) read(w *window, start int64) *diag.Diagnostic {
	data := w.get(extent{at: start, size: maxHeaderSize})
	*h = Header{start: start}
	h.Order, h.PointerSize = readMagic(data)
	if h.PointerSize == 0 {
		found := data[:min(8, len(data))]
		return diag.Errorf(diag.ProfileMalformed, "expected the header of a raw profile, found the bytes % x", found).
			At(start).WithFix(rerunAlone)
	}
	if len(data) < fieldsAt {
		return CutInHeader(w.size)
	}
	h.Version, h.Kind = profile.SplitVersion(h.Order.U64(data[versionAt:]))
	var known bool
	if h.layout, known = layouts[h.Version]; !known {
		return unknownVersion(h.Version).At(start + versionAt)
	}
	size := fieldsAt + 8*len(h.layout.header)
	if len(data) < size {
		return CutInHeader(w.size)
	}
	if problem := h.readFields(data); problem != nil {
		return problem
	}
	h.placeSections(start + int64(size))
	return h.readBuildIDs(w)
}

func unknownVersion(version int) *diag.Diagnostic {
	return diag.Errorf(diag.ProfileVersion, "raw profile version %d is unknown; versions 1 and %d to %d are read",
		version, OldestVersion, NewestVersion).
		WithFix("if the compiler is newer than %s, update profcov", Releases(NewestVersion))
}

func (h *Header) readFields(header []byte) *diag.Diagnostic {
	for i, f := range h.layout.header {
		at := fieldsAt + 8*i
		h.fields[f] = h.Order.U64(header[at:])
		if !f.isDelta() && h.fields[f] > maxField {
			return diag.Errorf(diag.ProfileMalformed, "the header gives %d as a size", h.fields[f]).
				At(h.start + int64(at)).
				WithNote("the runtime may come from another LLVM release than the compiler").
				WithFix("link with the compiler that instrumented the code, so that it adds its own runtime")
		}
	}
	return nil
}

// readBuildIDs passes over IDs that are cut short, since the whole part is then reported as truncated.
func (h *Header) readBuildIDs(w *window) *diag.Diagnostic {
	if h.ids.end() > w.size {
		return nil
	}
	c := wire.New(w.get(h.ids), h.Order, diag.ProfileMalformed)
	c.Base = h.ids.at
	h.BuildIDs = profile.ReadBuildIDs(c)
	if !c.OK() {
		return diag.From(c.Err(), diag.ProfileMalformed).WithFix(rerunAlone)
	}
	return nil
}

// placeSections lays the sections end to end, from an offset of the file.
// A field that the version lacks is 0, so its section is empty.
func (h *Header) placeSections(at int64) {
	get := func(f field) int64 { return int64(h.fields[f]) }
	next := func(size, gap int64) extent {
		section := extent{at: at, size: size}
		at += size + gap
		return section
	}
	nextPadded := func(size int64) extent { return next(size, padding(size)) }

	h.ids = next(get(idsSize), 0)
	h.records = next(get(recordCount)*int64(h.recordLayout().stride), get(padBeforeCounters))
	h.counters = next(get(counterCount)*h.CounterSize(), get(padAfterCounters))
	h.bitmap = next(get(bitmapSize), get(padAfterBitmap))
	next(get(uniformCount)*8, get(padAfterUniform)) // These counters are not kept.
	h.names = nextPadded(get(namesSize))
	h.vtables = nextPadded(get(vtableCount) * h.vtableSize())
	h.vtableNames = nextPadded(get(vtableNamesSize))
	h.valuesAt = at
}
