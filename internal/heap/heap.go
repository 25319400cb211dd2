// Package heap is the model of MemProf's profiles: what was allocated, from which call stacks, and how it was used.
package heap

import (
	"maps"
	"slices"

	"github.com/profcov/profcov/internal/hashtab"
)

// Frame is a call, given so that it survives edits elsewhere in its file.
type Frame struct {
	// Function is the hash of an exact linkage name.
	Function           uint64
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
	Frames  []Frame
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

// Profile has its records in the order in which their functions were first seen.
type Profile struct {
	Records []*Record
	// Fields are the statistics that it has.
	Fields []Field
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
	if p.byFunction[function] == nil {
		p.byFunction[function] = &Record{Function: function}
		p.Records = append(p.Records, p.byFunction[function])
	}
	return p.byFunction[function]
}

// callLength is the number of leading frames that are one machine instruction.
func callLength(stack []Frame) int {
	if last := slices.IndexFunc(stack, func(f Frame) bool { return !f.Inline }); last >= 0 {
		return last + 1
	}
	return len(stack)
}

// Distribute gives allocations to every function that their first call was inlined into, and each call of their
// stacks to the functions that make it. Calls for which identify gives one number are filed once.
func (p *Profile) Distribute(all []*Allocation, identify func(allocation, call int, frames []Frame) uint64) {
	for _, a := range all {
		for _, frame := range a.Stack[:callLength(a.Stack)] {
			record := p.Record(frame.Function)
			record.Allocations = append(record.Allocations, a)
		}
	}
	filed := map[[2]uint64]bool{}
	for i, a := range all {
		for call, rest := 0, a.Stack; len(rest) > 0; call++ {
			frames := rest[:callLength(rest)]
			rest = rest[len(frames):]
			id := identify(i, call, frames)
			for depth, frame := range frames {
				if key := [2]uint64{frame.Function, id}; call+depth > 0 && !filed[key] {
					record := p.Record(frame.Function)
					filed[key], record.CallSites = true, append(record.CallSites, CallSite{Frames: frames})
				}
			}
		}
	}
}

// Key is equal for frames that the compiler takes for the same, whatever was inlined.
func Key(frames []Frame) (key uint64) {
	for _, f := range frames {
		key = hashtab.Mix(hashtab.Mix(key, f.Function), uint64(f.LineOffset)<<32|uint64(f.Column))
	}
	return key
}

// Merge lists the allocations of all profiles side by side, since the compiler judges each by itself.
func Merge(profiles []*Profile) *Profile {
	if len(profiles) == 1 {
		return profiles[0]
	}
	sum := &Profile{Fields: profiles[0].Fields, Places: map[Frame]Place{}}
	for _, p := range profiles {
		maps.Copy(sum.Places, p.Places)
		sum.Fields = slices.DeleteFunc(slices.Clone(sum.Fields), func(f Field) bool { return !slices.Contains(p.Fields, f) })
		for _, record := range p.Records {
			own := sum.Record(record.Function)
			own.Allocations = append(own.Allocations, record.Allocations...)
			known := map[uint64]bool{}
			for _, site := range own.CallSites {
				known[Key(site.Frames)] = true
			}
			for _, site := range record.CallSites {
				if !known[Key(site.Frames)] {
					own.CallSites = append(own.CallSites, site)
				}
			}
		}
	}
	return sum
}
