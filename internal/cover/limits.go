package cover

import "math/bits"

// These limits are far above real use. They keep a few bytes of input from asking for much memory or time.
const (
	// MaxLine is the highest number of a line.
	MaxLine = 1 << 22
	// MaxMacroDepth limits macros within macros.
	MaxMacroDepth = 1024
	// MaxLayers limits the ways in which the variants of one name divide their text in one file.
	MaxLayers = 1024
	// MaxPaths limits the paths through one decision. It is the most that clang instruments.
	MaxPaths = 1<<31 - 1
	// MaxVectorCells limits the test vectors that ran in a function, times their conditions.
	MaxVectorCells = 1 << 25
)

// Height is the number of lines that the regions of each part span, added up.
func (s *Shape) Height() (lines uint64) {
	for part := range s.Parts {
		if around := s.Around(int32(part)); around.Start <= around.End {
			lines += uint64(around.End.Line() - around.Start.Line())
		}
	}
	return lines
}

// HasTooManyVectors reports a bitmap that would take more than MaxVectorCells to decode.
// Bits that are not set cost a little too, since many decisions could claim the same long range.
func (s *Shape) HasTooManyVectors(bitmap []byte) bool {
	const clearBitsPerCell = 64
	var cells uint64
	for i := range s.Decisions {
		decision := &s.Decisions[i]
		first, end := decision.bitsIn(bitmap)
		for _, b := range bitmap[first/8 : (end+7)/8] {
			cells += uint64(bits.OnesCount8(b) * len(decision.Conditions))
		}
		cells += (end - first) / clearBitsPerCell
		if cells > MaxVectorCells {
			return true
		}
	}
	return false
}
