package pipeline

import (
	"context"
	"path/filepath"
	"slices"
	"sync"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/format/snapshot"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/match"
	"github.com/profcov/profcov/internal/par"
)

// withTests returns m with its tests: those of the snapshots and, if each profile is a test, those of the profiles.
func (m measurement) withTests(ctx context.Context, eachProfileIsATest bool) measurement {
	m.tests = m.in.Builds.Saved.Tests
	if eachProfileIsATest {
		m.tests = load.JoinTests(slices.Concat(m.tests, m.testsOfProfiles(ctx)))
	}
	return m
}

// testsOfProfiles applies the plan to each file of counts by itself.
func (m measurement) testsOfProfiles(ctx context.Context) (tests []load.Test) {
	var mu sync.Mutex
	m.in.EachAlone(ctx, m.runs, func(_ int, alone []load.Run) {
		runs, _ := match.CoverageRuns(alone)
		test := load.NewTest(snapshot.TestInfo{Name: testNameOf(alone[0].File)}, m.plan.Attribute(runs), nil)
		mu.Lock()
		defer mu.Unlock()
		tests = append(tests, test)
	})
	return tests
}

func testNameOf(file *input.File) string { return filepath.Base(file.Stem()) }

// savedTests returns the tests as a snapshot has them, given the catalog's index of each of its functions.
func (s *saver) savedTests(ctx context.Context, variants []uint32) []snapshot.Test {
	if len(s.tests) == 0 {
		return nil
	}
	// savedAs has an index plus one, or 0 for a function that is not saved.
	savedAs := make([]uint32, len(s.in.Builds.Catalog.Functions))
	for i, variant := range variants {
		savedAs[variant] = uint32(i) + 1
	}
	spelled := map[string]string{}
	for recorded := range s.lines.BySource {
		spelled[recorded] = s.spellRecorded(recorded)
	}
	tests := make([]snapshot.Test, len(s.tests))
	par.Each(ctx, len(tests), func(_, i int) {
		test := &s.tests[i]
		runs := test.Runs(func(function uint32) bool { return savedAs[function] != 0 })
		for i := range runs {
			runs[i].Function = savedAs[runs[i].Function] - 1
		}
		flats := map[string][]cover.Flat{}
		for recorded, own := range test.Flats() {
			flats[spelled[recorded]] = append(flats[spelled[recorded]], own...)
		}
		tests[i] = snapshot.Test{TestInfo: test.TestInfo, Trace: load.EncodeTrace(runs, flats)}
	})
	return tests
}
