package pipeline

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/match"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/policy"
	"github.com/profcov/profcov/internal/report"
	"github.com/profcov/profcov/internal/source"
)

// Visit is a profile, and how often it reached a line.
type Visit struct {
	Path  string
	Count uint64
}

// Who lists the profiles that reached a line of the file that a user typed, the highest count first.
func Who(ctx context.Context, options *config.Options, typed string, line uint32) ([]Visit, diag.List) {
	finder := source.NewFinder(&options.Sources)
	m, problems := measureInputs(ctx, options, finder, false)
	if m.coverage == nil {
		return nil, conclude(ctx, m.in, options, problems)
	}
	r, _ := report.New(*m.coverage, nil, finder, new(policy.Rules), options)
	path, err := m.findLine(r, typed, line)
	if err != nil {
		return nil, conclude(ctx, m.in, options, problems.With(err))
	}
	return m.visits(ctx, path, line), conclude(ctx, m.in, options, problems)
}

// findLine returns the path of the file, if each run can be asked about the line.
func (m measurement) findLine(r *report.Report, typed string, line uint32) (string, error) {
	index, err := r.Find(typed)
	if err != nil {
		return "", err
	}
	path := r.Program.Path(index)
	if _, hasCode := new(cover.Viewer).View(r.Program, index).CountOf(line); !hasCode {
		return "", diag.Errorf(diag.NoCode, "line %d has no code", line).In(path).
			WithFix("profcov show says which lines have code")
	}
	if len(m.in.Builds.Saved.Files) > 0 {
		return "", diag.Errorf(diag.Unsupported, "a snapshot has added up all runs").In(m.in.Builds.Saved.Files[0].Path).
			WithFix("give only binaries and raw profiles")
	}
	if len(m.flat[path]) > 0 {
		return "", diag.Errorf(diag.Unsupported, "its counts come from gcov or LCOV, which have added up all runs").In(path).
			WithFix("give only binaries and raw profiles")
	}
	return path, nil
}

// visits applies the plan to each file of counts by itself.
func (m measurement) visits(ctx context.Context, path string, line uint32) []Visit {
	plan := m.plan.AroundLine(path, line)
	viewers := make([]cover.Viewer, par.Workers(ctx))
	var mu sync.Mutex
	var visits []Visit
	m.in.EachAlone(ctx, m.runs, func(worker int, alone []load.Run) {
		runs, _ := match.CoverageRuns(alone)
		// The plan has taken all of these runs together, so only the end of the context can fail it.
		result, err := plan.Apply(ctx, runs)
		if err != nil || result.Program.Len() == 0 {
			return
		}
		if count, _ := viewers[worker].View(result.Program, 0).CountOf(line); count > 0 {
			mu.Lock()
			defer mu.Unlock()
			visits = append(visits, Visit{Path: alone[0].File.Path, Count: count})
		}
	})
	slices.SortFunc(visits, func(a, b Visit) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Path, b.Path))
	})
	return visits
}
