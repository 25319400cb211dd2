// Package sample is the model of the profiles that come from sampling a program: AutoFDO and CSSPGO.
//
// Such a profile has no counters. It counts the samples that fell on each line of a function, and keeps those of
// inlined functions in a tree below the line that called them. Every list in that tree is sorted and has each key
// once, so two functions add up in one pass. Code that changes a key calls [Function.Normalize] afterwards.
package sample

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
)

// Profile is the contents of one file, or a sum of several.
type Profile struct {
	Traits
	// Functions has each function, or each context, once and in no particular order.
	Functions []*Function
	// Symbols are the sorted names of all functions of the sampled binary, if they were listed.
	// With them a compiler tells a function that was cold from one that is new.
	Symbols []string
}

// Traits are what holds for all functions of a profile.
type Traits struct {
	// Contexts says that a function has an entry for each chain of callers.
	Contexts bool
	// Probes says that locations are the numbers of pseudo-probes, and that functions have checksums.
	Probes bool
	// PreInlined says that the attributes tell the compiler what to inline.
	PreInlined bool
	// FlowSensitive says that discriminators have bits for passes of the code generator.
	FlowSensitive bool
	// Partial says that a function without samples need not be cold.
	Partial bool
	// Hashed says that some names are known only by their hash.
	Hashed bool
	// SummedApart says that the summary takes each context for a function. No file stores this.
	SummedApart bool
}

// Function is the samples of a function, of one context of it, or of one inlined copy.
type Function struct {
	Name Name
	// Context is the chain of calls that led here, from the outermost. Its last frame is the function itself, with
	// no location. It is empty for inlined copies, and in profiles without contexts. It is never changed in place.
	Context []Frame
	// Total counts all samples, with those of inlined functions. Head counts the calls; inlined copies have none.
	Total, Head uint64
	// Lines is sorted by location.
	Lines []Line
	// Inlined is sorted by location and then name. An indirect call can have several functions inlined.
	Inlined []Inlined
	// VTables is sorted by location.
	VTables []VTableSite
	// Checksum identifies the control flow that the pseudo-probes were numbered in. It is 0 without them.
	Checksum   uint64
	Attributes Attributes
}

// Attributes are bits that say what became of a context.
type Attributes uint32

// The attributes, with the values that they have in files.
const (
	WasInlined Attributes = 1 << iota
	ShouldBeInlined
	// DuplicatedIntoBase marks an inlined copy whose samples are also in the function's own entry.
	DuplicatedIntoBase
)

// Location is a place in a function.
type Location struct {
	// Offset counts lines from the function's first, or is the number of a pseudo-probe.
	Offset uint32
	// Discriminator tells the blocks of one line apart.
	Discriminator uint32
}

// Line is the samples at one location.
type Line struct {
	Location
	Count uint64
	// Calls is sorted by name.
	Calls []Target
}

// Target is a function that was called, or a virtual table that was used, and how often.
type Target struct {
	Name  Name
	Count uint64
}

// Inlined is a function that was inlined at a location.
type Inlined struct {
	At Location
	Function
}

// VTableSite is the virtual tables of the objects that the call at a location was made on.
type VTableSite struct {
	Location
	// Tables is sorted by name.
	Tables []Target
}

// Frame is a function, and the location in it of the call to the next frame.
type Frame struct {
	Name Name
	At   Location
}

// Compare orders locations by offset and then discriminator.
func (l Location) Compare(other Location) int { return cmp.Compare(l.packed(), other.packed()) }

func (l Location) packed() uint64 { return uint64(l.Offset)<<32 | uint64(l.Discriminator) }

// String gives "4", or "4.2" with a discriminator.
func (l Location) String() string { return string(l.Append(nil)) }

// Append appends what String gives.
func (l Location) Append(text []byte) []byte {
	text = strconv.AppendUint(text, uint64(l.Offset), 10)
	if l.Discriminator == 0 {
		return text
	}
	return strconv.AppendUint(append(text, '.'), uint64(l.Discriminator), 10)
}

// Title is the function's name, or its context in the form "main:3 @ parse:2.1 @ skip".
func (f *Function) Title() string {
	if len(f.Context) == 0 {
		return f.Name.String()
	}
	var text []byte
	for _, caller := range f.Context[:len(f.Context)-1] {
		text = append(text, caller.Name.String()...)
		text = caller.At.Append(append(text, ':'))
		text = append(text, " @ "...)
	}
	return string(text) + f.Name.String()
}

// Walk calls visit for f and then for each function that is inlined in it, at any depth.
func (f *Function) Walk(visit func(*Function)) {
	visit(f)
	for i := range f.Inlined {
		f.Inlined[i].Walk(visit)
	}
}

// InlinedAt returns the function of that name that is inlined at a location, or nil.
func (f *Function) InlinedAt(at Location, name Name) *Function {
	i, found := sort.Find(len(f.Inlined), func(i int) int {
		return cmp.Or(at.Compare(f.Inlined[i].At), name.Compare(f.Inlined[i].Name))
	})
	if !found {
		return nil
	}
	return &f.Inlined[i].Function
}

// CompareIdentity orders functions by context, and those without one by name.
func CompareIdentity(a, b *Function) int {
	if len(a.Context)+len(b.Context) == 0 {
		return a.Name.Compare(b.Name)
	}
	return slices.CompareFunc(a.Context, b.Context, func(a, b Frame) int {
		return cmp.Or(a.Name.Compare(b.Name), a.At.Compare(b.At))
	})
}

// HottestFirst returns the functions by falling total, and equal ones by identity. This is their order in files.
func (p *Profile) HottestFirst() []*Function {
	sorted := slices.Clone(p.Functions)
	slices.SortFunc(sorted, func(a, b *Function) int {
		if a.Total != b.Total {
			return cmp.Compare(b.Total, a.Total)
		}
		return CompareIdentity(a, b)
	})
	return sorted
}

// AppendHottestFirst appends targets to sorted by falling count, and equal ones by name.
func AppendHottestFirst(sorted, targets []Target) []Target {
	start := len(sorted)
	sorted = append(sorted, targets...)
	slices.SortStableFunc(sorted[start:], func(a, b Target) int { return cmp.Compare(b.Count, a.Count) })
	return sorted
}

// HasVTables reports whether any function counts the virtual tables of its calls.
func (p *Profile) HasVTables() (found bool) {
	for _, f := range p.Functions {
		f.Walk(func(f *Function) { found = found || len(f.VTables) > 0 })
	}
	return found
}
