// Package profile holds the counters of instrumented functions, whatever file they came from.
//
// The readers under internal/format fill a [Profile], a [Merger] adds profiles up, and the writers
// store the sum. A profile knows its functions only by the hashes of their names; the names
// themselves are in a symtab.Table. This package reads no files and knows nothing of source code.
package profile

import (
	"slices"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/heap"
)

// Kind is the flag bits of a profile's version word: how the program was instrumented.
type Kind uint64

// The kinds. A profile without IR comes from the front end, as coverage does.
const (
	LoopEntries      Kind = 1 << 55 // the entry of each loop has a counter
	IR               Kind = 1 << 56 // instrumented by the optimiser, as by -fprofile-generate
	ContextSensitive Kind = 1 << 57 // has records from a second instrumentation, after inlining
	EntryFirst       Kind = 1 << 58 // the first counter of a function counts its calls
	DebugCorrelated  Kind = 1 << 59 // the records are in debug information, not in the raw file
	SingleByte       Kind = 1 << 60 // a counter says only whether its code ran
	EntryOnly        Kind = 1 << 61 // a function has just one counter
	Heap             Kind = 1 << 62 // has a heap profile
	Temporal         Kind = 1 << 63 // has the order in which functions were first called
)

// SplitVersion separates the version word of a raw or indexed profile into its number and its flags.
func SplitVersion(word uint64) (version int, kind Kind) {
	return int(word & 0x7fffffff), Kind(word &^ 0xffffffff)
}

// Has reports whether any of the given bits is set.
func (k Kind) Has(bits Kind) bool { return k&bits != 0 }

// String describes the instrumentation in words for a message.
func (k Kind) String() string {
	text := "front-end (coverage)"
	switch {
	case k.Has(ContextSensitive):
		text = "context-sensitive IR"
	case k.Has(IR):
		text = "IR"
	}
	switch {
	case k.Has(EntryOnly):
		return text + " with function entries only"
	case k.Has(SingleByte):
		return text + " with single-byte counters"
	case k.Has(EntryFirst):
		return text + " with entry blocks first"
	case k.Has(LoopEntries):
		return text + " with loop entries"
	}
	return text
}

// Format is a way to store a profile. Compare formats for equality only: their order means nothing.
type Format uint8

// The formats.
const (
	Raw     Format = iota // .profraw, as a program writes it
	RawHeap               // .memprofraw, as a program built with -fmemory-profile writes it
	Indexed               // .profdata, as compilers read it
	Text                  // .proftext
)

// String names the format for a message.
func (f Format) String() string {
	return [...]string{Raw: "raw", RawHeap: "raw heap", Indexed: "indexed", Text: "text"}[f]
}

// Origin says where a profile came from.
type Origin struct {
	Format  Format
	Version int // 0 for text
	// Path is the first, by name, of the Files that were added up.
	Path  string
	Files int
	// Order is the earliest position of those files among the inputs.
	Order int
	// NamesKey fingerprints a raw profile's names, which identify its binary when no build ID does.
	NamesKey uint64
	// SaysFrontEnd is set for a text profile with the flag :fe.
	SaysFrontEnd bool
}

// Numbering is the rule that gives each MC/DC test vector its bit in a function's bitmap.
// Bitmaps of different numberings share no meaning, and only the mapping could convert one to the other.
type Numbering uint8

const (
	// ByPath numbers the paths through a decision. LLVM 19 and later use it.
	ByPath Numbering = iota
	// ByConditionMask has bit n of the number set if condition n was true. Only LLVM 18 uses it.
	ByConditionMask
)

// Numbering returns the rule of the profile's bitmaps. A text profile does not say, and is taken for ByPath.
func (o Origin) Numbering() Numbering {
	const llvm18Raw, llvm18Indexed = 9, 11
	if o.Format == Raw && o.Version == llvm18Raw || o.Format == Indexed && o.Version == llvm18Indexed {
		return ByConditionMask
	}
	return ByPath
}

// Profile is the counters of a set of functions. The zero value is empty and ready for Append.
//
// A profile belongs to whoever read or merged it. Several goroutines may read it at once, but
// Append, DropBitmaps and the methods of Traces change it in place.
type Profile struct {
	Kind     Kind
	Origin   Origin
	BuildIDs []string // raw bytes
	// Records may have several entries for one name, if they differ in hash or shape.
	Records []Record
	// Counters backs every record, so that the raw profiles of one binary add as plain vectors.
	Counters []uint64
	// Extras has an entry for each record with a bitmap or value sites.
	Extras []Extra
	// Damaged holds functions from runs in which some of their counters were garbage.
	Damaged []DamagedRecord
	// VTables are the name hashes of the virtual tables that value sites refer to.
	VTables []uint64
	Traces  Traces
	Heap    *heap.Profile // nil without a heap profile
	// Addresses has, on request, where the function of each record was in one run, or 0.
	Addresses []uint64
}

// Record is one function. It holds indexes in place of pointers, so the garbage collector skips
// large tables of records, and it has meaning only together with its Profile.
//
// The shape of a record is its numbers of counters, bitmap bytes and value sites.
type Record struct {
	NameHash uint64
	// Hash sums up the function's control flow, so it changes when the code does.
	Hash       uint64
	Start, Len uint32 // within Counters
	Extra      uint32 // index into Extras plus one, or 0 for none
}

// ContextSensitive reports a record from the second, post-inlining instrumentation.
func (r *Record) ContextSensitive() bool {
	const flagInHash = 1 << 60
	return r.Hash&flagInHash != 0
}

// Extra is what only some functions have.
type Extra struct {
	// Bitmap has a bit for each MC/DC test vector that ran.
	Bitmap []byte
	// Sites has the value sites of each kind, in the order of the code.
	Sites [ValueKinds][]Site
}

// DamagedRecord is one run of a function. Its garbage counters are Unknown.
type DamagedRecord struct {
	NameHash, Hash uint64
	Counts         []uint64
}

const (
	// MaxCount is where sums stop. LLVM uses the two values above it as markers.
	MaxCount = 1<<64 - 3
	// Unknown stands for a garbage counter in a DamagedRecord.
	Unknown = 1<<64 - 1
)

// Counts returns the counters of a record. They are the profile's own, not a copy.
func (p *Profile) Counts(r *Record) []uint64 { return p.Counters[r.Start : r.Start+r.Len] }

// Extra returns the bitmap and value sites of a record; both may be empty.
// They share the profile's storage.
func (p *Profile) Extra(r *Record) Extra {
	if r.Extra == 0 {
		return Extra{}
	}
	return p.Extras[r.Extra-1]
}

// Bitmap returns the MC/DC bitmap of a record, or nil. It is the profile's own, not a copy.
func (p *Profile) Bitmap(r *Record) []byte {
	if r.Extra == 0 {
		return nil
	}
	return p.Extras[r.Extra-1].Bitmap
}

// Ran reports whether a record has any count or MC/DC bit.
func (p *Profile) Ran(r *Record) bool { return anySet(p.Counts(r)) || anySet(p.Bitmap(r)) }

func anySet[T uint64 | byte](values []T) bool {
	for _, v := range values {
		if v != 0 {
			return true
		}
	}
	return false
}

// Append adds a record. It copies the counts, and takes over the slices of the extra.
func (p *Profile) Append(nameHash, hash uint64, counts []uint64, extra Extra) {
	record := Record{NameHash: nameHash, Hash: hash, Start: uint32(len(p.Counters)), Len: uint32(len(counts))}
	p.Counters = append(bulk.Grow(p.Counters, len(counts)), counts...)
	if len(extra.Bitmap) > 0 || extra.HasSites() {
		p.Extras = append(p.Extras, extra)
		record.Extra = uint32(len(p.Extras))
	}
	p.Records = append(p.Records, record)
}

// HasBitmaps reports whether any function has MC/DC data.
func (p *Profile) HasBitmaps() bool {
	return slices.ContainsFunc(p.Extras, func(e Extra) bool { return len(e.Bitmap) > 0 })
}

// DropBitmaps removes all MC/DC data.
func (p *Profile) DropBitmaps() {
	for i := range p.Extras {
		p.Extras[i].Bitmap = nil
	}
}

// HasValues reports whether any function has a site of the kind.
func (p *Profile) HasValues(kind ValueKind) bool {
	return slices.ContainsFunc(p.Extras, func(e Extra) bool { return len(e.Sites[kind]) > 0 })
}
