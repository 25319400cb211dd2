package render

import "github.com/profcov/profcov/internal/cover"

// Group is the sum of some files, such as a component.
type Group struct {
	Name  string
	Files int
	// Changed counts what touches the lines that a diff adds.
	Sums, Changed cover.Totals
	// Before sums the baseline's files that belong to the group, deleted ones included.
	Before cover.Totals
}

// Add includes a file.
func (g *Group) Add(file *FileTotals) {
	g.Files++
	g.Sums.Add(&file.Sums)
	g.Changed.Add(&file.ChangedSums)
}

// Subject says what a threshold is about, such as "lines of Core".
func (c *Check) Subject() string {
	switch {
	case c.EachFile:
		return c.Metric + " of each file"
	case c.Component != "":
		return c.Metric + " of " + c.Component
	}
	return c.Metric
}
