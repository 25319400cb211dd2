package match

import (
	"github.com/profcov/profcov/internal/format/snapshot"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/profile"
)

// Attributor is Plan.Apply without the evaluation, for the runs of one test after another. The time for a test
// follows its own binaries and records, and not the whole plan. It belongs to one goroutine.
type Attributor struct{ *applier }

// NewAttributor returns one to which all functions matter.
func (p *Plan) NewAttributor() *Attributor {
	a := &Attributor{p.newApplier()}
	a.listsCounted = true
	return a
}

// NewAttributorOf takes the catalog's indexes of the only functions that matter.
func (p *Plan) NewAttributorOf(functions []uint32) *Attributor {
	a := p.NewAttributor()
	a.only = map[uint64]bool{}
	for _, variant := range functions {
		a.only[p.function(variant).NameHash] = true
	}
	return a
}

// Attribute returns the counts that the runs hold for the functions that matter, and perhaps for their namesakes.
func (a *Attributor) Attribute(runs []load.Run) (attributed []snapshot.Run) {
	a.addRuns(runs)
	for _, variant := range a.counted {
		attributed = append(attributed, snapshot.Run{Function: variant, Run: *a.intakes[variant].run})
		a.intakes[variant].run = nil
	}
	a.counted = a.counted[:0]
	return attributed
}

// matters reports whether a record of the current run may count for a function that is wanted.
func (a *applier) matters(record *profile.Record) bool {
	return a.only == nil || a.only[record.NameHash]
}
