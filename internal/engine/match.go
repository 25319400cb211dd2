package engine

import (
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/covmap"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// variant is what is known of one of the catalog's functions.
type variant struct {
	run *cover.Run
	// tiedTo and fedBy are the latest profile, counted from 1, whose binaries have it and that gave it counts.
	tiedTo, fedBy uint32
	flags         variantFlags
}

type variantFlags uint8

const (
	inPrimary variantFlags = 1 << iota
	inPrimaryObject
	// inProfiled is set if a binary that has it certainly ran.
	inProfiled
	// inTied is set if a merged profile belongs to a binary that has it.
	inTied
	hasRecord
)

// matcher gives each function its counts.
type matcher struct {
	catalog  *covmap.Catalog
	binaries []*Binary
	ties     []tie

	variants []variant
	fitting  []uint32
	counts   bulk.Slab[uint64]
	runs     bulk.Slab[cover.Run]

	findings
}

// findings are what matching noticed, by index of variant.
type findings struct {
	anyMatch bool
	// stale has the record that each variant would have taken, had it fitted.
	stale                     map[uint32]profile.Record
	shared, twins, lackBitmap []uint32
}

func newMatcher(catalog *covmap.Catalog, binaries []*Binary, profiles []*profile.Profile) *matcher {
	m := &matcher{catalog: catalog, binaries: binaries, ties: tieProfiles(profiles, binaries), variants: bulk.Zeros[variant](len(catalog.Functions))}
	m.stale = map[uint32]profile.Record{}
	return m
}

func (m *matcher) definition(index uint32) *cover.Definition {
	return &m.catalog.Definitions[m.catalog.Functions[index].Definition]
}

// isPlaceholder reports what compilers record for a function that they saw but did not compile.
func (m *matcher) isPlaceholder(index uint32) bool {
	if m.catalog.Functions[index].Hash != 0 {
		return false
	}
	shape := m.definition(index).Shape
	return shape != nil && shape.Counters == 0
}

func (m *matcher) mark(b *Binary, flags variantFlags) {
	for _, index := range b.Functions {
		m.variants[index].flags |= flags
	}
}

func (m *matcher) match() error {
	m.assignRoles()
	for _, b := range m.binaries {
		if b.role == primary {
			flags := inPrimary
			if !b.Linked {
				flags |= inPrimaryObject
			}
			m.mark(b, flags)
		}
	}
	for _, t := range m.ties {
		if t.Origin.Format != profile.Raw {
			for _, b := range t.binaries {
				m.mark(b, inTied)
			}
		}
	}
	// Certain ties go first, so that the others know which binaries have profiles of their own.
	for _, certain := range []bool{true, false} {
		for i := range m.ties {
			if m.ties[i].certain == certain {
				m.apply(&m.ties[i], uint32(i)+1)
			}
		}
	}
	for index := range m.variants {
		if run := m.variants[index].run; run != nil && run.Bitmap != nil {
			if shape := m.definition(uint32(index)).Shape; shape.HasTooManyVectors(run.Bitmap) {
				return tooManyVectors(m.catalog.Functions[index].NameHash)
			}
		}
	}
	return nil
}

func tooManyVectors(nameHash uint64) *diag.Diagnostic {
	return diag.Errorf(diag.ProfileMalformed, "the MC/DC test vectors of a function, times their conditions, are past the limit of %d", cover.MaxVectorCells).
		WithFunction(nameHash, "").WithFix("split the decision, or build with a lower -fmcdc-max-conditions")
}

func (m *matcher) apply(t *tie, serial uint32) {
	for _, b := range t.binaries {
		for _, index := range b.Functions {
			v := &m.variants[index]
			if v.tiedTo = serial; t.certain {
				v.flags |= inProfiled
				m.anyMatch = true
			}
		}
	}
	for i := range t.Records {
		record := &t.Records[i]
		ran := t.Ran(record)
		if !ran && t.certain && m.anyMatch {
			continue
		}
		for _, index := range m.recipients(t, serial, record, ran) {
			if m.variants[index].flags |= hasRecord; ran {
				m.feed(index, t, serial, record)
			}
		}
	}
	for _, damaged := range t.Damaged {
		record := profile.Record{NameHash: damaged.NameHash, Hash: damaged.Hash, Len: uint32(len(damaged.Counts))}
		for _, index := range m.recipients(t, serial, &record, true) {
			run := m.runOf(index)
			run.Damaged = append(run.Damaged, damaged.Counts)
		}
	}
}

// recipients returns the variants that a record counts for: at most one for each place in the source.
func (m *matcher) recipients(t *tie, serial uint32, record *profile.Record, ran bool) []uint32 {
	first, known := m.catalog.FirstNamed(record.NameHash)
	if !known {
		return nil
	}
	m.fitting = m.fitting[:0]
	fits := func(index uint32) bool {
		return m.catalog.Functions[index].Hash == record.Hash && m.definition(index).Shape.Counters <= int(record.Len)
	}
	var misfits []uint32
	for index := range m.catalog.VariantsFrom(first) {
		switch {
		case !m.mayTake(t, serial, index):
		case fits(index):
			m.fitting = append(m.fitting, index)
		default:
			misfits = append(misfits, index)
		}
	}
	if len(m.fitting) == 0 {
		for _, index := range misfits {
			if old, seen := m.stale[index]; !seen || record.Hash < old.Hash {
				m.stale[index] = *record
			}
		}
		return nil
	}
	if m.anyMatch = true; len(m.fitting) > 1 {
		m.narrow(t, serial, ran)
	}
	return m.fitting
}

func (m *matcher) mayTake(t *tie, serial, index uint32) bool {
	v := &m.variants[index]
	switch {
	case v.flags&inPrimary == 0 || m.definition(index).Shape == nil || m.isPlaceholder(index):
		return false
	case v.tiedTo == serial, t.Origin.Format != profile.Raw:
		return true
	case len(t.binaries) > 0:
		// The linker may have dropped a mapping that an object still has.
		return v.flags&inPrimaryObject != 0
	}
	// The profile's own binary is missing. It may share libraries with the others, but not main.
	return v.flags&inProfiled == 0 || m.catalog.Functions[index].NameHash != symtab.Hash("main")
}

// place identifies a function in the source.
type place struct {
	file  uint32
	start cover.Position
}

func (m *matcher) placeOf(index uint32) place {
	d := m.definition(index)
	return place{d.Files[d.Shape.Main], d.Shape.Entry().Start}
}

func comparePlaces(a, b place) int {
	return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.start, b.start))
}

// narrow prefers the binaries that the profile names, and then the variant that uses the most counters.
func (m *matcher) narrow(t *tie, serial uint32, ran bool) {
	isOwn := func(index uint32) bool { return m.variants[index].tiedTo == serial }
	hasOwn := slices.ContainsFunc(m.fitting, isOwn)
	// A merged profile may hold runs that it has no build ID for, though hardly those of a binary that has a profile of its own.
	m.fitting = slices.DeleteFunc(m.fitting, func(index uint32) bool {
		return hasOwn && !isOwn(index) && (t.Origin.Format == profile.Raw || m.variants[index].flags&inTied != 0)
	})
	slices.SortFunc(m.fitting, func(a, b uint32) int {
		if order := cmp.Or(comparePlaces(m.placeOf(a), m.placeOf(b)), m.definition(b).Shape.Counters-m.definition(a).Shape.Counters); order != 0 {
			return order
		}
		return m.catalog.CompareDefinitions(m.catalog.Functions[a].Definition, m.catalog.Functions[b].Definition)
	})
	if ran && m.placeOf(m.fitting[0]) != m.placeOf(m.fitting[len(m.fitting)-1]) {
		m.shared = append(m.shared, m.fitting...)
	}
	m.fitting = slices.DeleteFunc(m.fitting, func(index uint32) bool { return hasOwn && !isOwn(index) })
	m.fitting = slices.CompactFunc(m.fitting, func(a, b uint32) bool { return m.placeOf(a) == m.placeOf(b) })
}

func (m *matcher) runOf(index uint32) *cover.Run {
	v := &m.variants[index]
	if v.run == nil {
		v.run = &m.runs.Make(1)[0]
	}
	return v.run
}

func (m *matcher) feed(index uint32, t *tie, serial uint32, record *profile.Record) {
	v, run, shape := &m.variants[index], m.runOf(index), m.definition(index).Shape
	if v.fedBy == serial && t.Origin.Format == profile.Raw {
		m.twins = append(m.twins, index)
	}
	if v.fedBy = serial; run.Counts == nil {
		run.Counts = m.counts.Make(shape.Counters)
	}
	profile.AddCounts(run.Counts, t.Counts(record)[:shape.Counters], 1)
	if len(shape.Decisions) == 0 {
		return
	}
	// The two encodings of test vectors share no meaning.
	bitmap := t.Bitmap(record)
	if len(bitmap) == 0 || t.Origin.Format == profile.Raw && t.Origin.Numbering() != shape.Numbering() {
		m.lackBitmap = append(m.lackBitmap, index)
	} else {
		run.Bitmap = profile.OrBitmap(run.Bitmap, bitmap)
	}
}
