package cover

import (
	"math"
	"slices"
)

// Most functions lie in one file and have small numbers. Their regions wait in a packed form
// until that file is viewed, in a third of the room.

// packedRegion is a Region of part 0 whose numbers are small.
type packedRegion struct {
	startLine, startColumn, endLine, endColumn uint16
	count, falseCount                          uint8
	kind                                       Kind
}

// packedEndOfLine stands for EndOfLine. No other number may be as large.
const packedEndOfLine = math.MaxUint16

func (r *packedRegion) span() Span {
	endColumn := uint32(r.endColumn)
	if endColumn == packedEndOfLine {
		endColumn = EndOfLine
	}
	return Span{Start: At(uint32(r.startLine), uint32(r.startColumn)), End: At(uint32(r.endLine), endColumn)}
}

func cannotBePacked(r Region) bool {
	largest := max(r.End.Line(), r.Start.Line(), r.Start.Column())
	if r.End.Column() != EndOfLine {
		largest = max(largest, r.End.Column())
	}
	return largest >= packedEndOfLine || max(r.Count, r.False) > math.MaxUint8 || r.Target != 0
}

// canBePacked reports a shape with small numbers, without macros and decisions, whose first region is its entry.
func (s *Shape) canBePacked() bool {
	isPlain := len(s.Parts) == 1 && len(s.Decisions) == 0 && len(s.Unpacked) > 0 && s.Entry() == &s.Unpacked[0]
	return isPlain && !slices.ContainsFunc(s.Unpacked, cannotBePacked)
}

func (r *packedRegion) set(whole *Region) {
	r.startLine = uint16(whole.Start.Line())
	r.startColumn = uint16(whole.Start.Column())
	r.endLine = uint16(whole.End.Line())
	r.endColumn = uint16(whole.End.Column())
	r.count = uint8(whole.Count)
	r.falseCount = uint8(whole.False)
	r.kind = whole.Kind
}

// unpackInto fills and returns a list that has a zero Region for each packed one.
func (s *Shape) unpackInto(regions []Region) []Region {
	for i := range s.packed {
		from, to := &s.packed[i], &regions[i]
		to.Span = from.span()
		to.Count = Slot(from.count)
		to.False = Slot(from.falseCount)
		to.Kind = from.kind
	}
	return regions
}
