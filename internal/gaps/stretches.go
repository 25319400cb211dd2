package gaps

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/cover"
)

// unrunStretches returns the code that never ran in the functions that did. A stretch ends where anything ran.
func (f *finder) unrunStretches() []cover.Span {
	pieces := f.Uncovered
	if len(f.Regions) == 0 {
		pieces = f.unrunLines()
	}
	if len(pieces) == 0 {
		return nil
	}
	reached := f.reachedPoints()
	var stretches []cover.Span
	previousOwner := cover.None
	for _, piece := range pieces {
		owner := f.innermostFunction(piece.Start)
		// Regions outside every function are the text of macros, which is tested where it is used.
		isMacro := owner == cover.None && len(f.Regions) > 0
		if isMacro || owner != cover.None && f.Functions[owner].Count == 0 {
			continue
		}
		last := len(stretches) - 1
		if last >= 0 && owner == previousOwner && !anyBetween(reached, stretches[last].End, piece.Start) {
			stretches[last].End = piece.End
		} else {
			stretches = append(stretches, piece)
		}
		previousOwner = owner
	}
	return stretches
}

// unrunLines is for gcov and LCOV, which know no columns. Each span starts at the first word of its line.
func (f *finder) unrunLines() []cover.Span {
	var spans []cover.Span
	for _, line := range f.Lines {
		if line.Count > 0 {
			continue
		}
		indent := 0
		if f.Source != nil && line.Number > 0 && int(line.Number) <= f.Source.Len() {
			text := f.Source.Line(line.Number)
			indent = len(text) - len(bytes.TrimLeft(text, " \t"))
		}
		spans = append(spans, cover.Span{
			Start: cover.At(line.Number, uint32(indent)+1),
			End:   cover.At(line.Number, cover.EndOfLine),
		})
	}
	return spans
}

// reachedPoints lists, in order, where lines, regions and branches start that ran.
func (f *finder) reachedPoints() []cover.Position {
	var points []cover.Position
	for _, line := range f.Lines {
		if line.Count > 0 {
			points = append(points, cover.At(line.Number, 1))
		}
	}
	for _, region := range f.Regions {
		if region.Count > 0 {
			points = append(points, region.Start)
		}
	}
	// The label of a case that never ran was still considered, so each such case is a stretch of its own.
	for _, outcome := range f.Outcomes {
		if outcome.Count > 0 {
			points = append(points, outcome.Start)
		}
	}
	slices.Sort(points)
	return points
}

// anyBetween reports whether a sorted list has a point from first to last.
func anyBetween(points []cover.Position, first, last cover.Position) bool {
	at, _ := slices.BinarySearch(points, first)
	return at < len(points) && points[at] <= last
}

// innermostFunction returns the index of the last function to start around a position, or cover.None.
func (f *finder) innermostFunction(p cover.Position) int {
	for i, extent := range slices.Backward(f.extents) {
		start := extent.Start
		if len(f.Functions[i].Compiled) == 0 {
			// GCC starts a function at its name, and a line is only known as a whole.
			start = cover.At(start.Line(), 0)
		}
		if start <= p && p < extent.End {
			return i
		}
	}
	return cover.None
}

// countAt returns how often the code at a position ran: by its innermost region or, without regions, by its line.
func (f *finder) countAt(p cover.Position) uint64 {
	var innermost *cover.CodeRegion
	for i := range f.Regions {
		r := &f.Regions[i]
		if r.Start > p || r.End <= p {
			continue
		}
		// A macro's regions all lie at its use, and the one that ran most is taken for its start.
		if innermost == nil || cmp.Or(r.Span.Compare(innermost.Span), cmp.Compare(r.Count, innermost.Count)) > 0 {
			innermost = r
		}
	}
	if innermost == nil {
		count, _ := f.CountOf(p.Line())
		return count
	}
	if innermost.InMacro && f.hasLoopIn(innermost) {
		return 0
	}
	return innermost.Count
}

// hasLoopIn reports a region of a macro that ran more often than the line that uses it.
func (f *finder) hasLoopIn(r *cover.CodeRegion) bool {
	count, _ := f.CountOf(r.Start.Line())
	return r.Count > count
}
