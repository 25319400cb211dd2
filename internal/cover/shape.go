// Package cover is the coverage model: the regions of functions, their counts, and the view of one
// source file that every output format is made from. docs/glossary.md ties its words to LLVM's.
//
// A value passes through three forms:
//
//   - A [Shape] and a [Definition] say what the compiler recorded of a function. They have no counts.
//   - A [Program] holds definitions with the counts of their instances. [NewProgram] makes it.
//   - A [File] has the lines, functions, regions, branches and decisions of one source file.
//     A [Viewer] makes it when it is needed, so that few files are in memory at once.
//
// Shapes and programs are only read once they are complete, so goroutines share them. A Viewer,
// an [Excerpter] and a [Flattener] each belong to one goroutine, and own what they return.
package cover

import (
	"cmp"
	"math"
	"slices"

	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/profile"
)

// Position is a line and a column, both from 1, packed so that positions compare as numbers.
// Columns count bytes.
type Position uint64

// endOfFile comes after every position of a region.
const endOfFile = ^Position(0)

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

// Slot is an index into the values of a function. Slot 0 is the constant zero, then come the
// function's expressions, and then its counters.
type Slot uint32

// Region is a range of source with the recipe for its count.
type Region struct {
	Span
	// Count is how often the text ran, or how often a branch was true.
	Count Slot
	// False is how often a branch was false. A side that the compiler folded away has slot 0.
	False Slot
	// Part is the part that the region lies in.
	Part uint32
	// Target is the part that an expansion leads to, or a decision's index in Shape.Decisions.
	Target uint32
	Kind   Kind
}

// Step computes one expression: Left plus or minus Right. Its operands are ready when steps run in order.
type Step struct {
	Result, Left, Right Slot
	Subtract            bool
}

// None is an index that refers to nothing.
const None = -1

// Part is a function's own text, or that of one macro expansion in it. Parts form trees.
// A root is a part that no expansion leads to.
type Part struct {
	// First and End bound its regions in Shape.Regions.
	First, End uint32
	// Parent is the expansion region that leads here, and Site the outermost one. A root has None.
	Parent, Site int32
	// Next goes through the parts below a root, each after its parent. The last has None.
	Next int32
	// Chain is a hash of the expansions that lead here. It tells apart the uses of one macro.
	Chain uint64
}

// Shape is a function's mapping without its name and files. The instantiations of a template mostly
// share one, so nothing may change it once it is decoded.
type Shape struct {
	// Unpacked is nil if the regions are packed. Only the maker of a shape uses it; all others call Regions.
	Unpacked []Region
	packed   []packedRegion
	Parts    []Part
	// Steps computes the expressions that regions refer to.
	Steps []Step
	// Main is the first root part, which has the function's own text, or None if there is no root.
	Main int32
	// FirstCounter is the slot of counter 0.
	FirstCounter Slot
	// Counters is how many counters a profile must have.
	Counters  int
	Decisions []DecisionShape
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

// Regions returns those of part 0, then those of part 1, and so on. The caller must not change them.
// Packed ones are unpacked by each call.
func (s *Shape) Regions() []Region {
	if s.packed != nil {
		return s.unpackInto(make([]Region, len(s.packed)))
	}
	return s.Unpacked
}

// In returns the regions of a part, as Regions does.
func (s *Shape) In(part int32) []Region { return s.Regions()[s.Parts[part].First:s.Parts[part].End] }

// Around returns the least span that holds all regions of a part. It runs backwards if there are none.
func (s *Shape) Around(part int32) Span {
	around := Span{Start: endOfFile}
	regions := s.In(part)
	for i := range regions {
		around.Start = min(around.Start, regions[i].Start)
		around.End = max(around.End, regions[i].End)
	}
	return around
}

// Entry returns the region whose start and count are those of the function: the first of its own text
// that gives lines a count, or else its first branch. It is nil only for a malformed shape.
func (s *Shape) Entry() *Region {
	if s.Main == None {
		return nil
	}
	regions := s.In(s.Main)
	for i := range regions {
		if regions[i].Kind.HasLines() {
			return &regions[i]
		}
	}
	for i := range regions {
		if regions[i].Kind.IsBranch() {
			return &regions[i]
		}
	}
	return nil
}

// EntrySpan is the span of Entry, and unpacks nothing.
func (s *Shape) EntrySpan() Span {
	if s.packed != nil {
		return s.packed[0].span()
	}
	return s.Entry().Span
}

// Definition is a shape in particular files. Instances share it, and do not change it.
type Definition struct {
	// Shape is nil if the mapping is malformed from its start.
	Shape *Shape
	// Files has, for each part, an index into a list of paths.
	Files []uint32
}
