package pertest

import (
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/render"
)

func sideKey(branch uint32, side cover.Side) uint64 { return uint64(branch)<<32 | uint64(side) }

// functionKey needs a name only for the functions of gcov, of which several may start at one position.
func functionKey(f *cover.Function) uint64 {
	if len(f.Compiled) > 0 || len(f.Instantiations) == 0 {
		return uint64(f.Start)
	}
	return hashtab.Mix(uint64(f.Start), f.Instantiations[0].NameHash)
}

// fill takes what ran from the view of a stretch, whose branches are numbered apart from those of the file.
func (r *result) fill(view *cover.File, firstBranch uint32) {
	add := func(list *[]keyedCount, key, count uint64) {
		if count > 0 {
			*list = append(*list, keyedCount{key: key, count: count})
		}
	}
	for _, line := range view.Lines {
		add(&r.lines, uint64(line.Number), line.Count)
	}
	for _, outcome := range view.Outcomes {
		branch := firstBranch + outcome.Branch - view.Outcomes[0].Branch
		add(&r.sides, sideKey(branch, outcome.Side), outcome.Count)
	}
	for i := range view.Functions {
		add(&r.functions, functionKey(&view.Functions[i]), view.Functions[i].Count)
	}
}

// Shares returns what the tests ran of a file of the suite's program. What has been excluded from the
// view is in no share, nor is what the sum does not cover. Users must not change the lists of tests.
func (x *Index) Shares(file *cover.File) (shares []render.Share) {
	lines, sides, functions := indexByKey{}, indexByKey{}, indexByKey{}
	for i, line := range file.Lines {
		lines.add(uint64(line.Number), i, line.Count)
	}
	for i, outcome := range file.Outcomes {
		sides.add(sideKey(outcome.Branch, outcome.Side), i, outcome.Count)
	}
	for i := range file.Functions {
		functions.add(functionKey(&file.Functions[i]), i, file.Functions[i].Count)
	}
	for _, s := range x.byPath[file.Path] {
		for _, r := range s.results {
			share := render.Share{
				Tests:     r.tests,
				Lines:     lines.hits(r.lines),
				Sides:     sides.hits(r.sides),
				Functions: functions.hits(r.functions),
			}
			if len(share.Lines)+len(share.Sides)+len(share.Functions) > 0 {
				shares = append(shares, share)
			}
		}
	}
	return shares
}

// indexByKey finds the covered items of one of a file's lists.
type indexByKey map[uint64]int

func (x indexByKey) add(key uint64, index int, count uint64) {
	if count > 0 {
		x[key] = index
	}
}

func (x indexByKey) hits(counts []keyedCount) []render.Hit {
	hits := make([]render.Hit, 0, len(counts))
	for _, c := range counts {
		if index, isCovered := x[c.key]; isCovered {
			hits = append(hits, render.Hit{Index: index, Count: c.count})
		}
	}
	return hits
}
