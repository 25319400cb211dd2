package cover

import "slices"

// LineSet is a set of line numbers. The zero value is empty.
type LineSet []bool

// Add includes the lines from first up to, and not including, end.
func (s *LineSet) Add(first, end uint32) {
	if missing := int(end) - len(*s); missing > 0 {
		*s = append(*s, make([]bool, missing)...)
	}
	for line := first; line < end; line++ {
		(*s)[line] = true
	}
}

// Has reports whether a line is in the set.
func (s LineSet) Has(line uint32) bool { return int64(line) < int64(len(s)) && s[line] }

// Exclude removes from f all that starts on a line of whole, and the branches and decisions that start
// on a line of branches. It returns how many lines with code and how many sides of branches that was.
func (f *File) Exclude(whole, branches LineSet) (lines, sides int) {
	linesBefore := len(f.Lines)
	sidesBefore := len(f.Outcomes)
	dropsAll := func(s Span) bool { return whole.Has(s.Start.Line()) }
	dropsBranches := func(s Span) bool { return dropsAll(s) || branches.Has(s.Start.Line()) }

	f.Lines = slices.DeleteFunc(f.Lines, func(l Line) bool { return whole.Has(l.Number) })
	f.Functions = slices.DeleteFunc(f.Functions, func(function Function) bool { return dropsAll(function.Span) })
	f.Regions = slices.DeleteFunc(f.Regions, func(r CodeRegion) bool { return dropsAll(r.Span) })
	f.Outcomes = slices.DeleteFunc(f.Outcomes, func(o Outcome) bool { return dropsBranches(o.Span) })
	f.Decisions = slices.DeleteFunc(f.Decisions, func(d Decision) bool { return dropsBranches(d.Span) })
	return linesBefore - len(f.Lines), sidesBefore - len(f.Outcomes)
}
