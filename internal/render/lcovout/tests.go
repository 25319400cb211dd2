package lcovout

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/format/lcov"
	"github.com/profcov/profcov/internal/render"
)

var notInTestName = regexp.MustCompile(`\W+`)

// TestNames spells names as TN takes them, in letters, digits and underscores. Names that would
// then be equal get a number: "a.b" and "a/b" become a_b and a_b_2. One that needs no change keeps its spelling.
func TestNames(names []string) []string {
	taken := map[string]bool{}
	for origin := range cover.FromElsewhere + 1 {
		taken[lcov.TestName(origin)] = true
	}
	spelled := make([]string, len(names))
	for i, name := range names {
		if !taken[name] && !notInTestName.MatchString(name) {
			spelled[i] = name
			taken[name] = true
		}
	}
	repeats := map[string]int{}
	for i, name := range names {
		if spelled[i] != "" {
			continue
		}
		stem := notInTestName.ReplaceAllString(name, "_")
		for spelled[i] = stem; taken[spelled[i]]; repeats[stem]++ {
			spelled[i] = fmt.Sprintf("%s_%d", stem, repeats[stem]+2)
		}
		taken[spelled[i]] = true
	}
	return spelled
}

// appendByTest renders a record for each test that reached a file. One without a name
// has what is left: the counts of no test, and MC/DC, whose pairs may span tests.
func (r *recordWriter) appendByTest(dst []byte, file *render.File, functionNames []string) []byte {
	sharesOf := map[int32][]*render.Share{}
	for i := range file.Shares {
		for _, test := range file.Shares[i].Tests {
			sharesOf[test] = append(sharesOf[test], &file.Shares[i])
		}
	}
	appendRecord := func(name string, coverage *cover.File) {
		dst = fmt.Appendf(dst, "TN:%s\n", name)
		// The name no longer tells the origin of branches, so their numbers must.
		dst = r.appendRecord(dst, coverage, functionNames, cover.FromElsewhere)
	}

	rest := copyCounts(file.File)
	own := copyCounts(file.File)
	own.Decisions = nil
	for _, test := range slices.Sorted(maps.Keys(sharesOf)) {
		for _, count := range own.all {
			*count = 0
		}
		for _, share := range sharesOf[test] {
			move(share.Lines, rest.lines, own.lines)
			move(share.Sides, rest.sides, own.sides)
			move(share.Functions, rest.functions, own.functions)
		}
		appendRecord(r.Tests[test], &own.File)
	}
	hasCount := func(count *uint64) bool { return *count > 0 }
	if len(sharesOf) == 0 || len(rest.Decisions) > 0 || slices.ContainsFunc(rest.all, hasCount) {
		appendRecord("", &rest.File)
	}
	return dst
}

// recounted is a copy of a file, with pointers to its counts.
type recounted struct {
	cover.File
	lines, sides, functions, all []*uint64
}

func copyCounts(file *cover.File) *recounted {
	c := &recounted{File: *file}
	c.Lines = slices.Clone(file.Lines)
	c.Outcomes = slices.Clone(file.Outcomes)
	c.Functions = slices.Clone(file.Functions)
	c.Regions = nil
	for i := range c.Lines {
		c.lines = append(c.lines, &c.Lines[i].Count)
	}
	for i := range c.Outcomes {
		c.sides = append(c.sides, &c.Outcomes[i].Count)
	}
	for i := range c.Functions {
		c.functions = append(c.functions, &c.Functions[i].Count)
	}
	c.all = slices.Concat(c.lines, c.sides, c.functions)
	return c
}

// move takes a test's counts from the rest. A line has the highest count of its regions,
// so the counts that tests have for it may add up to more than there is.
func move(hits []render.Hit, rest, own []*uint64) {
	for _, hit := range hits {
		if hit.Index == len(own) {
			continue // This is the line that withinSource took away.
		}
		*own[hit.Index] = hit.Count
		*rest[hit.Index] -= min(hit.Count, *rest[hit.Index])
	}
}
