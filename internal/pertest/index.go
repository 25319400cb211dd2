// Package pertest answers questions about the coverage of single tests: who reached
// some code, what only one test covers, and which few tests cover as much as all.
//
// There may be thousands of tests, so none is evaluated as a whole. Files are divided into stretches of about
// one function. A stretch is evaluated only for the tests that ran it, and once for all that have equal counts.
package pertest

import (
	"cmp"
	"context"
	"encoding/binary"
	"hash/maphash"
	"maps"
	"slices"
	"sync"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/format/snapshot"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/match"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/progress"
)

// Suite is tests, with the coverage that they are a part of.
type Suite struct {
	Tests []load.Test
	// Program is the sum of all counts. It was made from Plan and from Flat, which is by reported path.
	Program *cover.Program
	Plan    *match.Plan
	Flat    map[string][]cover.Flat
	// Reported has the reported path of each recorded one.
	Reported map[string]string
}

// Names returns those of the tests.
func (s *Suite) Names() []string {
	names := make([]string, len(s.Tests))
	for i := range s.Tests {
		names[i] = s.Tests[i].Name
	}
	return names
}

// Stretches divides some reported files, or all of them if none is given. One with counts from gcov stays whole.
func (s *Suite) Stretches(paths ...string) []*match.Stretch {
	if len(paths) == 0 {
		for i := range s.Program.Len() {
			paths = append(paths, s.Program.Path(i))
		}
	}
	return s.Plan.Stretches(paths, func(path string) bool { return len(s.Flat[path]) > 0 })
}

// Index has what each test ran of some stretches. Nothing changes it, so any number of goroutines can ask it.
type Index struct {
	byPath map[string][]*stretch
}

// stretch is a match.Stretch with what the tests did there.
type stretch struct {
	*match.Stretch
	// blank has the file's flats without their counts. They give a test's view the layout of the sum.
	blank []cover.Flat
	// firstBranch is the number of its first branch in the view of the whole file.
	firstBranch uint32

	mu sync.Mutex
	// byCounts finds a result by the hash of the counts that it came from.
	byCounts map[uint64]*result
	// results is in the order of first tests.
	results []*result
}

// result is a render.Share whose items are named by keys, which outlast exclusions.
type result struct {
	tests                   []int32
	lines, sides, functions []keyedCount
}

type keyedCount struct{ key, count uint64 }

// Index evaluates some of the suite's Stretches for each test.
func (s *Suite) Index(ctx context.Context, stretches []*match.Stretch) *Index {
	b := indexer{Suite: s, Index: Index{byPath: map[string][]*stretch{}}, seed: maphash.MakeSeed()}
	b.withFlats = map[string]int32{}
	for _, own := range stretches {
		b.addStretch(own)
	}
	workers := make([]scratch, par.Workers(ctx))
	par.Each(ctx, s.Program.Len(), func(worker, file int) { b.findFirstBranches(&workers[worker].viewer, file) })

	meter := progress.Begin(ctx, "reading tests", len(s.Tests))
	alone := par.WithWorkers(ctx, 1)
	par.Each(ctx, len(s.Tests), func(worker, test int) {
		b.addTest(alone, int32(test), &workers[worker])
		meter.Step()
	})
	par.Each(ctx, len(b.stretches), func(_, i int) { b.stretches[i].sortResults() })
	return &b.Index
}

// indexer is the state of Suite.Index.
type indexer struct {
	*Suite
	Index
	seed      maphash.Seed
	stretches []*stretch
	// stretchesOf is indexed by the catalog's functions, up to the last that has any, and indexes stretches.
	stretchesOf [][]int32
	// withFlats indexes those that have flats, by path.
	withFlats map[string]int32
}

// scratch is the storage of one goroutine.
type scratch struct {
	viewer cover.Viewer
	// counts is indexed by stretch, and touched lists those in which the current test has any.
	counts  []counts
	touched []int32
	encoded []byte
}

// counts is what one test has for one stretch.
type counts struct {
	runs  []*snapshot.Run
	flats []cover.Flat
}

func (b *indexer) addStretch(own *match.Stretch) {
	at := int32(len(b.stretches))
	s := &stretch{Stretch: own, byCounts: map[uint64]*result{}}
	for _, flat := range b.Flat[own.Path] {
		s.blank = append(s.blank, flat.WithoutCounts())
	}
	if s.blank != nil {
		b.withFlats[own.Path] = at
	}
	for _, function := range own.Functions() {
		for int(function) >= len(b.stretchesOf) {
			b.stretchesOf = append(b.stretchesOf, nil)
		}
		b.stretchesOf[function] = append(b.stretchesOf[function], at)
	}
	b.stretches = append(b.stretches, s)
	b.byPath[own.Path] = append(b.byPath[own.Path], s)
}

func (b *indexer) findFirstBranches(viewer *cover.Viewer, file int) {
	stretches := b.byPath[b.Program.Path(file)]
	if stretches == nil {
		return
	}
	outcomes := viewer.View(b.Program, file).Outcomes
	for _, s := range stretches {
		for len(outcomes) > 0 && outcomes[0].Start.Line() < s.First {
			outcomes = outcomes[1:]
		}
		if len(outcomes) > 0 {
			s.firstBranch = outcomes[0].Branch
		}
	}
}

func (b *indexer) addTest(ctx context.Context, test int32, w *scratch) {
	b.sortOut(&b.Tests[test], w)
	for _, at := range w.touched {
		s, own := b.stretches[at], &w.counts[at]
		w.encoded = own.appendEncoded(w.encoded[:0])
		if r, isNew := s.join(maphash.Bytes(b.seed, w.encoded), test); isNew {
			program := s.Apply(ctx, own.runs)
			if s.blank != nil {
				program.Names = b.Program.Names
				program.AddFlat(map[string][]cover.Flat{s.Path: slices.Concat(s.blank, own.flats)})
			}
			r.fill(w.viewer.View(program, 0), s.firstBranch)
		}
		clear(own.runs)
		*own = counts{runs: own.runs[:0]}
	}
}

// sortOut gives each stretch the counts that a test has for it.
func (b *indexer) sortOut(test *load.Test, w *scratch) {
	if w.counts == nil {
		w.counts = make([]counts, len(b.stretches))
	}
	w.touched = w.touched[:0]
	touch := func(at int32) *counts {
		own := &w.counts[at]
		if len(own.runs)+len(own.flats) == 0 {
			w.touched = append(w.touched, at)
		}
		return own
	}
	runs := test.Runs(func(function uint32) bool {
		return int(function) < len(b.stretchesOf) && b.stretchesOf[function] != nil
	})
	for i := range runs {
		for _, at := range b.stretchesOf[runs[i].Function] {
			own := touch(at)
			own.runs = append(own.runs, &runs[i])
		}
	}
	if len(b.withFlats) == 0 {
		return
	}
	for recorded, flats := range test.Flats() {
		if at, isWanted := b.withFlats[b.Reported[recorded]]; isWanted && len(flats) > 0 {
			own := touch(at)
			own.flats = append(own.flats, flats...)
		}
	}
}

// appendEncoded writes all that the counts of lines, sides and functions depend on.
func (c *counts) appendEncoded(dst []byte) []byte {
	appendList := func(function uint32, list []uint64) {
		dst = binary.LittleEndian.AppendUint32(dst, function)
		dst = binary.AppendUvarint(dst, uint64(len(list)))
		for _, count := range list {
			dst = binary.AppendUvarint(dst, count)
		}
	}
	for _, run := range c.runs {
		appendList(run.Function, run.Counts)
		for _, damaged := range run.Damaged() {
			appendList(run.Function, damaged)
		}
	}
	if len(c.flats) > 0 {
		dst = append(dst, snapshot.NewTrace(nil, []snapshot.FileFlats{{Flats: c.flats}})...)
	}
	return dst
}

// join adds a test to the result of its counts. The caller must fill a new one.
func (s *stretch) join(hash uint64, test int32) (r *result, isNew bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r, isKnown := s.byCounts[hash]
	if !isKnown {
		r = new(result)
		s.byCounts[hash] = r
	}
	r.tests = append(r.tests, test)
	return r, !isKnown
}

// sortResults undoes the order in which the goroutines came.
func (s *stretch) sortResults() {
	for _, r := range s.byCounts {
		slices.Sort(r.tests)
	}
	byFirstTest := func(a, b *result) int { return cmp.Compare(a.tests[0], b.tests[0]) }
	s.results = slices.SortedFunc(maps.Values(s.byCounts), byFirstTest)
	s.byCounts = nil
}
