package pipeline

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/snapshot"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/match"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/recording"
	"github.com/profcov/profcov/internal/source"
)

// withTests returns m with its tests: those of the snapshots, and those of a recording or of the files of counts.
// The problems are those of reading the inputs.
func (m measurement) withTests(
	ctx context.Context, finder *source.Finder, eachProfileIsATest bool, problems diag.List,
) measurement {
	m.tests = m.in.Builds.Saved.Tests
	var own []load.Test
	switch {
	case m.in.Recording != nil:
		own = m.recordedTests(ctx, m.lines.GcovShares(ctx, m.in, finder.Resolve))
	case eachProfileIsATest:
		gcov := m.lines.GcovShares(ctx, m.in, finder.Resolve)
		own = slices.Concat(m.testsOfProfiles(ctx), m.testsOfDamagedProfiles(problems), testsOfGcovFolders(gcov))
		shortenNames(own)
	default:
		return m
	}
	m.tests = load.JoinTests(slices.Concat(m.tests, own))
	return m
}

// recordedTests applies the plan to each test of the recording by itself.
func (m measurement) recordedTests(ctx context.Context, gcov []load.GcovShare) []load.Test {
	shareOf := map[*recording.GcovData]load.GcovShare{}
	for _, share := range gcov {
		shareOf[share.Recorded] = share
	}
	usedSums := map[*profile.Profile]*input.File{}
	for _, run := range m.runs {
		usedSums[run.Profile] = run.File
	}
	recorded := m.in.Recording.Tests
	tests := make([]load.Test, len(recorded))
	attribute := m.attributeByWorker(ctx)
	par.Each(ctx, len(recorded), func(worker, i int) {
		info := recorded[i].TestInfo
		var runs []load.Run
		for _, share := range recorded[i].Shares {
			if file := usedSums[share.Sum()]; file != nil {
				runs = append(runs, load.Run{Profile: share.Profile(), File: file})
			}
		}
		flats := map[string][]cover.Flat{}
		for _, data := range recorded[i].Gcov {
			share, isPaired := shareOf[data]
			info.Incomplete = info.Incomplete || share.Lost || !isPaired
			for path, own := range share.Flats {
				flats[path] = append(flats[path], own...)
			}
		}
		tests[i] = load.NewTest(info, attribute(worker, runs), flats)
	})
	return slices.DeleteFunc(tests, func(test load.Test) bool { return test.Name == "" })
}

// attributeByWorker returns a match.Attributor's Attribute that the workers of a parallel loop can share.
func (m measurement) attributeByWorker(ctx context.Context) func(worker int, runs []load.Run) []snapshot.Run {
	attributors := make([]*match.Attributor, par.Workers(ctx))
	return func(worker int, runs []load.Run) []snapshot.Run {
		if attributors[worker] == nil {
			attributors[worker] = m.plan.NewAttributor()
		}
		return attributors[worker].Attribute(runs)
	}
}

// testsOfProfiles applies the plan to each file of counts by itself. The tests have whole paths for names.
func (m measurement) testsOfProfiles(ctx context.Context) (tests []load.Test) {
	var mu sync.Mutex
	attribute := m.attributeByWorker(ctx)
	m.in.EachAlone(ctx, m.runs, func(worker int, alone []load.Run) {
		runs, _ := match.CoverageRuns(alone)
		test := load.NewTest(snapshot.TestInfo{Name: alone[0].File.Stem()}, attribute(worker, runs), nil)
		mu.Lock()
		defer mu.Unlock()
		tests = append(tests, test)
	})
	return tests
}

// testsOfDamagedProfiles has an incomplete test for each profile that lost counts.
// Joining it to the test of the same name, if anything of the profile was left, marks that one.
func (m measurement) testsOfDamagedProfiles(problems diag.List) (tests []load.Test) {
	isProfile := map[string]bool{}
	for _, file := range m.in.Set.OfKind(input.Profiles | input.Memory) {
		isProfile[file.Path] = true
	}
	for _, problem := range problems {
		// The set lacks a file that is empty or has no header, so there only the name tells.
		isUnread := !isProfile[problem.File] && filepath.Ext(problem.File) == ".profraw" && problem.Severity != diag.Note
		if isUnread || isProfile[problem.File] && problem.Lossy {
			file := input.File{Path: problem.File}
			tests = append(tests, load.NewTest(snapshot.TestInfo{Name: file.Stem(), Incomplete: true}, nil, nil))
		}
	}
	return tests
}

// testsOfGcovFolders has a test for each .gcda file that GCOV_PREFIX moved, with the path of that folder for a name.
func testsOfGcovFolders(gcov []load.GcovShare) (tests []load.Test) {
	for _, share := range gcov {
		if share.Prefix != "" {
			info := snapshot.TestInfo{Name: share.Prefix, Incomplete: share.Lost}
			tests = append(tests, load.NewTest(info, nil, share.Flats))
		}
	}
	return tests
}

// shortenNames cuts each name, which is a path, down to the shortest ending that no other path has.
func shortenNames(tests []load.Test) {
	endingsOf := map[string][]string{}
	uses := map[string]int{}
	for _, test := range tests {
		if endingsOf[test.Name] != nil {
			continue
		}
		parts := strings.Split(filepath.ToSlash(filepath.Clean(test.Name)), "/")
		for start := range slices.Backward(parts) {
			ending := strings.Join(parts[start:], "/")
			endingsOf[test.Name] = append(endingsOf[test.Name], ending)
			uses[ending]++
		}
	}
	for i := range tests {
		endings := endingsOf[tests[i].Name]
		if at := slices.IndexFunc(endings, func(ending string) bool { return uses[ending] == 1 }); at >= 0 {
			tests[i].Name = endings[at]
		}
	}
}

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
