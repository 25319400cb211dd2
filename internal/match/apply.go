package match

import (
	"cmp"
	"context"
	"slices"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/snapshot"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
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
	a := p.take(runs)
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

// Attribute returns the counts that the runs hold for each function, named by its index in the catalog.
// It is Apply without the evaluation, for the runs of one test.
func (p *Plan) Attribute(runs []load.Run) (attributed []snapshot.Run) {
	for variant, intake := range p.take(runs).intakes {
		if intake.run != nil {
			attributed = append(attributed, snapshot.Run{Function: uint32(variant), Run: *intake.run})
		}
	}
	return attributed
}

// take gives each record of the runs to its variants.
func (p *Plan) take(runs []load.Run) *applier {
	a := &applier{Plan: p, intakes: make([]intake, len(p.standing))}
	a.stale = map[uint32]profile.Record{}
	for i, tie := range p.writers.Tie(runs) {
		a.addRun(&tie, uint32(i)+1)
	}
	return a
}

// applier is the state of one call of Apply.
type applier struct {
	*Plan
	findings
	// intakes is indexed by variant.
	intakes []intake
	matched bool
	// counted lists the variants whose intakes have a run.
	counted []uint32
	// only, if it is not nil, has the only variants that matter, by their name hashes.
	only map[uint64][]uint32

	// tie is the run that is being added, and serial its number, from 1.
	tie    *Tie
	serial uint32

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

func (a *applier) addRun(tie *Tie, serial uint32) {
	a.tie = tie
	a.serial = serial
	for _, b := range tie.Binaries {
		for _, variant := range b.Functions {
			a.intakes[variant].tiedTo = serial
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
			run := a.runOf(variant)
			run.Damaged = append(run.Damaged, damaged.Counts)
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

// findRecipients returns the variants that a record counts for: at most one for each place in
// the source. It notes what it finds doubtful on the way. The result lasts until the next call.
func (a *applier) findRecipients(record *profile.Record, ran bool) []uint32 {
	first, known := a.catalog.FirstNamedNear(record.NameHash, a.latest)
	if !known {
		return nil
	}
	a.latest = first
	a.fitting = a.fitting[:0]
	for variant := range a.catalog.VariantsFrom(first) {
		if a.mayTake(variant) && a.fits(variant, record) {
			a.fitting = append(a.fitting, variant)
		}
	}
	if len(a.fitting) == 0 {
		a.noteStale(first, record)
		return nil
	}
	a.matched = true
	if len(a.fitting) > 1 {
		a.fitting = a.onePerPlace(a.fitting, ran)
	}
	return a.fitting
}

func (a *applier) fits(variant uint32, record *profile.Record) bool {
	return a.function(variant).Hash == record.Hash && a.demands[variant].counters <= record.Len
}

// noteStale remembers a record that fits no variant of its name. Of several, it keeps the same one in any order.
func (a *applier) noteStale(first uint32, record *profile.Record) {
	for variant := range a.catalog.VariantsFrom(first) {
		old, hasOld := a.stale[variant]
		if a.mayTake(variant) && (!hasOld || record.Hash < old.Hash) {
			a.stale[variant] = *record
		}
	}
}

// isOwn reports a variant in one of the binaries that wrote the current run.
func (a *applier) isOwn(variant uint32) bool { return a.intakes[variant].tiedTo == a.serial }

var mainHash = symtab.Hash("main")

// mayTake reports whether the current run can have counts for a variant.
func (a *applier) mayTake(variant uint32) bool {
	standing := a.standing[variant]
	switch {
	case !standing.has(inPrimary) || !a.demands[variant].takesCounts:
		return false
	case a.isOwn(variant), a.tie.Origin.Format != profile.Raw:
		return true
	case len(a.tie.Binaries) > 0:
		// The linker may have dropped a mapping that an object still has.
		return standing.has(inPrimaryObject)
	}
	// The profile's own binary is missing. It may share libraries with the others, but not main.
	return !standing.has(inCertainWriter) || a.function(variant).NameHash != mainHash
}

// onePerPlace chooses among variants that all fit a record. It prefers those of the run's
// own binaries and, at each place, the one that uses the most counters. It reuses the slice.
func (a *applier) onePerPlace(fitting []uint32, ran bool) []uint32 {
	slices.SortFunc(fitting, a.compareRivals)
	if ran {
		a.noteShared(fitting)
		a.noteBlended(fitting)
	}
	if slices.ContainsFunc(fitting, a.isOwn) {
		fitting = slices.DeleteFunc(fitting, func(variant uint32) bool { return !a.isOwn(variant) })
	}
	return slices.CompactFunc(fitting, func(x, y uint32) bool { return a.place(x) == a.place(y) })
}

// noteShared remembers the sorted variants of a record if its counts may have come from more than one place.
func (a *applier) noteShared(fitting []uint32) {
	suspects := fitting
	if slices.ContainsFunc(fitting, a.isOwn) {
		suspects = slices.DeleteFunc(slices.Clone(fitting), a.isOtherProgram)
	}
	if a.place(suspects[0]) != a.place(suspects[len(suspects)-1]) {
		a.shared = append(a.shared, suspects...)
	}
}

// noteBlended remembers the sorted variants of a record that start at one place and compile different text, as
// under #ifdef. Their hashes are equal if their control flow is alike, and a merged profile has then added their counts.
func (a *applier) noteBlended(fitting []uint32) {
	hasOwn := slices.ContainsFunc(fitting, a.isOwn)
	mayHaveCounted := func(variant uint32) bool {
		// A binary with a build ID would be the profile's own if it had run.
		return !hasOwn || a.isOwn(variant) || !a.isOtherProgram(variant) && a.standing[variant].has(inUnidentified)
	}
	previous := -1
	for i, variant := range fitting {
		if !mayHaveCounted(variant) {
			continue
		}
		if previous >= 0 && a.place(fitting[previous]) == a.place(variant) && !a.haveSameText(fitting[previous], variant) {
			a.blended = append(a.blended, variant)
		}
		previous = i
	}
}

// isOtherProgram reports a variant whose counts cannot be in the current run. A raw profile has only those of its
// own binaries. A merged one may also have runs without a build ID, so it rules out only what another profile claims.
func (a *applier) isOtherProgram(variant uint32) bool {
	return !a.isOwn(variant) && (a.tie.Origin.Format == profile.Raw || a.standing[variant].has(inMergedWriter))
}

func (a *applier) compareRivals(x, y uint32) int {
	placeX, placeY := a.place(x), a.place(y)
	order := cmp.Or(
		cmp.Compare(placeX.file, placeY.file),
		cmp.Compare(placeX.start, placeY.start),
		cmp.Compare(a.shape(y).Counters, a.shape(x).Counters),
	)
	if order != 0 {
		return order
	}
	return a.compareDefinitions(x, y)
}

func (a *applier) runOf(variant uint32) *cover.Run {
	t := &a.intakes[variant]
	if t.run == nil {
		t.run = &a.runs.Make(1)[0]
		a.counted = append(a.counted, variant)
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
	run.Bitmap = profile.OrBitmap(run.Bitmap, bitmap)
}

func (a *applier) checkVectors() error {
	for _, m := range a.members {
		run := a.intakes[m.variant].run
		if run != nil && run.Bitmap != nil && a.shape(m.variant).HasTooManyVectors(run.Bitmap) {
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
