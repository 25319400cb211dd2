package render

import (
	"fmt"
	"math/big"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
)

// Baseline is the earlier coverage that a report is compared with, after the same exclusions.
type Baseline struct {
	// Path is as the user gave it. Commit is where it was saved, or "" if that is not known.
	Path, Commit string
	// Totals are those of the baseline, deleted files included.
	Totals cover.Totals
	// Compared has the metrics that both sides measure in the same way. No change is shown for the others.
	Compared [cover.Metrics]bool
	// Lines is the sum over the files, deleted ones included.
	Lines LineChanges
	// Deleted has the baseline's files that the report lacks, in the order of their paths.
	Deleted []DeletedFile
	// Limits are those of --max-drop and --max-lost. They are not among Summary.Checks.
	Limits []Limit
}

// LineChanges counts the lines of each kind of change.
type LineChanges struct {
	Lost         int `json:"lost"`
	Gained       int `json:"gained"`
	UncoveredNew int `json:"uncoveredNew"`
	Deleted      int `json:"deletedCovered"`
}

// Lines is some lines with code. Count is less than the ranges span if those have blank lines or comments in them.
type Lines struct {
	Count  int
	Ranges []LineRange
}

// FileChange says how a file differs from the baseline.
type FileChange struct {
	// Before is zero for a file that IsNew.
	Before cover.Totals
	IsNew  bool
	// RenamedFrom is the file's relative path in the baseline, if that was another.
	RenamedFrom string
	// Lost lines ran in the baseline and do not now, and Gained ones the reverse. They may have moved, even from
	// another file. UncoveredNew lines were added or edited, or had no code, and do not run. All are numbered as today.
	Lost, Gained, UncoveredNew Lines
	// Deleted lines ran in the baseline and are gone, or were edited. They are numbered as in the baseline.
	Deleted Lines
	// Unmatched is set if the file's lines could not be paired with the baseline's. All four lists are then empty.
	Unmatched bool
}

// DeletedFile is a file that only the baseline has.
type DeletedFile struct {
	Relative string
	Before   cover.Totals
	// Deleted has its covered lines, but for those that moved to another file.
	Deleted Lines
	// Lost has them instead if the file is still there, and no input has it. They are numbered as today.
	Lost Lines
}

// LostLines is the Metric of the limit that --max-lost sets.
const LostLines = "lost"

// Limit is a bound on how much worse than the baseline a report may be, with its result.
type Limit struct {
	// Metric is the name of one, or LostLines. Most is in decimal: percentage points, or lines.
	Metric, Most string
	// Found is what Most bounds, in words: "-12.50 points" or "4 lines". It is "" if nothing could be compared.
	Found  string
	Passed bool
	// Unmeasured is set if it did not pass because some or all of its code could not be compared.
	Unmeasured bool
}

// Subject says what a limit is about, such as "drop in lines".
func (l *Limit) Subject() string {
	if l.Metric == LostLines {
		return "lost lines"
	}
	return "drop in " + l.Metric
}

// Bound says what a limit allows, such as "at most 0.5 points".
func (l *Limit) Bound() string {
	switch {
	case l.Metric == LostLines:
		return "at most " + l.Most
	case l.Most == "1":
		return "at most 1 point"
	}
	return "at most " + l.Most + " points"
}

// Add includes the lines of a file.
func (c *LineChanges) Add(file *FileChange) {
	c.Lost += file.Lost.Count
	c.Gained += file.Gained.Count
	c.UncoveredNew += file.UncoveredNew.Count
	c.Deleted += file.Deleted.Count
}

// Sentence describes the changes to people.
func (c LineChanges) Sentence() string {
	if c == (LineChanges{}) {
		return "No line lost or gained coverage."
	}
	return fmt.Sprintf("%s lost coverage, %d gained it; %s not covered; %s deleted or edited.",
		diag.Count(c.Lost, "line"), c.Gained, diag.Count(c.UncoveredNew, "new line"),
		diag.Count(c.Deleted, "covered line"))
}

// Points is the exact change from one tally to another in percentage points, or nil if either is empty.
func Points(before, after cover.Tally) *big.Rat {
	if before.Total == 0 || after.Total == 0 {
		return nil
	}
	percent := func(t cover.Tally) *big.Rat { return big.NewRat(100*int64(t.Covered), int64(t.Total)) }
	return new(big.Rat).Sub(percent(after), percent(before))
}

// Change writes Points as "+1.25" or "-0.01". It is "0" only if the shares are equal, and "" if either is empty.
func Change(before, after cover.Tally) string {
	points := Points(before, after)
	if points == nil {
		return ""
	}
	size := new(big.Rat).Abs(points).FloatString(2)
	if size == "0.00" {
		size = "0.01"
	}
	return [...]string{"-" + size, "0", "+" + size}[points.Sign()+1]
}
