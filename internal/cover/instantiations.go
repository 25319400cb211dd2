package cover

import (
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/profile"
)

// The instantiations of a template can divide its text differently. After `if constexpr (Dry) return;`,
// one has a region that never runs, where the others have only the function's own. That region is the
// innermost in the sum, so it would hide that the others ran the text. This file finds what they ran.

// restoreHidden corrects the lines and the Uncovered text of a file that are 0 though an instantiation
// ran them. It changes no other count. It needs v.entries.
func (v *Viewer) restoreHidden() {
	f := &v.file
	var ranLines []Line
	var ranText []Span
	for rest := v.entries; len(rest) > 0; {
		n := sameStart(rest)
		instantiations := rest[:n]
		rest = rest[n:]
		if !differInShape(instantiations) || !f.showsUnrun(instantiations[0].Span) {
			continue
		}
		arms := constantArms(instantiations)
		for _, entry := range instantiations {
			if entry.group.Values == nil {
				continue
			}
			segments := v.flattenAlone(entry, arms, rest)
			ranLines = AppendLines(ranLines, segments)
			ranText = appendRan(ranText, segments)
		}
	}
	for _, line := range sumLines(ranLines) {
		if at, found := searchLines(f.Lines, line.Number); found && f.Lines[at].Count == 0 {
			f.Lines[at].Count = line.Count
		}
	}
	if len(ranText) > 0 {
		f.Uncovered = subtractSpans(f.Uncovered, ranText)
	}
}

// sameStart returns how many of the first entries start at one position.
func sameStart(entries []functionEntry) int {
	n := 1
	for n < len(entries) && entries[n].Start == entries[0].Start {
		n++
	}
	return n
}

func differInShape(entries []functionEntry) bool {
	return slices.ContainsFunc(entries[1:], func(e functionEntry) bool { return e.group.stored != entries[0].group.stored })
}

// showsUnrun reports whether a span has a line that is 0, or text that never ran.
func (f *File) showsUnrun(span Span) bool {
	next, _ := slices.BinarySearchFunc(f.Uncovered, span.Start, func(s Span, at Position) int {
		return cmp.Compare(s.End, at)
	})
	if next < len(f.Uncovered) && f.Uncovered[next].Start < span.End {
		return true
	}
	first, _ := searchLines(f.Lines, span.Start.Line())
	end, _ := searchLines(f.Lines, span.End.Line()+1)
	return slices.ContainsFunc(f.Lines[first:end], func(line Line) bool { return line.Count == 0 })
}

// constantArms returns the arms of the `if constexpr` statements that some instantiations have. Before
// LLVM 18, one that discards an arm does not mark it as skipped, so its counts say nothing of that text.
// An arm is the first code after a condition without counts. A discarded "then" is one column wide.
func constantArms(instantiations []functionEntry) []Span {
	var arms []Span
	for _, entry := range instantiations {
		after := endOfFile
		for _, r := range entry.group.Shape.In(entry.group.Shape.Main) {
			switch {
			case r.Kind == Branch && r.Count == 0 && r.False == 0:
				after = r.End
			case r.Kind == Code && r.Start >= after && r.End > r.Start+1:
				arms = append(arms, r.Span)
				after = endOfFile
			}
		}
	}
	slices.SortFunc(arms, Span.Compare)
	return slices.Compact(arms)
}

// flattenAlone returns the segments of one instantiation, which last until the next call. Text that lies
// within it but is not its own gets 0: arms that it lacks, later functions, and macros defined there.
func (v *Viewer) flattenAlone(entry functionEntry, arms []Span, later []functionEntry) []Segment {
	g := entry.group
	v.counted.Reset(profile.Add)
	for _, r := range g.Shape.In(g.Shape.Main) {
		count := g.count(r.Count)
		// A gap that ran may span a discarded arm.
		if r.Kind.HasLines() && (r.Kind != Gap || count == 0) {
			v.counted.AddRare(Counted{Span: r.Span, Count: count, Kind: r.Kind})
		}
	}
	// Where the instantiation has code with the same span, this adds nothing.
	mask := func(span Span) { v.counted.AddRare(Counted{Span: span, Kind: Code}) }
	for _, arm := range arms {
		mask(arm)
	}
	for ; len(later) > 0 && later[0].Start < entry.End; later = later[1:] {
		mask(later[0].Span)
	}
	for part, file := range g.Files {
		if int32(part) == g.Shape.Main || file != g.Files[g.Shape.Main] {
			continue
		}
		if macro := g.Shape.Around(int32(part)); macro.Start < macro.End && entry.Contains(macro) {
			mask(macro)
		}
	}
	return v.flattener.Flatten(v.counted.Regions, profile.Add)
}

// appendRan adds the stretches of code that ran.
func appendRan(spans []Span, segments []Segment) []Span {
	for i := 0; i+1 < len(segments); i++ {
		if s := &segments[i]; s.isCode() && s.Count > 0 {
			spans = append(spans, Span{Start: s.At, End: segments[i+1].At})
		}
	}
	return spans
}

// subtractSpans returns what is left of sorted, disjoint spans without some others, which it sorts.
func subtractSpans(spans, others []Span) []Span {
	slices.SortFunc(others, Span.Compare)
	var left []Span
	for _, span := range spans {
		for len(others) > 0 && others[0].Start < span.End {
			other := others[0]
			if span.Start < other.Start {
				left = append(left, Span{Start: span.Start, End: other.Start})
			}
			span.Start = max(span.Start, other.End)
			if other.End > span.End {
				break
			}
			others = others[1:]
		}
		if span.Start < span.End {
			left = append(left, span)
		}
	}
	return left
}
