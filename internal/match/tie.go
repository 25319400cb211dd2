package match

import (
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/profile"
)

// Tie is a run with the binaries that are known to have written it. There may be none.
type Tie struct {
	load.Run
	Binaries []*load.Binary
	// certain is set for a raw profile that is tied by build ID, which cannot be stale.
	certain bool
}

// Writers finds the binaries that wrote profiles. It does not change once it is made.
type Writers struct {
	byBuildID map[string][]*load.Binary
	byNames   map[uint64][]*load.Binary
}

// NewWriters indexes the linked ones among some binaries.
func NewWriters(binaries []*load.Binary) *Writers {
	w := &Writers{byBuildID: map[string][]*load.Binary{}, byNames: map[uint64][]*load.Binary{}}
	for _, b := range binaries {
		if b.Linked {
			w.byBuildID[b.BuildID] = append(w.byBuildID[b.BuildID], b)
			w.byNames[b.NamesKey] = append(w.byNames[b.NamesKey], b)
		}
	}
	return w
}

// Tie returns a tie for each run. It goes by build ID or, where either side has none, by the function names that both hold.
func (w *Writers) Tie(runs []load.Run) []Tie {
	ties := make([]Tie, len(runs))
	for i, run := range runs {
		ties[i] = w.tieOne(run)
	}
	return ties
}

func (w *Writers) tieOne(run load.Run) Tie {
	tie := Tie{Run: run}
	for _, id := range run.BuildIDs {
		tie.Binaries = append(tie.Binaries, w.byBuildID[id]...)
	}
	if len(tie.Binaries) > 0 {
		tie.certain = run.Origin.Format == profile.Raw
		return tie
	}
	if run.Origin.NamesKey == 0 {
		return tie
	}
	for _, b := range w.byNames[run.Origin.NamesKey] {
		if b.BuildID == "" || len(run.BuildIDs) == 0 {
			tie.Binaries = append(tie.Binaries, b)
		}
	}
	return tie
}
