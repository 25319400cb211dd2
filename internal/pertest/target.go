package pertest

import (
	"cmp"
	"context"
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/match"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/render"
)

// Target is code to ask about: some lines of a file, or one of its functions.
type Target struct {
	File  *cover.File
	lines render.LineRange
	// function indexes the file's Functions, or is cover.None.
	function int
}

// Lines returns the target for some lines of a file. It fails if none of them has code.
func Lines(file *cover.File, lines render.LineRange) (*Target, error) {
	t := &Target{File: file, lines: lines, function: cover.None}
	if slices.ContainsFunc(file.Lines, t.has) {
		return t, nil
	}
	problem := diag.Errorf(diag.NoCode, "lines %d to %d have no code", lines.First, lines.Last)
	if lines.First == lines.Last {
		problem = diag.Errorf(diag.NoCode, "line %d has no code", lines.First)
	}
	return nil, problem.In(file.Path).WithFix("profcov show says which lines have code")
}

func (t *Target) has(line cover.Line) bool {
	return t.lines.First <= line.Number && line.Number <= t.lines.Last
}

// StretchesOf returns those that touch a target.
func (s *Suite) StretchesOf(t *Target) []*match.Stretch {
	return slices.DeleteFunc(s.Stretches(t.File.Path), func(s *match.Stretch) bool {
		return s.Last < t.lines.First || s.First > t.lines.Last
	})
}

// Visit is a test, and how often it reached a target: the calls of a function, or the highest count among lines.
type Visit struct {
	Name  string
	Count uint64
}

// Visits lists the tests that reached a target, the highest count first.
// It also reports whether the sum has counts there that are no test's.
func (s *Suite) Visits(ctx context.Context, t *Target) (visits []Visit, hasOthers bool) {
	highest := make([]uint64, len(s.Tests))
	totals := t.totals()
	ofTests := map[int]uint64{}
	for _, share := range s.Index(ctx, s.StretchesOf(t)).Shares(t.File) {
		hits := share.Lines
		if t.function != cover.None {
			hits = share.Functions
		}
		for _, hit := range hits {
			if _, isAsked := totals[hit.Index]; !isAsked {
				continue
			}
			sum := ofTests[hit.Index]
			for _, test := range share.Tests {
				highest[test] = max(highest[test], hit.Count)
				sum = profile.Add(sum, hit.Count)
			}
			ofTests[hit.Index] = sum
		}
	}
	for index, total := range totals {
		hasOthers = hasOthers || ofTests[index] < total
	}
	for test, count := range highest {
		if count > 0 {
			visits = append(visits, Visit{Name: s.Tests[test].Name, Count: count})
		}
	}
	slices.SortFunc(visits, func(a, b Visit) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Name, b.Name))
	})
	return visits, hasOthers
}

// totals returns the counts of the target's lines or function, by their indexes in the file.
func (t *Target) totals() map[int]uint64 {
	if t.function != cover.None {
		return map[int]uint64{t.function: t.File.Functions[t.function].Count}
	}
	totals := map[int]uint64{}
	for i, line := range t.File.Lines {
		if t.has(line) {
			totals[i] = line.Count
		}
	}
	return totals
}

// ExplainIncomplete names the tests that may have run more than is known.
func (s *Suite) ExplainIncomplete() diag.List {
	var names []string
	for i := range s.Tests {
		if test := &s.Tests[i]; test.Incomplete {
			names = append(names, test.Name+" ("+test.Result.String()+")")
		}
	}
	return diag.New(diag.Note, diag.TestsPartial, "some tests lost counts, and may have run more than is known").
		WithItems(names).IfAny()
}
