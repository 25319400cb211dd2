package cover

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/testkit"
)

// columns is a span on line 1.
func columns(start, end uint32) Span { return Span{Start: At(1, start), End: At(1, end)} }

// describe writes a segment as column:count. An entry has "!", and "-" is no count.
func describe(segments []Segment) string {
	var words []string
	for _, s := range segments {
		word := fmt.Sprintf("%d:-", s.At.Column())
		if s.HasCount {
			word = fmt.Sprintf("%d:%d", s.At.Column(), s.Count)
		}
		if s.IsEntry {
			word += "!"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestEachRuleOfSegments(t *testing.T) {
	region := func(start, end uint32, count uint64, kind Kind) Counted {
		return Counted{Span: columns(start, end), Count: count, Kind: kind}
	}
	outer := region(1, 9, 5, Code)
	for _, c := range []struct {
		rule    string
		regions []Counted
		want    string
	}{
		{"one span adds up in its lowest kind", []Counted{outer, outer, region(1, 9, 7, Expansion)}, "1:10! 9:-"},
		{"the shortest wins a start", []Counted{outer, region(1, 4, 2, Code)}, "1:2! 4:5 9:-"},
		{"the outer region resumes", []Counted{outer, region(3, 6, 0, Code)}, "1:5! 3:0! 6:5 9:-"},
		{"skipped text has no count", []Counted{outer, region(3, 6, 0, Skipped)}, "1:5! 3:-! 6:5 9:-"},
		{"a repeated count is left out", []Counted{outer, region(3, 6, 5, Gap)}, "1:5! 3:5 9:-"},
		{
			"the region that ends next resumes",
			[]Counted{outer, region(2, 12, 7, Code), region(3, 6, 0, Code)},
			"1:5! 2:7! 3:0! 6:5 9:7 12:-",
		},
		{
			"empty regions",
			[]Counted{outer, region(3, 3, 1, Code), region(6, 6, 1, Code)},
			"1:5! 3:5! 6:-! 6:5 9:-",
		},
	} {
		if got := describe(new(Flattener).Flatten(c.regions, profile.Add)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.rule, got, c.want)
		}
	}
}

// innermostOf returns the last of some sorted regions that passes a test, or nil.
func innermostOf(regions []Counted, test func(Counted) bool) (innermost *Counted) {
	for i, r := range regions {
		if test(r) {
			innermost = &regions[i]
		}
	}
	return innermost
}

// segmentsByTheRule applies rules 2, 3 and 5 at each boundary by itself, looking through all regions every time.
// The regions must be sorted, distinct and not empty.
func segmentsByTheRule(regions []Counted) (segments []Segment) {
	var boundaries []Position
	for _, r := range regions {
		boundaries = append(boundaries, r.Start, r.End)
	}
	slices.Sort(boundaries)
	boundaries = slices.Compact(boundaries)
	for i, at := range boundaries {
		owner := innermostOf(regions, func(r Counted) bool { return r.Start == at })
		starts := owner != nil
		if owner == nil && i+1 < len(boundaries) {
			owner = innermostOf(regions, func(r Counted) bool { return r.End == boundaries[i+1] })
		}
		if owner == nil {
			owner = innermostOf(regions, func(r Counted) bool { return r.Start < at && at < r.End })
		}
		segment := Segment{At: at, IsEntry: starts && owner.Kind != Gap}
		if owner != nil && owner.Kind != Skipped {
			segment.Count = owner.Count
			segment.HasCount = true
			segment.IsGap = owner.Kind == Gap
		}
		// Rule 4.
		if owner != nil && !segment.IsEntry && len(segments) > 0 {
			before := segments[len(segments)-1]
			if !before.IsEntry && before.HasCount == segment.HasCount && before.Count == owner.Count {
				continue
			}
		}
		segments = append(segments, segment)
	}
	return segments
}

func TestTheSweepFollowsTheRuleWhereRegionsCross(t *testing.T) {
	var flattener Flattener
	for seed := range 2000 {
		random := testkit.Random(seed)
		regions := make([]Counted, 1+random.IntN(10))
		for i := range regions {
			start := 1 + random.Uint32N(20)
			end := start + 1 + random.Uint32N(10)
			regions[i] = Counted{Span: columns(start, end), Count: random.Uint64N(3), Kind: Kind(random.IntN(4))}
		}
		slices.SortFunc(regions, compareCounted)
		regions = slices.CompactFunc(regions, func(a, b Counted) bool { return a.Span == b.Span })
		want := segmentsByTheRule(regions)

		random.Shuffle(len(regions), func(i, j int) { regions[i], regions[j] = regions[j], regions[i] })
		if diff := cmp.Diff(want, flattener.Flatten(regions, profile.Add)); diff != "" {
			t.Fatalf("seed %d:\n%s", seed, diff)
		}
	}
}
