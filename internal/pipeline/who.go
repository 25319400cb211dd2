package pipeline

import (
	"context"
	"slices"
	"sync"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/snapshot"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/match"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/pertest"
	"github.com/profcov/profcov/internal/policy"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/report"
	"github.com/profcov/profcov/internal/source"
)

// Question is the code that Who is asked about: a function if one is named, and otherwise lines of a source.
type Question struct {
	Function string
	// Source is as a user typed it.
	Source string
	Lines  render.LineRange
}

// Answer is what Who found.
type Answer struct {
	// Visits has the highest count first. A test of a snapshot has its name, and a profile its path.
	Visits []pertest.Visit
	// HasTests is set if there are tests of snapshots, and not only profiles.
	HasTests bool
}

// Who lists the tests and profiles that reached some code.
func Who(ctx context.Context, options *config.Options, question Question) (*Answer, diag.List) {
	withTests := *options
	withTests.Tests = config.Tests{Wanted: true}
	finder := source.NewFinder(&options.Sources)
	m, problems := measureInputs(ctx, &withTests, finder, question.Function != "")
	if m.coverage == nil {
		return nil, conclude(ctx, m.in, options, problems)
	}
	problems = append(problems, spellNames(ctx, m.in.Names, options)...)
	r, _ := report.New(*m.coverage, nil, finder, new(policy.Rules), options)
	target, err := findTarget(ctx, r, question)
	if err == nil {
		err = m.checkRunsAreApart(target.File.Path)
	}
	if err != nil {
		return nil, conclude(ctx, m.in, options, problems.With(err))
	}

	suite := m.suite()
	suite.Tests = slices.Concat(m.tests, m.profilesAsTests(ctx, suite.StretchesOf(target)))
	visits, hasOthers := suite.Visits(ctx, target)
	answer := &Answer{Visits: visits, HasTests: len(m.tests) > 0}
	problems = append(problems, suite.ExplainIncomplete()...)
	if hasOthers && answer.HasTests {
		problems = append(problems, explainNoTest("some counts of this code belong to no test"))
	}
	return unlessFailed(answer, conclude(ctx, m.in, options, problems))
}

// suite returns the tests with the coverage that they are a part of.
func (m measurement) suite() *pertest.Suite {
	return &pertest.Suite{Tests: m.tests, Program: m.coverage.Program, Plan: m.plan, Flat: m.flat, Reported: m.reported}
}

func findTarget(ctx context.Context, r *report.Report, question Question) (*pertest.Target, error) {
	if question.Function != "" {
		return pertest.Function(ctx, r.Program, question.Function)
	}
	index, err := r.Find(question.Source)
	if err != nil {
		return nil, err
	}
	return pertest.Lines(new(cover.Viewer).View(r.Program, index), question.Lines)
}

const howToRecord = "record the tests with profcov run --per-test --save FILE -- COMMAND, and give that file"

func explainNoTest(message string) *diag.Diagnostic {
	return diag.New(diag.Note, diag.TestsPartial, "%s", message).
		WithNote("they come from inputs that were not recorded test by test, or from code that ran outside the tests")
}

// checkRunsAreApart fails if there is no test, and the counts of a file have been added up.
func (m measurement) checkRunsAreApart(path string) error {
	switch snapshots := m.in.Builds.Saved.Files; {
	case len(m.tests) > 0:
	case len(snapshots) > 0:
		return diag.Errorf(diag.Unsupported, "the snapshot has added up all runs, and has no tests").
			In(snapshots[0].Path).WithFix(howToRecord)
	case len(m.flat[path]) > 0:
		return diag.Errorf(diag.Unsupported, "its counts come from gcov or LCOV, which have added up all runs").
			In(path).WithFix(howToRecord)
	}
	return nil
}

// profilesAsTests makes a test of each file of counts, with only what it has for some stretches.
func (m measurement) profilesAsTests(ctx context.Context, stretches []*match.Stretch) (tests []load.Test) {
	var functions []uint32
	for _, stretch := range stretches {
		functions = append(functions, stretch.Functions()...)
	}
	attributors := make([]*match.Attributor, par.Workers(ctx))
	var mu sync.Mutex
	m.in.EachAlone(ctx, m.runs, func(worker int, alone []load.Run) {
		if attributors[worker] == nil {
			attributors[worker] = m.plan.NewAttributorOf(functions)
		}
		runs, _ := match.CoverageRuns(alone)
		attributed := attributors[worker].Attribute(runs)
		if len(attributed) == 0 {
			return
		}
		test := load.NewTest(snapshot.TestInfo{Name: alone[0].File.Path}, attributed, nil)
		mu.Lock()
		defer mu.Unlock()
		tests = append(tests, test)
	})
	return tests
}
