package cover

import (
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/bulk"
)

// Counted is a region with its count.
type Counted struct {
	Span
	Count uint64
	Kind  Kind
}

// Segment is a point from which the text has a new count.
type Segment struct {
	At    Position
	Count uint64
	// HasCount is false outside functions and in skipped text.
	HasCount bool
	// IsEntry is set where a region starts, not where an outer one resumes.
	IsEntry, IsGap bool
}

// Flattener turns nested regions into segments. Line counts follow from segments, so every
// case here, odd ones too, gives what LLVM gives. The zero value is ready, and reuses its storage.
type Flattener struct {
	segments []Segment
	open     []openRegion
	closing  []*Counted
	sorter   bulk.Sorter[Counted]
}

type openRegion struct {
	*Counted
	// firstEnd is the earliest end among this region and those opened before it.
	firstEnd Position
}

// Flatten reorders regions. Those with one span are summed by add. The result lasts until the next call.
func (f *Flattener) Flatten(regions []Counted, add func(a, b uint64) uint64) []Segment {
	f.segments, f.open = f.segments[:0], f.open[:0]
	regions = f.sumEqualSpans(regions, add)
	f.segments = bulk.Grow(f.segments, 2*len(regions))
	for i := range regions {
		r, isLast := &regions[i], i == len(regions)-1
		f.closeUpTo(r.Start)
		if r.Start == r.End {
			f.markEmpty(r, isLast || r.Kind == Skipped)
			continue
		}
		if isLast || regions[i+1].Start != r.Start {
			f.start(r, r.Start, r.Kind != Gap)
		}
		f.push(r)
	}
	f.closeUpTo(endOfFile)
	return f.segments
}

const endOfFile = ^Position(0)

// sumEqualSpans keeps only the lowest kind for a span, since a macro that is
// all one region would otherwise count as code and again as an expansion.
func (f *Flattener) sumEqualSpans(regions []Counted, add func(a, b uint64) uint64) []Counted {
	f.sorter.Sort(regions, func(r *Counted) uint32 { return r.Start.Line() }, func(a, b Counted) int {
		if a.Span != b.Span {
			return a.Span.Compare(b.Span)
		}
		return int(a.Kind) - int(b.Kind)
	})
	distinct := regions[:0]
	for _, r := range regions {
		if last := len(distinct) - 1; last < 0 || distinct[last].Span != r.Span {
			distinct = append(distinct, r)
		} else if distinct[last].Kind == r.Kind {
			distinct[last].Count = add(distinct[last].Count, r.Count)
		}
	}
	return distinct
}

func (f *Flattener) push(r *Counted) {
	firstEnd := r.End
	if len(f.open) > 0 {
		firstEnd = min(firstEnd, f.open[len(f.open)-1].firstEnd)
	}
	f.open = append(f.open, openRegion{r, firstEnd})
}

// innermost returns the region opened last, or nil.
func (f *Flattener) innermost() *Counted {
	if len(f.open) == 0 {
		return nil
	}
	return f.open[len(f.open)-1].Counted
}

// markEmpty gives a region without text an entry that leaves the surrounding count in force.
func (f *Flattener) markEmpty(r *Counted, uncounted bool) {
	outer := f.innermost()
	if !uncounted {
		f.start(cmp.Or(outer, r), r.Start, r.Kind != Gap)
		return
	}
	f.segments = append(f.segments, Segment{At: r.Start, IsEntry: r.Kind != Gap})
	if outer != nil {
		f.start(outer, r.Start, false)
	}
}

// closeUpTo ends the regions that do not reach past a position, letting outer ones resume.
func (f *Flattener) closeUpTo(limit Position) {
	untouched := len(f.open)
	for untouched > 0 && f.open[untouched-1].firstEnd <= limit {
		untouched--
	}
	if untouched == len(f.open) {
		return
	}
	affected := f.open[untouched:]
	f.open, f.closing = f.open[:untouched], f.closing[:0]
	for _, r := range affected {
		if r.End <= limit {
			f.closing = append(f.closing, r.Counted)
		} else {
			f.push(r.Counted)
		}
	}
	slices.SortStableFunc(f.closing, func(a, b *Counted) int { return cmp.Compare(a.End, b.End) })
	// The text between two ends belongs to the innermost of the regions that end at the second.
	from := f.closing[0].End
	for i, r := range f.closing {
		if r.End != from && (i+1 == len(f.closing) || f.closing[i+1].End != r.End) {
			f.start(r, from, false)
			from = r.End
		}
	}
	switch outer := f.innermost(); {
	case from == limit:
	case outer != nil:
		f.start(outer, from, false)
	default:
		f.segments = append(f.segments, Segment{At: from})
	}
}

func (f *Flattener) start(r *Counted, at Position, isEntry bool) {
	s := Segment{At: at, IsEntry: isEntry, HasCount: r.Kind != Skipped}
	if n := len(f.segments); n > 0 && !isEntry {
		if last := &f.segments[n-1]; !last.IsEntry && last.HasCount == s.HasCount && last.Count == r.Count {
			return
		}
	}
	if s.HasCount {
		s.Count, s.IsGap = r.Count, r.Kind == Gap
	}
	f.segments = append(f.segments, s)
}
