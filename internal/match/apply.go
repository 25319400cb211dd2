package match

import (
	"cmp"
	"context"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/snapshot"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/profile"
)

// Result is coverage, and what was noticed on the way to it. The caller owns Program.
type Result struct {
	Program *cover.Program
	// Matched is set if any function of the runs is in the binaries.
	Matched bool
	// Negative has the name hashes of the reported functions in which a count came out negative.
	Negative []uint64

	plan *Plan
	// intakes is indexed by variant.
	intakes []intake
	findings
}

// findings are the variants that matching has doubts about.
type findings struct {
	// stale has the record that each variant would have taken, had it fitted.
	stale map[uint32]profile.Record
	// shared are different functions that took one record, and blended are different builds of one function that did.
	shared, blended []uint32
	lackBitmap      []uint32
}

// Apply gives each function of the plan the counts that the runs hold for it. A function that no run mentions
// is not covered. Saved runs come from snapshots, and name their functions by their indexes in the catalog.
// Apply reads the plan and the runs and changes neither, so it may be called for each test in parallel.
func (p *Plan) Apply(ctx context.Context, runs []load.Run, saved ...snapshot.Run) (*Result, error) {
	if err := cmp.Or(p.builds.OverLimit, p.checkLayers()); err != nil {
		return nil, err
	}
	a := p.newApplier()
	a.addRuns(runs)
	for i := range saved {
		a.addSaved(&saved[i])
	}
	if err := a.checkVectors(); err != nil {
		return nil, err
	}
	// A record that does not fit is another build's, and no sign of staleness, if the variant's own build ran too.
	for variant := range a.stale {
		if a.intakes[variant].hasRecord || p.standing[variant].has(inCertainWriter) {
			delete(a.stale, variant)
		}
	}

	result := &Result{Matched: a.matched, plan: p, intakes: a.intakes, findings: a.findings}
	result.Program, result.Negative = cover.NewProgram(ctx, p.paths, p.definitions, a.instances())
	return result, ctx.Err()
}

func (p *Plan) newApplier() *applier {
	return &applier{
		Plan:     p,
		findings: findings{stale: map[uint32]profile.Record{}},
		intakes:  make([]intake, len(p.standing)),
		searched: map[search][]uint32{},
	}
}

// applier is the state of one call of Apply, or of an Attributor.
type applier struct {
	*Plan
	findings
	// intakes is indexed by variant.
	intakes []intake
	matched bool
	// counted lists the variants whose intakes have a run, if listsCounted is set. Only an Attributor needs it.
	counted      []uint32
	listsCounted bool
	// only, if it is not nil, has the hashes of the only names that matter.
	only map[uint64]bool
	// searched has the results of searchAllOnce.
	searched map[search][]uint32

	// tie is the run that is being added, and serial its number, from 1.
	tie    *Tie
	serial uint32
	// ownNamesakes has, by name hash, the variants with namesakes that the run's binaries have.
	ownNamesakes map[uint64][]uint32

	// latest is the first variant of the name that was looked up last.
	latest  uint32
	fitting []uint32
	counts  bulk.Slab[uint64]
	runs    bulk.Slab[cover.Run]
}

// intake is what the runs have given a variant so far.
type intake struct {
	// run is nil until the variant has counted.
	run *cover.Run
	// tiedTo is the serial of the latest run whose binaries have it.
	tiedTo    uint32
	hasRecord bool
}

// addRuns gives each record of the runs to its variants.
func (a *applier) addRuns(runs []load.Run) {
	for _, tie := range a.writers.Tie(runs) {
		a.addRun(&tie)
	}
}

func (a *applier) addRun(tie *Tie) {
	a.tie = tie
	a.serial++
	a.ownNamesakes = map[uint64][]uint32{}
	for _, b := range tie.Binaries {
		for _, variant := range b.Functions {
			a.markOwn(variant)
		}
		if tie.certain && len(b.Functions) > 0 {
			a.matched = true
		}
	}
	for i := range tie.Records {
		a.addRecord(&tie.Records[i])
	}
	for _, damaged := range tie.Damaged {
		record := profile.Record{NameHash: damaged.NameHash, Hash: damaged.Hash, Len: uint32(len(damaged.Counts))}
		for _, variant := range a.findRecipients(&record, true) {
			a.runOf(variant).AddDamaged(damaged.Counts)
		}
	}
}

func (a *applier) addRecord(record *profile.Record) {
	if !a.matters(record) {
		return
	}
	ran := a.tie.Ran(record)
	// Most records are idle. All that an idle one can show is a stale profile, which a certain tie rules out.
	if !ran && a.tie.certain && a.matched {
		return
	}
	for _, variant := range a.findRecipients(record, ran) {
		a.intakes[variant].hasRecord = true
		if ran {
			a.feed(variant, record)
		}
	}
}

func (a *applier) runOf(variant uint32) *cover.Run {
	t := &a.intakes[variant]
	if t.run == nil {
		t.run = &a.runs.Make(1)[0]
		if a.listsCounted {
			a.counted = append(a.counted, variant)
		}
	}
	return t.run
}

// feed adds a record's counts and test vectors to a variant.
func (a *applier) feed(variant uint32, record *profile.Record) {
	run := a.runOf(variant)
	demand := a.demands[variant]
	if run.Counts == nil {
		run.Counts = a.counts.Make(int(demand.counters))
	}
	profile.AddCounts(run.Counts, a.tie.Counts(record)[:demand.counters], 1)
	if !demand.hasDecisions {
		return
	}
	bitmap := a.tie.Bitmap(record)
	isRaw := a.tie.Origin.Format == profile.Raw
	if len(bitmap) == 0 || isRaw && a.tie.Origin.Numbering() != a.shape(variant).Numbering() {
		a.lackBitmap = append(a.lackBitmap, variant)
		return
	}
	run.AddBitmap(bitmap)
}

func (a *applier) checkVectors() error {
	for _, m := range a.members {
		run := a.intakes[m.variant].run
		if run != nil && run.Bitmap() != nil && a.shape(m.variant).HasTooManyVectors(run.Bitmap()) {
			return TooManyVectors(a.function(m.variant).NameHash)
		}
	}
	return nil
}

// TooManyVectors is the error for a function whose bitmap is past cover.MaxVectorCells.
func TooManyVectors(nameHash uint64) *diag.Diagnostic {
	return diag.Errorf(diag.ProfileMalformed,
		"the MC/DC test vectors of a function, times their conditions, are past the limit of %d", cover.MaxVectorCells).
		WithFunction(nameHash, "").WithFix("split the decision, or build with a lower -fmcdc-max-conditions")
}

func (a *applier) instances() []cover.Instance {
	instances := make([]cover.Instance, len(a.members))
	for i, m := range a.members {
		instances[i] = cover.Instance{
			NameHash:   a.function(m.variant).NameHash,
			Definition: m.definition,
			Layer:      m.layer,
			Run:        a.intakes[m.variant].run,
		}
	}
	return instances
}
