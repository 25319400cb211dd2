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

// tally takes the things whose count is above zero for covered.
func tally[T any](things []T, countOf func(*T) uint64) Tally {
	covered := 0
	for i := range things {
		covered += int(min(countOf(&things[i]), 1))
	}
	return Tally{Covered: covered, Total: len(things)}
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
	t[Lines] = tally(f.Lines, func(l *Line) uint64 { return l.Count })
	t[Functions] = tally(f.Functions, func(f *Function) uint64 { return f.Count })
	t[Regions] = tally(f.Regions, func(r *CodeRegion) uint64 { return r.Count })
	t[BranchSides] = TallyOf(f.Outcomes)
	for i := range f.Decisions {
		t[MCDC].Add(f.Decisions[i].Tally())
	}
	return t
}
