package match

import (
	"slices"

	"github.com/profcov/profcov/internal/format/snapshot"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/profile"
)

// Attributor does what Plan.Attribute does for a few functions, in a time that
// does not grow with the others. It belongs to one goroutine.
type Attributor struct{ applier }

// NewAttributor takes the catalog's indexes of the functions that matter.
func (p *Plan) NewAttributor(functions []uint32) *Attributor {
	a := &Attributor{applier{Plan: p, intakes: make([]intake, len(p.standing))}}
	a.stale = map[uint32]profile.Record{}
	a.only = map[uint64][]uint32{}
	for _, variant := range functions {
		nameHash := p.function(variant).NameHash
		a.only[nameHash] = append(a.only[nameHash], variant)
	}
	return a
}

// Attribute returns the counts that the runs hold for the functions that matter, and perhaps for their namesakes.
func (a *Attributor) Attribute(runs []load.Run) (attributed []snapshot.Run) {
	for _, tie := range a.writers.Tie(runs) {
		a.addRun(&tie, a.serial+1)
	}
	for _, variant := range a.counted {
		attributed = append(attributed, snapshot.Run{Function: variant, Run: *a.intakes[variant].run})
		a.intakes[variant].run = nil
	}
	a.counted = a.counted[:0]
	return attributed
}

// matters reports whether a record of the current run may count for a function that is wanted.
func (a *applier) matters(record *profile.Record) bool {
	return a.only == nil || slices.ContainsFunc(a.only[record.NameHash], a.mayTake)
}
