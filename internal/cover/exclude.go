package cover

import "slices"

// LineSet is a set of line numbers. The zero value is empty.
type LineSet []bool

// Add includes the lines from first up to, and not including, end.
func (s *LineSet) Add(first, end uint32) {
	*s = append(*s, make([]bool, max(0, int(end)-len(*s)))...)
	for line := first; line < end; line++ {
		(*s)[line] = true
	}
}

// Has reports whether a line is in the set.
func (s LineSet) Has(line uint32) bool { return int64(line) < int64(len(s)) && s[line] }

// Exclude removes all that starts on some lines, and the branches and decisions of others.
// It returns how many lines with code and how many sides of branches that was.
func (f *File) Exclude(whole, branches LineSet) (lines, sides int) {
	lines, sides = len(f.Lines), len(f.Outcomes)
	dropsBranches := func(p Place) bool { return whole.Has(p.Start.Line()) || branches.Has(p.Start.Line()) }
	f.Lines = slices.DeleteFunc(f.Lines, func(l Line) bool { return whole.Has(l.Number) })
	f.Functions = slices.DeleteFunc(f.Functions, func(function Function) bool { return whole.Has(function.Start.Line()) })
	f.Regions = slices.DeleteFunc(f.Regions, func(r CodeRegion) bool { return whole.Has(r.Start.Line()) })
	f.Outcomes = slices.DeleteFunc(f.Outcomes, func(o Outcome) bool { return dropsBranches(o.Place) })
	f.Decisions = slices.DeleteFunc(f.Decisions, func(d Decision) bool { return dropsBranches(d.Place) })
	return lines - len(f.Lines), sides - len(f.Outcomes)
}
