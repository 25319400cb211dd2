package match

import (
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// A name can have thousands of variants, and a record in as many runs: each test has a main. So a record is first
// tried on the variants of its run's own binaries, and the search among all is made once for records that are alike.

// findNamesakes marks the variants whose names have others, and fills p.unclaimed.
func (p *Plan) findNamesakes() {
	p.unclaimed = map[uint64][]uint32{}
	for first := range uint32(len(p.standing)) {
		if p.standing[first].has(hasNamesakes) {
			continue
		}
		for variant := range p.catalog.VariantsFrom(first) {
			if variant != first {
				p.standing[first] |= hasNamesakes
				p.standing[variant] |= hasNamesakes
			}
		}
	}
	for variant, standing := range p.standing {
		if standing.has(hasNamesakes) && standing.has(inPrimary) && !standing.has(inMergedWriter) {
			nameHash := p.function(uint32(variant)).NameHash
			p.unclaimed[nameHash] = append(p.unclaimed[nameHash], uint32(variant))
		}
	}
}

// markOwn notes that a binary of the current run has a variant.
func (a *applier) markOwn(variant uint32) {
	if a.standing[variant].has(hasNamesakes) && !a.isOwn(variant) {
		nameHash := a.function(variant).NameHash
		a.ownNamesakes[nameHash] = append(a.ownNamesakes[nameHash], variant)
	}
	a.intakes[variant].tiedTo = a.serial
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
	if !a.standing[first].has(hasNamesakes) {
		return a.searchAll(first, record, ran)
	}

	own := a.ownNamesakes[record.NameHash]
	for _, variant := range own {
		a.try(variant, record)
	}
	if len(a.fitting) == 0 {
		recipients := a.searchAllOnce(first, record, ran)
		if len(recipients) == 0 {
			for _, variant := range own {
				a.noteStale(variant, record)
			}
		}
		return recipients
	}
	if ran && a.tie.Origin.Format != profile.Raw {
		// These take nothing, but may have added to the record.
		for _, variant := range a.unclaimed[record.NameHash] {
			if !a.isOwn(variant) {
				a.try(variant, record)
			}
		}
	}
	return a.chooseFitting(ran)
}

// search is all that decides the recipients of a record, if no variant of the run's own binaries fits it.
type search struct {
	nameHash, hash     uint64
	counters           uint32
	ran, isRaw, isTied bool
}

// searchAllOnce is searchAll for a record that fits no variant of the run's own binaries.
func (a *applier) searchAllOnce(first uint32, record *profile.Record, ran bool) []uint32 {
	key := search{
		nameHash: record.NameHash,
		hash:     record.Hash,
		counters: record.Len,
		ran:      ran,
		isRaw:    a.tie.Origin.Format == profile.Raw,
		isTied:   len(a.tie.Binaries) > 0,
	}
	recipients, isKnown := a.searched[key]
	if !isKnown {
		recipients = slices.Clone(a.searchAll(first, record, ran))
		a.searched[key] = recipients
	}
	return recipients
}

// searchAll tries a record on all variants of its name, given the first.
func (a *applier) searchAll(first uint32, record *profile.Record, ran bool) []uint32 {
	for variant := range a.catalog.VariantsFrom(first) {
		a.try(variant, record)
	}
	if len(a.fitting) > 0 {
		return a.chooseFitting(ran)
	}
	for variant := range a.catalog.VariantsFrom(first) {
		a.noteStale(variant, record)
	}
	return nil
}

// try adds a variant to a.fitting if a record of the current run may be its own.
func (a *applier) try(variant uint32, record *profile.Record) {
	if a.function(variant).Hash == record.Hash && a.demands[variant].counters <= record.Len && a.mayTake(variant) {
		a.fitting = append(a.fitting, variant)
	}
}

// chooseFitting returns the recipients among a.fitting, which is not empty.
func (a *applier) chooseFitting(ran bool) []uint32 {
	a.matched = true
	if len(a.fitting) > 1 {
		return a.onePerPlace(a.fitting, ran)
	}
	return a.fitting
}

// noteStale remembers a record that fits no variant of its name. Of several, it keeps the same one in any order.
func (a *applier) noteStale(variant uint32, record *profile.Record) {
	old, hasOld := a.stale[variant]
	if a.mayTake(variant) && (!hasOld || record.Hash < old.Hash) {
		a.stale[variant] = *record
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
		isRival := previous >= 0 && a.place(fitting[previous]) == a.place(variant)
		if isRival && a.textKey(fitting[previous]) != a.textKey(variant) {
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
