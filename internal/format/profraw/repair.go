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
	header  *Header
	section []byte
	names   hashtab.Index
	// owners has, for each counter, the index of the record that claims it plus one.
	owners []int32
	// scanned is how many owners claim has looked at. Its bound keeps the search linear.
	scanned int

	// What the search found.
	records []Record
	firstAt int // the offset of the first record
	// foreignVersions has the versions, other than the file's, whose records were found.
	foreignVersions []int
	// damagedBytes is the number of bytes that are neither records nor zero.
	damagedBytes int
}

// repairRecords searches the section of records, and explains what was wrong with it.
// The explanation is lossy if counts are lost. Both results are nil if no record is found.
func (h *Header) repairRecords(section, counters, names []byte) ([]Record, *diag.Diagnostic) {
	if len(names) == 0 {
		return nil, nil
	}
	r := repair{header: h, section: section}
	// The names follow the counters, so the file is at least this large.
	// One more entry covers a last counter that the section holds only in part.
	r.owners = make([]int32, h.counters.size/h.CounterSize()+1)
	for _, hash := range symtab.Hashes(names) {
		r.names.Intern(hash, 0)
	}
	r.search()
	if len(r.records) == 0 || h.checkSharing(r.records) != nil {
		return nil, nil
	}
	return r.records, r.explain(counters, names).At(h.records.at)
}

// search tries every offset at which a record could be aligned.
func (r *repair) search() {
	const step = 4
	for at := 0; at+step <= len(r.section); {
		if size := r.takeRecord(at); size > 0 {
			at += size
			continue
		}
		if r.header.Order.U32(r.section[at:]) != 0 {
			r.damagedBytes += step
		}
		at += step
	}
}

// takeRecord keeps the record at an offset and returns its size, or returns 0 if there is none.
func (r *repair) takeRecord(at int) int {
	h := r.header
	if at+8 > len(r.section) || !r.names.Has(h.Order.U64(r.section[at:])) {
		return 0
	}
	// The file's own version comes first, and then one for each layout of records that holds relative addresses.
	// Those can be mixed in one link, when objects come from different compilers.
	for _, version := range []int{h.Version, 10, 8, 11, 9} {
		l := layouts[version].record(h.Order, h.PointerSize)
		if l.relative != h.layout.relative || at+l.size > len(r.section) {
			continue
		}
		record := l.decode(r.section, at, h.fields[countersDelta], h.fields[bitmapDelta])
		if h.Fits(&record) && r.claim(&record) {
			r.keep(record, at, version)
			return l.size
		}
	}
	return 0
}

// claim marks a record's counters as those of the next record to be kept. It reports false if another
// function has any of them. A second record of one weak function may have the same counters.
func (r *repair) claim(record *Record) bool {
	firstCounter := int64(record.CountersAt) / r.header.CounterSize()
	owners := r.owners[firstCounter:][:record.Counters]
	if owners[0] != 0 {
		owner := &r.records[owners[0]-1]
		return owner.NameHash == record.NameHash && owner.CountersAt == record.CountersAt
	}
	r.scanned += len(owners)
	if r.scanned > maxSharing*len(r.owners) {
		return false
	}
	if slices.ContainsFunc(owners, func(owner int32) bool { return owner != 0 }) {
		return false
	}
	for i := range owners {
		owners[i] = int32(len(r.records)) + 1
	}
	return true
}

func (r *repair) keep(record Record, at, version int) {
	if len(r.records) == 0 {
		r.firstAt = at
	}
	r.records = append(r.records, record)
	if version != r.header.Version && !slices.Contains(r.foreignVersions, version) {
		r.foreignVersions = append(r.foreignVersions, version)
	}
}

// leavesCounts reports whether a counter that no record claims has counted something.
func (r *repair) leavesCounts(counters []byte) bool {
	size := uint64(r.header.CounterSize())
	idleByte := "\x00"
	if size == 1 {
		idleByte = "\xff"
	}
	// Padding can shift all counters by a part of one.
	lead := r.records[0].CountersAt % size
	for i, owner := range r.owners {
		counter, _ := wire.Slice(counters, lead+uint64(i)*size, size)
		if owner == 0 && len(bytes.TrimLeft(counter, idleByte)) > 0 {
			return true
		}
	}
	return false
}

// explain names the cause that fits what the search found: damage, mixed compilers or padding.
func (r *repair) explain(counters, names []byte) *diag.Diagnostic {
	kept := diag.Count(len(r.records), "function") + ", each found by the hash of its name"
	claimed := r.header.fields[recordCount]
	if r.damagedBytes > 0 || r.leavesCounts(counters) {
		return diag.Warnf(diag.ProfileMalformed,
			"some records are damaged, and the counts of their functions are lost").Lost().
			WithNote("kept %s; the header claims %d", kept, claimed).
			WithFix(rerunAlone)
	}
	if len(r.foreignVersions) > 0 {
		d := diag.Warnf(diag.CompilersMixed,
			"objects of different compiler versions were linked, so the records differ in size")
		for _, version := range r.foreignVersions {
			d.Items = append(d.Items, fmt.Sprintf("the runtime is from %s, and some records from %s",
				Releases(r.header.Version), Releases(version)))
		}
		return d.WithNote("recovered all counts of %s", kept).
			WithFix("build every instrumented object, vendored ones too, with the compiler that links them")
	}
	return diag.Warnf(diag.ProfilePadded,
		"the linker padded the sections: records start %d bytes late, and names %d", r.firstAt, leadingZeros(names)).
		WithNote("recovered all counts of %s; the header claims %d", kept, claimed).
		WithFix("on MinGW, link with -fuse-ld=lld and a profile runtime that clang built, not GCC; " +
			"for Rust, use the windows-gnullvm or windows-msvc target")
}
