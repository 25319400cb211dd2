package cover

import (
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/profile"
)

// Line is a line that has code.
type Line struct {
	Number uint32
	// NeedsException is set if GCC's flow graphs show that only an exception leads to it.
	NeedsException bool
	Count          uint64
}

// searchLines returns where a number is in sorted lines, or where it would go.
func searchLines(lines []Line, number uint32) (at int, found bool) {
	return slices.BinarySearchFunc(lines, number, func(l Line, number uint32) int {
		return cmp.Compare(l.Number, number)
	})
}

// StartsRegion reports the start of counted code.
func (s *Segment) StartsRegion() bool { return s.IsEntry && s.HasCount && !s.IsGap }

// LineCount returns the count of a line from the segments that start on it, and the one that is carried
// in from above, which may be nil. The count is the highest of the carried one and those of the regions
// that start on the line. The line has code if an entry on it has a count, or if a count is carried in
// and the line does not begin by entering skipped text.
func LineCount(carried *Segment, own []Segment) (count uint64, hasCode bool) {
	if carried != nil {
		startsSkipped := len(own) > 0 && own[0].IsEntry && !own[0].HasCount
		count = carried.Count
		hasCode = carried.HasCount && !startsSkipped
	}
	for i := range own {
		if own[i].IsEntry && own[i].HasCount {
			hasCode = true
		}
		if own[i].StartsRegion() {
			count = max(count, own[i].Count)
		}
	}
	return count, hasCode
}

// LeadingOnLine returns how many of the first segments are on a line.
func LeadingOnLine(segments []Segment, line uint32) int {
	n := 0
	for n < len(segments) && segments[n].At.Line() == line {
		n++
	}
	return n
}

// AppendLines adds the lines that have code, in order.
func AppendLines(lines []Line, segments []Segment) []Line {
	var carried *Segment
	for len(segments) > 0 {
		number := segments[0].At.Line()
		if carried != nil && carried.HasCount {
			for between := carried.At.Line() + 1; between < number; between++ {
				lines = bulk.Append(lines, Line{Number: between, Count: carried.Count})
			}
		}
		own := segments[:LeadingOnLine(segments, number)]
		if count, hasCode := LineCount(carried, own); hasCode {
			lines = bulk.Append(lines, Line{Number: number, Count: count})
		}
		carried = &own[len(own)-1]
		segments = segments[len(own):]
	}
	return lines
}

// inconsistent stands for a negative count. As the largest value it decides its
// line, just as the wrapped number does in LLVM, and then it becomes 0.
const inconsistent = 1<<64 - 1

// addConsistent adds counts that may be inconsistent. The sum is so only if neither is a real count above zero.
func addConsistent(a, b uint64) uint64 {
	if a != inconsistent && b != inconsistent {
		return profile.Add(a, b)
	}
	return cmp.Or(min(a, b), inconsistent)
}

// appendClampedLines is AppendLines, after which neither list has an inconsistent count.
func appendClampedLines(lines []Line, segments []Segment) []Line {
	lines = AppendLines(lines, segments)
	for i := range lines {
		if lines[i].Count == inconsistent {
			lines[i].Count = 0
		}
	}
	for i := range segments {
		if segments[i].Count == inconsistent {
			segments[i].Count = 0
		}
	}
	return lines
}

// sumLines sorts lines and adds up those with one number.
func sumLines(lines []Line) []Line {
	slices.SortFunc(lines, func(a, b Line) int { return cmp.Compare(a.Number, b.Number) })
	sums := lines[:0]
	for _, line := range lines {
		if last := len(sums) - 1; last >= 0 && sums[last].Number == line.Number {
			sums[last].Count = profile.Add(sums[last].Count, line.Count)
			sums[last].NeedsException = sums[last].NeedsException && line.NeedsException
		} else {
			sums = append(sums, line)
		}
	}
	return sums
}

// sumSegments overlays two lists. The result says what count each byte has, not where regions start.
func sumSegments(a, b []Segment) []Segment {
	var sum []Segment
	// inA and inB are the segments in force.
	var inA, inB Segment
	for len(a)+len(b) > 0 {
		var at Position
		if len(b) == 0 || (len(a) > 0 && a[0].At <= b[0].At) {
			inA, a = a[0], a[1:]
			at = inA.At
		} else {
			inB, b = b[0], b[1:]
			at = inB.At
		}
		sum = append(sum, Segment{
			At:       at,
			Count:    profile.Add(inA.Count, inB.Count),
			HasCount: inA.HasCount || inB.HasCount,
			IsGap:    !inA.isCode() && !inB.isCode(),
		})
	}
	return sum
}

// isCode reports text that has a count of its own: it is compiled, and is no gap.
func (s *Segment) isCode() bool { return s.HasCount && !s.IsGap }

// AppendUncovered adds the stretches of code that never ran, joining those that touch.
func AppendUncovered(spans []Span, segments []Segment) []Span {
	for i := 0; i+1 < len(segments); i++ {
		s := &segments[i]
		end := segments[i+1].At
		if !s.isCode() || s.Count != 0 || s.At >= end {
			continue
		}
		if last := len(spans) - 1; last >= 0 && spans[last].End == s.At {
			spans[last].End = end
		} else {
			spans = bulk.Append(spans, Span{Start: s.At, End: end})
		}
	}
	return spans
}
