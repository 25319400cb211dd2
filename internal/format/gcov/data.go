package gcov

import (
	"github.com/profcov/profcov/internal/diag"
)

// AddData adds the counts of a .gcda to the unit, and keeps none of the bytes. Call it for each run, before Sources.
//
// It names the functions whose counts do not fit the notes, and leaves those counts out.
// After an error, the functions before the damage have their counts.
func (u *Unit) AddData(data []byte) (stale []string, err error) {
	r := newReader(data)
	if r.OK() && (r.Stamp != u.Stamp || r.Version != u.Version) {
		return nil, diag.Errorf(diag.GcovStale,
			"it is from another compilation than its notes: stamp %#x of format %s, not %#x of %s",
			r.Stamp, r.Version, u.Stamp, u.Version)
	}
	byIdent := make(map[uint32]*Function, len(u.Functions))
	for _, f := range u.Functions {
		byIdent[f.ident] = f
	}
	var f *Function // whose counts follow; nil while they are passed over
	marked := r.eachRecord(func(tag uint32, body reader, zeros uint64) {
		fits := true
		switch {
		case tag == tagObjectSummary || tag == tagProgramSummary:
			u.addSummary(tag, body)
		case tag == tagFunction && body.Remaining() == 0:
			f = nil // The linker took this function from another unit.
		case tag == tagFunction:
			ident, checksums := body.identity()
			f = byIdent[ident]
			fits = f == nil || f.checksums == checksums
		case f == nil || zeros > 0:
			// There is nothing to add.
		case tag == tagArcCounts:
			fits = f.addArcCounts(body)
		case tag == tagConditionCounts:
			fits = f.addConditions(body)
		}
		if !fits {
			stale = append(stale, f.Name)
			f = nil
		}
	})
	// GCC 13 and later may leave out the mark, and a cut at the end of a record cannot be told from that.
	if r.OK() && !marked && u.FromClang {
		r.Failf(r.Offset(), "the file ends early")
	}
	return stale, r.Err()
}

// addConditions adds two masks to each decision, and reports whether the record has just that many.
func (f *Function) addConditions(r reader) bool {
	if r.Remaining() != 16*len(f.Decisions) {
		return false
	}
	for i := range f.Decisions {
		f.Decisions[i].True |= r.count()
		f.Decisions[i].False |= r.count()
	}
	return true
}

// addSummary takes the number of runs, which in a program's summary follows two other words.
func (u *Unit) addSummary(tag uint32, r reader) {
	if tag == tagProgramSummary {
		u.Programs++
		r.Bytes("a summary", uint64(min(8, r.Remaining())))
	}
	if r.Remaining() > 0 {
		u.Runs = r.U32()
	}
}

// addArcCounts adds a count to each arc off the spanning tree, and reports whether the record has just that many.
func (f *Function) addArcCounts(r reader) bool {
	counted := 0
	for i := range f.Arcs {
		if f.Arcs[i].flags&onTree == 0 {
			counted++
		}
	}
	if r.Remaining() != 8*counted {
		return false
	}
	for i := range f.Arcs {
		if f.Arcs[i].flags&onTree == 0 {
			f.Arcs[i].Count += int64(r.count())
		}
	}
	return true
}
