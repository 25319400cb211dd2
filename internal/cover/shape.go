// Package cover is the coverage model: the regions of functions, their counts,
// and the view of one source file that every output format is made from.
package cover

import (
	"cmp"
	"math"
	"slices"

	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/profile"
)

// Position is a line and a column, both from 1, packed so that positions compare as numbers. Columns count bytes.
type Position uint64

// EndOfLine is the end column of a region that takes whole lines.
const EndOfLine = math.MaxUint32

// At returns the position of a line and column.
func At(line, column uint32) Position { return Position(line)<<32 | Position(column) }

// Line returns the line.
func (p Position) Line() uint32 { return uint32(p >> 32) }

// Column returns the column.
func (p Position) Column() uint32 { return uint32(p) }

// Span is a range of source text. End is just past it.
type Span struct{ Start, End Position }

// Contains reports whether other lies within s.
func (s Span) Contains(other Span) bool { return s.Start <= other.Start && other.End <= s.End }

// Compare orders spans by start, and a span before those that it contains.
func (s Span) Compare(other Span) int {
	if s.Start != other.Start {
		return cmp.Compare(s.Start, other.Start)
	}
	return cmp.Compare(other.End, s.End)
}

// Key folds the span into a running hash.
func (s Span) Key(hash uint64) uint64 {
	return hashtab.Mix(hashtab.Mix(hash, uint64(s.Start)), uint64(s.End))
}

// Kind is what a region stands for, numbered as in LLVM's files and JSON.
type Kind uint8

// The kinds of region.
const (
	Code Kind = iota
	// Expansion is the use of a macro, whose text is another part of the function.
	Expansion
	// Skipped is text that is not compiled.
	Skipped
	// Gap is the space between statements. It gives a line a count only if nothing else does.
	Gap
	Branch
	// MCDCDecision is a Boolean expression, and MCDCCondition a branch within it.
	MCDCDecision
	MCDCCondition
)

// IsBranch reports a region with a true and a false count.
func (k Kind) IsBranch() bool { return k == Branch || k == MCDCCondition }

// HasLines reports a region that decides the counts of the text that it spans.
func (k Kind) HasLines() bool { return k <= Gap }

// Slot names a value of a function: 0 is the constant zero, its expressions follow, and then its counters.
type Slot uint32

// Region is a range of source with the recipe for its count.
type Region struct {
	Span
	Count, False Slot
	// Part is where the region lies. Target is the part that an expansion leads to, or the index of a decision.
	Part, Target uint32
	Kind         Kind
}

// Step computes one expression. Its operands are ready when steps run in order.
type Step struct {
	Result, Left, Right Slot
	Subtract            bool
}

// None is an index that refers to nothing.
const None = -1

// Part is a function's own text, or that of one macro expansion in it.
type Part struct {
	// First and End bound its regions.
	First, End uint32
	// Parent is the expansion region that leads here, and Site the outermost one. A root has None.
	Parent, Site int32
	// Next goes through the parts below a root, each after its parent.
	Next int32
	// Chain is a hash of the expansions that lead here.
	Chain uint64
}

// Shape is a function's mapping without its name and files. The instantiations of a template mostly share one.
type Shape struct {
	Regions []Region
	Parts   []Part
	// Main is the first root part, or None if there is none.
	Main  int32
	Steps []Step
	// FirstCounter is the slot of counter 0, and Counters is how many a profile must have.
	FirstCounter Slot
	Counters     int
	Decisions    []DecisionShape
}

// Numbering returns the rule by which the function's decisions read their bitmap.
func (s *Shape) Numbering() profile.Numbering {
	if len(s.Decisions) == 0 {
		return profile.ByPath
	}
	return s.Decisions[0].Numbering
}

// Renumbered returns a shape whose decisions read their bitmap by another rule. It shares all else with s.
func (s *Shape) Renumbered(numbering profile.Numbering) *Shape {
	renumbered := *s
	renumbered.Decisions = slices.Clone(s.Decisions)
	for i := range renumbered.Decisions {
		renumbered.Decisions[i].Numbering = numbering
	}
	return &renumbered
}

// In returns the regions of a part.
func (s *Shape) In(part int32) []Region { return s.Regions[s.Parts[part].First:s.Parts[part].End] }

// Around returns the least span that holds all regions of a part. It runs backwards if there are none.
func (s *Shape) Around(part int32) Span {
	around, regions := Span{Start: endOfFile}, s.In(part)
	for i := range regions {
		around.Start, around.End = min(around.Start, regions[i].Start), max(around.End, regions[i].End)
	}
	return around
}

// Entry returns the region whose start and count are those of the function, or nil.
func (s *Shape) Entry() *Region {
	if s.Main == None {
		return nil
	}
	regions := s.In(s.Main)
	for _, wanted := range []func(Kind) bool{Kind.HasLines, Kind.IsBranch} {
		for i := range regions {
			if wanted(regions[i].Kind) {
				return &regions[i]
			}
		}
	}
	return nil
}

// Definition is a shape in particular files.
type Definition struct {
	// Shape is nil if the mapping is malformed.
	Shape *Shape
	// Files has, for each part, an index into a list of paths.
	Files []uint32
}
