package profraw

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/symtab"
	"github.com/profcov/profcov/internal/wire"
)

// repair finds records that are not evenly spaced: a linker has padded them, two compilers
// have sized them differently, or some are overwritten. It takes a record only if it starts
// with the hash of a name in the file, and its counters fit and belong to no other.
type repair struct {
	h       *Header
	section []byte
	names   hashtab.Index
	// owners has, for each counter, the record that claims it plus one.
	owners  []int32
	scanned int
	records []Record

	firstAt int
	// foreign has the versions, other than the file's, whose records were found.
	foreign []int
	// damaged is the number of bytes that are neither records nor zero.
	damaged int
}

// repairRecords returns nil if it finds no record.
func (h *Header) repairRecords(section, counters, names []byte) ([]Record, *diag.Diagnostic) {
	r := repair{h: h, section: section}
	if len(names) == 0 {
		return nil, nil
	}
	// The names follow the counters, so the file is at least this large.
	r.owners = make([]int32, h.counters.size/h.CounterSize()+1)
	for _, hash := range symtab.Hashes(names) {
		r.names.Intern(hash, 0)
	}
	const step = 4
	for at := 0; at+step <= len(section); {
		size := r.takeRecord(at)
		if size == 0 {
			if size = step; h.Order.U32(section[at:]) != 0 {
				r.damaged += step
			}
		}
		at += size
	}
	if len(r.records) == 0 || h.checkSharing(r.records) != nil {
		return nil, nil
	}
	return r.records, r.explain(counters, names).At(h.records.at)
}

// takeRecord returns the size of the record at an offset, or 0 if there is none.
func (r *repair) takeRecord(at int) int {
	h := r.h
	if at+8 > len(r.section) || !r.names.Has(h.Order.U64(r.section[at:])) {
		return 0
	}
	for _, version := range []int{h.Version, 10, 8, 11, 9} {
		other, _ := layoutOf(version)
		l := other.record(h.Order, h.PointerSize)
		if other.relative != h.layout.relative || at+l.used > len(r.section) {
			continue
		}
		if record := l.decode(r.section, at, h.fields[countersDelta], h.fields[bitmapDelta]); h.Fits(&record) && r.claim(&record) {
			if len(r.records) == 0 {
				r.firstAt = at
			}
			if r.records = append(r.records, record); version != h.Version && !slices.Contains(r.foreign, version) {
				r.foreign = append(r.foreign, version)
			}
			return l.used
		}
	}
	return 0
}

func (r *repair) claim(record *Record) bool {
	counters := r.owners[int64(record.CountersAt)/r.h.CounterSize():][:record.Counters]
	if owner := counters[0]; owner != 0 {
		first := &r.records[owner-1]
		return first.NameHash == record.NameHash && first.CountersAt == record.CountersAt
	}
	if r.scanned += len(counters); r.scanned > maxSharing*len(r.owners) || slices.ContainsFunc(counters, func(owner int32) bool { return owner != 0 }) {
		return false
	}
	for i := range counters {
		counters[i] = int32(len(r.records)) + 1
	}
	return true
}

// leavesCounts reports whether a counter that no record claims has counted something.
func (r *repair) leavesCounts(counters []byte) bool {
	size, idle := uint64(r.h.CounterSize()), "\x00"
	if size == 1 {
		idle = "\xff"
	}
	for i, owner := range r.owners {
		counter, _ := wire.Slice(counters, r.records[0].CountersAt%size+uint64(i)*size, size)
		if owner == 0 && len(bytes.TrimLeft(counter, idle)) > 0 {
			return true
		}
	}
	return false
}

func (r *repair) explain(counters, names []byte) *diag.Diagnostic {
	h, kept := r.h, diag.Count(len(r.records), "function")
	switch {
	case r.damaged > 0 || r.leavesCounts(counters):
		return diag.Warnf(diag.ProfileMalformed, "some records are damaged, and the counts of their functions are lost").Lost().
			WithNote("kept %s, each found by the hash of its name; the header claims %d", kept, h.fields[recordCount]).WithFix(rerunAlone)
	case len(r.foreign) > 0:
		d := diag.Warnf(diag.CompilersMixed, "objects of different compiler versions were linked, so the records differ in size")
		for _, version := range r.foreign {
			d.Items = append(d.Items, fmt.Sprintf("the runtime is from %s, and some records from %s", Releases(h.Version), Releases(version)))
		}
		return d.WithNote("recovered all counts of %s, each found by the hash of its name", kept).
			WithFix("build every instrumented object, vendored ones too, with the compiler that links them")
	}
	return diag.Warnf(diag.ProfilePadded, "the linker padded the sections: records start %d bytes late, and names %d",
		r.firstAt, len(names)-len(bytes.TrimLeft(names, "\x00"))).
		WithNote("recovered all counts of %s, each found by the hash of its name; the header claims %d", kept, h.fields[recordCount]).
		WithFix("on MinGW, link with -fuse-ld=lld and a profile runtime that clang built, not GCC; for Rust, use the windows-gnullvm or windows-msvc target")
}
