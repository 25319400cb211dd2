package cover

// Metric is a kind of thing that can be covered.
type Metric uint8

// The metrics.
const (
	Lines Metric = iota
	Functions
	Regions
	BranchSides
	MCDC
	// Metrics is how many there are.
	Metrics
)

func (m Metric) String() string {
	return [...]string{"lines", "functions", "regions", "branches", "mcdc"}[m]
}

// Tally counts the things of one metric. With a Total of 0, it was not measured.
type Tally struct{ Covered, Total int }

// Count includes one thing.
func (t *Tally) Count(covered bool) {
	t.Total++
	if covered {
		t.Covered++
	}
}

// Add includes another tally.
func (t *Tally) Add(other Tally) {
	t.Covered += other.Covered
	t.Total += other.Total
}

// Totals has a tally for each metric.
type Totals [Metrics]Tally

// Add includes other totals.
func (t *Totals) Add(other *Totals) {
	for m := range t {
		t[m].Add(other[m])
	}
}

// Totals counts exactly what the file's lists hold, so a summary cannot disagree with the lines shown.
func (f *File) Totals() Totals {
	var t Totals
	for _, line := range f.Lines {
		t[Lines].Count(line.Count > 0)
	}
	for i := range f.Functions {
		t[Functions].Count(f.Functions[i].Count > 0)
	}
	for i := range f.Regions {
		t[Regions].Count(f.Regions[i].Count > 0)
	}
	t[BranchSides] = TallyOf(f.Outcomes)
	for i := range f.Decisions {
		t[MCDC].Add(f.Decisions[i].Tally())
	}
	return t
}
