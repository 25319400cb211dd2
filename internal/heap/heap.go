// Package heap is the model of MemProf's profiles: what was allocated, from which call stacks,
// and how it was used.
//
// A [Profile] is arranged as the compiler wants it, with a [Record] for each function, so one
// allocation can appear in several records. [Profile.Sites] rearranges it for people.
// The package format/memprof reads and writes the files.
package heap

import (
	"maps"
	"slices"

	"github.com/profcov/profcov/internal/hashtab"
)

// Frame is a call, given so that it survives edits elsewhere in its file.
type Frame struct {
	// Function is the hash of an exact linkage name.
	Function uint64
	// LineOffset counts from the function's first line.
	LineOffset, Column uint32
	// Inline is set if the function was inlined into that of the next frame.
	Inline bool
}

// Allocation is all that one call stack allocated. The stack starts at the allocating call.
type Allocation struct {
	Stack []Frame
	Stats Stats
	// Histogram counts the accesses to each part, if the program was built for that.
	Histogram []uint64
}

// CallSite is a call on the way to some allocation, with the frames that it was inlined into.
type CallSite struct {
	Frames []Frame
	// Callees has the name hashes of the functions that it is known to call.
	Callees []uint64
}

// Record is what the compiler looks up for one function.
type Record struct {
	Function    uint64
	Allocations []*Allocation
	CallSites   []CallSite
}

// Place is where a frame is in the source.
type Place struct {
	File string
	Line uint32
}

// Segment is the code of a binary in the profiled process.
type Segment struct {
	Start, End, Offset uint64
	BuildID            string
}

// Profile is a heap profile. The zero value is empty, and Record and Distribute fill it.
// After that it is only read: merged profiles and contexts share its allocations and stacks.
type Profile struct {
	// Records is in the order in which the functions were first seen.
	Records []*Record
	// Fields are the statistics that it has.
	Fields []Field
	// Accesses is about static data, and has nothing to do with the records.
	Accesses DataAccesses
	// RawVersion, Segments and Places are known only from a raw profile.
	RawVersion int
	Segments   []Segment
	Places     map[Frame]Place

	byFunction map[uint64]*Record
}

// Record returns a function's record, adding an empty one if need be.
func (p *Profile) Record(function uint64) *Record {
	if p.byFunction == nil {
		p.byFunction = map[uint64]*Record{}
	}
	record := p.byFunction[function]
	if record == nil {
		record = &Record{Function: function}
		p.byFunction[function] = record
		p.Records = append(p.Records, record)
	}
	return record
}

// firstCall returns the leading frames that are one machine instruction: the innermost
// function, and all that it was inlined into.
func firstCall(stack []Frame) []Frame {
	if last := slices.IndexFunc(stack, func(f Frame) bool { return !f.Inline }); last >= 0 {
		return stack[:last+1]
	}
	return stack
}

// Distribute files allocations under the functions that the compiler will ask about. An allocation
// goes to every function of its first call, and each call of its stack becomes a call site of the
// functions that make it. The profile keeps the allocations.
//
// identify is given the index of an allocation, and the index and frames of a call in its stack.
// Calls for which it returns the same number are filed once.
func (p *Profile) Distribute(all []*Allocation, identify func(allocation, call int, frames []Frame) uint64) {
	for _, a := range all {
		for _, frame := range firstCall(a.Stack) {
			record := p.Record(frame.Function)
			record.Allocations = append(record.Allocations, a)
		}
	}
	type filing struct{ function, callID uint64 }
	filed := map[filing]bool{}
	for i, a := range all {
		rest := a.Stack
		for call := 0; len(rest) > 0; call++ {
			frames := firstCall(rest)
			rest = rest[len(frames):]
			callID := identify(i, call, frames)
			for depth, frame := range frames {
				isTheAllocation := call == 0 && depth == 0
				key := filing{function: frame.Function, callID: callID}
				if isTheAllocation || filed[key] {
					continue
				}
				filed[key] = true
				record := p.Record(frame.Function)
				record.CallSites = append(record.CallSites, CallSite{Frames: frames})
			}
		}
	}
}

// Merge lists the allocations of all profiles side by side, since the compiler judges each by itself.
// The result has the fields that all of them have. It shares their allocations and changes none of
// them. There must be at least one profile; if it is the only one, it is the result.
func Merge(profiles []*Profile) *Profile {
	if len(profiles) == 1 {
		return profiles[0]
	}
	sum := &Profile{Fields: AllFields(), Places: map[Frame]Place{}}
	m := merger{sum: sum, keys: stackKeys{}}
	for i, p := range profiles {
		maps.Copy(sum.Places, p.Places)
		sum.Accesses.include(&p.Accesses)
		// A profile of static data alone lacks no field.
		if len(p.Records) > 0 {
			sum.Fields = slices.DeleteFunc(sum.Fields, func(f Field) bool { return !slices.Contains(p.Fields, f) })
		}
		for _, record := range p.Records {
			m.include(i, record)
		}
	}
	return sum
}

// merger is the state of Merge.
type merger struct {
	sum  *Profile
	keys stackKeys
	// firstWith has the index of the first profile in which a function had a call site, by a mix of both.
	firstWith hashtab.Index
}

// include takes all allocations of a profile's record, and the call sites that no earlier profile had.
func (m *merger) include(profile int, record *Record) {
	sum := m.sum.Record(record.Function)
	sum.Allocations = append(sum.Allocations, record.Allocations...)
	for _, site := range record.CallSites {
		key := hashtab.Mix(m.keys.of(site.Frames).frames, record.Function)
		if first, _ := m.firstWith.Intern(key, profile); first == profile {
			sum.CallSites = append(sum.CallSites, site)
		}
	}
}
