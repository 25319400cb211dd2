package cover

import (
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/bulk"
)

// Regions overlap, but each character of a file has one count. Segments say which. The rule is stated for
// boundaries, the points at which a region starts or ends. Of several regions, the innermost is the one
// that starts last, and of those that start together the shortest.
//
//  1. Regions with one span are one region. It has the lowest of their kinds, and the sum of the counts
//     of that kind. So a macro that is a single region does not count as code and again as an expansion.
//  2. Where regions start, the innermost of them gives the segment. It is an entry unless it is a gap.
//  3. Where regions only end, the innermost region that goes on resumes. If none does, there is no count.
//  4. A segment that is no entry is left out if the one before it is no entry either and has its count.
//
// Line counts follow from segments, so two oddities are kept to give the numbers that llvm-cov gives:
//
//  5. In rule 3, regions that end at the very next boundary go before the others. This matters only
//     where regions cross, since otherwise the innermost is among them.
//  6. An empty region gives an entry with the count of the region around it, or its own if there is none.
//     If it is skipped, or the last of all, the entry has no count and the region around it resumes at once.
//
// For example, with counts 5 from column 1 to 9 and 0 from column 3 to 6, the segments are: an entry with 5
// at column 1, an entry with 0 at 3, 5 again at 6, and no count at 9.

// Counted is a region with its count.
type Counted struct {
	Span
	Count uint64
	Kind  Kind
}

// Segment is a point from which the text has a new count. It lasts until the next segment.
type Segment struct {
	At    Position
	Count uint64
	// HasCount is false outside functions and in skipped text.
	HasCount bool
	// IsEntry is set where a region starts, not where an outer one resumes.
	IsEntry bool
	// IsGap is set if the count is that of a gap between statements.
	IsGap bool
}

// Flattener turns regions into segments by sweeping over their boundaries. It belongs to one goroutine
// and reuses its storage. The zero value is ready.
type Flattener struct {
	segments []Segment
	// started has the regions that the sweep has entered, the innermost last.
	// One that has ended stays until it comes to the top.
	started []*Counted
	// ends has, for each end that lies ahead, the innermost region that ends there. The nearest is last.
	ends   []*Counted
	sorter bulk.Sorter[Counted]
}

// Flatten returns the segments of some regions, which may come in any order. The counts of regions with
// one span are summed by add. Flatten overwrites regions, and its result lasts until the next call.
func (f *Flattener) Flatten(regions []Counted, add func(a, b uint64) uint64) []Segment {
	if !sortIfNearly(regions) {
		f.sorter.Sort(regions, func(r *Counted) uint32 { return r.Start.Line() }, compareCounted)
	}
	ahead := sumEqualSpans(regions, add)

	f.segments = bulk.Grow(f.segments[:0], 2*len(ahead))
	f.started = f.started[:0]
	f.ends = f.ends[:0]
	for len(ahead) > 0 {
		at := ahead[0].Start
		f.sweepTo(at)

		var innermost *Counted
		for len(ahead) > 0 && ahead[0].Start == at {
			innermost = &ahead[0]
			ahead = ahead[1:]
			if innermost.End != at {
				f.enter(innermost)
			}
		}
		if innermost.End == at {
			f.emitEmpty(innermost, len(ahead) == 0)
		} else {
			f.emit(at, innermost, innermost.Kind != Gap)
		}
	}
	f.sweepTo(endOfFile)
	return f.segments
}

// compareCounted puts outer regions before inner ones, and those of one span in the order of their kinds.
func compareCounted(a, b Counted) int {
	if a.Span != b.Span {
		return a.Span.Compare(b.Span)
	}
	return int(a.Kind) - int(b.Kind)
}

// sortIfNearly sorts regions by insertion, and reports whether that took few moves. If not, it stops halfway.
// The functions of a plain file come in order, and so do their regions.
func sortIfNearly(regions []Counted) bool {
	const movesForEach, spareMoves = 2, 32
	moves := 0
	for i := 1; i < len(regions); i++ {
		if regions[i-1].Start < regions[i].Start {
			continue
		}
		for at := i; at > 0 && compareCounted(regions[at-1], regions[at]) > 0; at-- {
			regions[at-1], regions[at] = regions[at], regions[at-1]
			moves++
		}
		if moves > movesForEach*i+spareMoves {
			return false
		}
	}
	return true
}

// sumEqualSpans applies rule 1 to sorted regions, in place.
func sumEqualSpans(regions []Counted, add func(a, b uint64) uint64) []Counted {
	distinct := regions[:0]
	for _, r := range regions {
		last := len(distinct) - 1
		if last < 0 || distinct[last].Span != r.Span {
			distinct = append(distinct, r)
		} else if distinct[last].Kind == r.Kind {
			distinct[last].Count = add(distinct[last].Count, r.Count)
		}
	}
	return distinct
}

// enter makes r the innermost region, and notes where it ends.
func (f *Flattener) enter(r *Counted) {
	f.started = append(f.started, r)

	// Unless r crosses another region, its end is the nearest and this loop does not run.
	at := len(f.ends)
	for at > 0 && f.ends[at-1].End < r.End {
		at--
	}
	switch {
	case at > 0 && f.ends[at-1].End == r.End:
		f.ends[at-1] = r
	case at == len(f.ends):
		f.ends = append(f.ends, r)
	default:
		f.ends = slices.Insert(f.ends, at, r)
	}
}

// sweepTo passes the ends up to the next start, by rules 3 and 5.
func (f *Flattener) sweepTo(nextStart Position) {
	for ending := f.nearestEnd(nextStart); ending != nil; {
		at := ending.End
		f.ends = f.ends[:len(f.ends)-1]
		if at == nextStart {
			return
		}
		ending = f.nearestEnd(nextStart)
		if ending != nil {
			f.emit(at, ending, false)
		} else if outer := f.innermostAt(at); outer != nil {
			f.emit(at, outer, false)
		} else {
			bulk.Extend(&f.segments).At = at
		}
	}
}

// nearestEnd returns the innermost of the regions that end next, or nil if that is after limit.
func (f *Flattener) nearestEnd(limit Position) *Counted {
	if n := len(f.ends); n > 0 && f.ends[n-1].End <= limit {
		return f.ends[n-1]
	}
	return nil
}

// innermostAt returns the innermost region that goes on after a point, or nil. It forgets those that do not.
func (f *Flattener) innermostAt(at Position) *Counted {
	for len(f.started) > 0 {
		last := len(f.started) - 1
		if f.started[last].End > at {
			return f.started[last]
		}
		f.started = f.started[:last]
	}
	return nil
}

// emitEmpty applies rule 6.
func (f *Flattener) emitEmpty(empty *Counted, isLast bool) {
	at := empty.Start
	outer := f.innermostAt(at)
	isEntry := empty.Kind != Gap
	if !isLast && empty.Kind != Skipped {
		f.emit(at, cmp.Or(outer, empty), isEntry)
		return
	}
	f.segments = append(f.segments, Segment{At: at, IsEntry: isEntry})
	if outer != nil {
		f.emit(at, outer, false)
	}
}

// emit gives the text from a point on to a region, unless rule 4 leaves that out.
func (f *Flattener) emit(at Position, owner *Counted, isEntry bool) {
	hasCount := owner.Kind != Skipped
	if !isEntry && len(f.segments) > 0 {
		before := &f.segments[len(f.segments)-1]
		if !before.IsEntry && before.HasCount == hasCount && before.Count == owner.Count {
			return
		}
	}
	segment := bulk.Extend(&f.segments)
	segment.At = at
	segment.IsEntry = isEntry
	if hasCount {
		segment.HasCount = true
		segment.Count = owner.Count
		segment.IsGap = owner.Kind == Gap
	}
}
