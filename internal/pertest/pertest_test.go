package pertest_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/format/snapshot"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/pertest"
	"github.com/profcov/profcov/internal/pipeline"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/testkit"
)

// builds have macros, templates, lambdas, two variants of one source, and gcov's counts beside a mapping.
var builds = [][]string{
	{"llvm22/mcdc", "llvm22/mcdc.profraw"},
	{"rust/branch", "rust/branch.profraw"},
	{"llvm22/cov", "llvm22/cov.profraw", "llvm14/cov", "llvm14/cov.profraw"},
	{"llvm22/cov", "llvm22/cov.profraw", "gcc12/a.gcno", "gcc12/a.gcda"},
}

// realSuite has a test for each profile of a build.
func realSuite(t testing.TB, build []string) *pertest.Suite {
	options := config.Options{FunctionNames: true, Tests: config.Tests{OfProfiles: true}}
	for _, file := range build {
		options.Inputs.Paths = append(options.Inputs.Paths, testkit.Path("releases/"+file))
	}
	r, problems := pipeline.Report(t.Context(), &options, nil)
	if r == nil {
		t.Fatal(problems)
	}
	return r.Suite
}

func all(uint32) bool { return true }

// randomSuite has tests that each ran some functions and branches of a real suite. A few have failed.
func randomSuite(t testing.TB, real *pertest.Suite, random *rand.Rand) *pertest.Suite {
	suite := *real
	suite.Tests = nil
	for i := range 12 {
		var runs []snapshot.Run
		for _, test := range real.Tests {
			runs = append(runs, slices.DeleteFunc(test.Runs(all), func(snapshot.Run) bool { return random.IntN(3) > 0 })...)
		}
		for _, run := range runs {
			for counter := 1; counter < len(run.Counts); counter++ {
				run.Counts[counter] *= random.Uint64N(2)
			}
		}
		flats := map[string][]cover.Flat{}
		for _, recorded := range slices.Sorted(maps.Keys(real.Reported)) {
			for _, flat := range real.Flat[real.Reported[recorded]] {
				flats[recorded] = append(flats[recorded], cover.Flat{
					Lines:     someOf(flat.Lines, random),
					Functions: someOf(flat.Functions, random),
					Branches:  someOf(flat.Branches, random),
				})
			}
		}
		info := snapshot.TestInfo{Name: fmt.Sprint(i), Result: snapshot.Passed}
		if random.IntN(4) == 0 {
			info.Result = snapshot.Failed
		}
		suite.Tests = append(suite.Tests, load.NewTest(info, runs, flats))
	}
	// A test with the counts of another shares its results.
	suite.Tests = append(suite.Tests, suite.Tests[0])
	suite.Program = evaluate(t, &suite, suite.Tests...)
	return &suite
}

func someOf[T any](items []T, random *rand.Rand) []T {
	return slices.DeleteFunc(slices.Clone(items), func(T) bool { return random.IntN(3) > 0 })
}

// evaluate goes the slow way: it applies the whole plan to some tests.
func evaluate(t testing.TB, suite *pertest.Suite, tests ...load.Test) *cover.Program {
	flats := map[string][]cover.Flat{}
	for path, own := range suite.Flat {
		for _, flat := range own {
			flats[path] = append(flats[path], flat.WithoutCounts())
		}
	}
	var runs []snapshot.Run
	for _, test := range tests {
		runs = append(runs, test.Runs(all)...)
		for recorded, own := range test.Flats() {
			flats[suite.Reported[recorded]] = append(flats[suite.Reported[recorded]], own...)
		}
	}
	result, err := suite.Plan.Apply(t.Context(), nil, runs...)
	if err != nil {
		t.Fatal(err)
	}
	result.Program.Names = suite.Program.Names
	result.Program.AddFlat(flats)
	return result.Program
}

// item is a line, a side or a function, by its index in a file.
type item struct {
	Path, Kind string
	Index      int
}

func filesOf(program *cover.Program) (files []*render.File) {
	for index := range program.Len() {
		files = append(files, &render.File{File: new(cover.Viewer).View(program, index)})
	}
	return files
}

// countsOf returns those above zero.
func countsOf(program *cover.Program) map[item]uint64 {
	counts := map[item]uint64{}
	for _, file := range filesOf(program) {
		for i, line := range file.Lines {
			counts[item{file.Path, "line", i}] = line.Count
		}
		for i, outcome := range file.Outcomes {
			counts[item{file.Path, "side", i}] = outcome.Count
		}
		for i, function := range file.Functions {
			counts[item{file.Path, "function", i}] = function.Count
		}
	}
	maps.DeleteFunc(counts, func(_ item, count uint64) bool { return count == 0 })
	return counts
}

// eachRandomSuite gives a check the counts of each test, as the slow way finds them, where the sum has any.
func eachRandomSuite(t *testing.T, check func(suite *pertest.Suite, counts []map[item]uint64)) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, build := range builds {
		real := realSuite(t, build)
		for range 5 {
			suite := randomSuite(t, real, random)
			sum := countsOf(suite.Program)
			var counts []map[item]uint64
			for _, test := range suite.Tests {
				own := countsOf(evaluate(t, suite, test))
				maps.DeleteFunc(own, func(i item, _ uint64) bool { return sum[i] == 0 })
				counts = append(counts, own)
			}
			check(suite, counts)
		}
	}
}

func TestSharesAreWhatEachTestGivesByItself(t *testing.T) {
	eachRandomSuite(t, func(suite *pertest.Suite, want []map[item]uint64) {
		var got []map[item]uint64
		for range suite.Tests {
			got = append(got, map[item]uint64{})
		}
		index := suite.Index(t.Context(), suite.Stretches())
		for _, file := range filesOf(suite.Program) {
			for _, share := range index.Shares(file.File) {
				byKind := map[string][]render.Hit{"line": share.Lines, "side": share.Sides, "function": share.Functions}
				for kind, hits := range byKind {
					for _, hit := range hits {
						for _, test := range share.Tests {
							got[test][item{file.Path, kind, hit.Index}] += hit.Count
						}
					}
				}
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatal(diff)
		}
	})
}

func matrixOf(t testing.TB, suite *pertest.Suite) *pertest.Matrix {
	return suite.Matrix(suite.Index(t.Context(), suite.Stretches()), slices.Values(filesOf(suite.Program)))
}

// amountOf counts the lines and sides that any of some tests covers.
func amountOf(counts []map[item]uint64, isTaken func(test int) bool) pertest.Amount {
	covered := map[item]uint64{}
	for test, own := range counts {
		if isTaken(test) {
			maps.Copy(covered, own)
		}
	}
	ofKind := map[string]int{}
	for i := range covered {
		ofKind[i.Kind]++
	}
	return pertest.Amount{Lines: ofKind["line"], Sides: ofKind["side"]}
}

func TestRowsSayWhatGoesWithATest(t *testing.T) {
	eachRandomSuite(t, func(suite *pertest.Suite, counts []map[item]uint64) {
		whole := amountOf(counts, func(int) bool { return true })
		for test, row := range matrixOf(t, suite).Rows() {
			covers := amountOf(counts, func(other int) bool { return other == test })
			rest := amountOf(counts, func(other int) bool { return other != test })
			alone := pertest.Amount{Lines: whole.Lines - rest.Lines, Sides: whole.Sides - rest.Sides}
			if row.Covers != covers || row.Alone != alone {
				t.Fatalf("got %+v, want %v and %v", row, covers, alone)
			}
		}
	})
}

func TestMinimalSetKeepsAllAndNeedsEachOfItsTests(t *testing.T) {
	eachRandomSuite(t, func(suite *pertest.Suite, counts []map[item]uint64) {
		chosen := matrixOf(t, suite).Minimal()
		isSound := func(test int) bool { return !suite.Tests[test].Result.IsFailure() }
		isAny := func(int) bool { return true }
		for _, among := range []func(int) bool{isSound, isAny} {
			kept := amountOf(counts, func(test int) bool { return among(test) && slices.Contains(chosen, test) })
			if want := amountOf(counts, among); kept != want {
				t.Fatalf("%v keep %v of %v", chosen, kept, want)
			}
		}
		for _, left := range chosen {
			isPeer := func(test int) bool { return isSound(test) || !isSound(left) }
			stays := func(test int) bool { return test != left && isPeer(test) && slices.Contains(chosen, test) }
			if amountOf(counts, stays) == amountOf(counts, isPeer) {
				t.Fatalf("%v need not have %d", chosen, left)
			}
		}
	})
}

func TestVisitsTellOfCountsThatAreNoTests(t *testing.T) {
	for _, build := range [][]string{builds[0], builds[3]} {
		suite := realSuite(t, build)
		files := filesOf(suite.Program)
		at := slices.IndexFunc(files, func(f *render.File) bool { return strings.HasSuffix(f.Path, "/a.cpp") })
		target, err := pertest.Lines(files[at].File, render.LineRange{First: 1, Last: 20})
		if err != nil {
			t.Fatal(err)
		}
		visits, hasOthers := suite.Visits(t.Context(), target)
		if hasGcov := len(suite.Flat) > 0; len(visits) != 1 || hasOthers != hasGcov {
			t.Errorf("%v gives %v, and others: %v", build, visits, hasOthers)
		}
	}
}

// BenchmarkMinimal has 10,000 tests, each with the counts of one of a dozen.
func BenchmarkMinimal(b *testing.B) {
	suite := randomSuite(b, realSuite(b, builds[0]), rand.New(rand.NewPCG(1, 2)))
	suite.Tests = slices.Repeat(suite.Tests, 1000)[:10_000]
	for b.Loop() {
		matrixOf(b, suite).Minimal()
	}
}
