package render

import (
	"fmt"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
)

// MarkersRule names the exclusion by comments such as LCOV_EXCL_LINE. The other rules are named by their flags.
const MarkersRule = "markers"

// Exclusion says how much one rule left out. Its tags are part of the JSON report, so they never change.
type Exclusion struct {
	Rule       string `json:"rule"`
	Lines      int    `json:"lines"`
	Functions  int    `json:"functions"`
	Regions    int    `json:"regions"`
	Branches   int    `json:"branches"`
	Conditions int    `json:"mcdc"`
}

// AddDifference counts what a file had before the rule, and lacks after it.
func (e *Exclusion) AddDifference(before, after cover.Totals) {
	lost := func(metric cover.Metric) int { return before[metric].Total - after[metric].Total }
	e.Add(Exclusion{
		Lines:      lost(cover.Lines),
		Functions:  lost(cover.Functions),
		Regions:    lost(cover.Regions),
		Branches:   lost(cover.BranchSides),
		Conditions: lost(cover.MCDC),
	})
}

// Add includes what the rule left out elsewhere.
func (e *Exclusion) Add(other Exclusion) {
	e.Lines += other.Lines
	e.Functions += other.Functions
	e.Regions += other.Regions
	e.Branches += other.Branches
	e.Conditions += other.Conditions
}

// IsEmpty reports a rule that left out nothing.
func (e Exclusion) IsEmpty() bool { return e == Exclusion{Rule: e.Rule} }

// Sentence describes the exclusion to people. It has the user's pattern, so a format must escape it.
func (e Exclusion) Sentence() string {
	if e.Rule == MarkersRule {
		return fmt.Sprintf("Left out %s and %s by exclusion markers; --no-markers keeps them.",
			diag.Count(e.Lines, "line"), diag.Count(e.Branches, "branch side"))
	}
	var amounts []string
	add := func(n int, noun string) {
		if n > 0 {
			amounts = append(amounts, diag.Count(n, noun))
		}
	}
	add(e.Lines, "line")
	add(e.Functions, "function")
	add(e.Regions, "region")
	add(e.Branches, "branch side")
	add(e.Conditions, "MC/DC condition")
	if len(amounts) == 0 {
		amounts = []string{"nothing"}
	}
	return fmt.Sprintf("Left out %s by %s.", strings.Join(amounts, ", "), diag.Printable(e.Rule))
}

// ExclusionNotes has the sentences for formats that have no place for them but a
// comment. Markers alone need none, since every reader of those formats expects them.
func (u Used) ExclusionNotes() []string {
	if len(u.Exclusions) == 1 && u.Exclusions[0].Rule == MarkersRule {
		return nil
	}
	var notes []string
	for _, exclusion := range u.Exclusions {
		notes = append(notes, exclusion.Sentence())
	}
	return notes
}
