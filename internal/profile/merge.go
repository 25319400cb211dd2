package profile

import (
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/hashtab"
)

// ConflictKind is a reason why two records did not simply add up.
type ConflictKind uint8

// The conflicts.
const (
	CountersDiffer ConflictKind = iota
	BitmapsDiffer
	SitesDiffer
	Overflowed
)

// Conflict names a function and the input in which the conflict showed.
type Conflict struct {
	Kind     ConflictKind
	NameHash uint64
	Path     string
}

// Merger adds profiles up.
type Merger struct {
	// FirstShapeWins is LLVM's rule for records of one name and hash that have
	// different numbers of counters, bitmap bytes or sites. Without it each shape
	// keeps a record, and the result does not depend on the order of inputs.
	FirstShapeWins bool
	Conflicts      []Conflict

	sum   Profile
	index hashtab.Index // the second and later shapes of a name and hash
	first hashtab.Index // by name and hash, to notice a second shape
}

// AddAll adds each profile once.
func (m *Merger) AddAll(profiles []*Profile) {
	for _, p := range profiles {
		m.Add(p, 1)
	}
}

// Add adds weight times p. The merger does not keep p.
func (m *Merger) Add(p *Profile, weight uint64) {
	sum := &m.sum
	sum.Kind |= p.Kind &^ DebugCorrelated
	sum.BuildIDs = append(sum.BuildIDs, p.BuildIDs...)
	sum.VTables = append(sum.VTables, p.VTables...)
	sum.Traces.Sample = append(sum.Traces.Sample, p.Traces.Sample...)
	sum.Traces.Seen += p.Traces.Seen
	m.first.Reserve(len(p.Records))
	for i := range p.Records {
		m.addRecord(p, &p.Records[i], weight)
	}
}

func (m *Merger) addRecord(p *Profile, record *Record, weight uint64) {
	conflict := func(kind ConflictKind) {
		m.Conflicts = append(m.Conflicts, Conflict{kind, record.NameHash, p.Origin.Path})
	}
	key := hashtab.Mix(record.NameHash, record.Hash)
	at, isNew := m.first.Intern(key, len(m.sum.Records))
	if !isNew {
		if kind, differs := shapeConflict(&m.sum, &m.sum.Records[at], p, record); differs {
			conflict(kind)
			if !m.FirstShapeWins {
				at, isNew = m.index.Intern(hashtab.Mix(key, shapeKey(p, record)), len(m.sum.Records))
			} else if kind == CountersDiffer {
				return
			}
		}
	}
	if isNew {
		m.appendEmpty(p, record)
	}
	own := &m.sum.Records[at]
	sums, counts := m.sum.Counts(own), p.Counts(record)
	switch {
	case isNew && IsMarker(counts):
		copy(sums, counts)
	case IsMarker(sums) != IsMarker(counts):
		conflict(CountersDiffer)
		return
	case IsMarker(counts):
		sums[0] = max(sums[0], counts[0])
	case AddCounts(sums, counts, weight):
		conflict(Overflowed)
	}
	if own.Extra != 0 && record.Extra != 0 {
		sum, extra := &m.sum.Extras[own.Extra-1], &p.Extras[record.Extra-1]
		if len(sum.Bitmap) == len(extra.Bitmap) {
			OrBitmap(sum.Bitmap, extra.Bitmap)
			sum.AddSites(&extra.Sites, weight)
		}
	}
}

func (m *Merger) appendEmpty(p *Profile, record *Record) {
	sum := &m.sum
	own := Record{NameHash: record.NameHash, Hash: record.Hash, Start: uint32(len(sum.Counters)), Len: record.Len}
	sum.Counters = append(bulk.Grow(sum.Counters, int(record.Len)), make([]uint64, record.Len)...)
	if record.Extra != 0 {
		sum.Extras = append(sum.Extras, Extra{Bitmap: make([]byte, len(p.Bitmap(record)))})
		own.Extra = uint32(len(sum.Extras))
	}
	sum.Records = bulk.Append(sum.Records, own)
}

func shapeConflict(a *Profile, ra *Record, b *Profile, rb *Record) (ConflictKind, bool) {
	switch {
	case ra.Len != rb.Len:
		return CountersDiffer, true
	case ra.Extra|rb.Extra == 0:
		return 0, false
	case len(a.Bitmap(ra)) != len(b.Bitmap(rb)):
		return BitmapsDiffer, true
	}
	return SitesDiffer, shapeKey(a, ra) != shapeKey(b, rb)
}

func shapeKey(p *Profile, r *Record) uint64 {
	extra := p.Extra(r)
	key := hashtab.Mix(uint64(r.Len), uint64(len(extra.Bitmap)))
	for _, sites := range extra.Sites {
		key = hashtab.Mix(key, uint64(len(sites)))
	}
	return key
}

// Result finishes the sum. The merger must not be used afterwards.
func (m *Merger) Result() *Profile {
	sum := &m.sum
	for i := range sum.Extras {
		for kind, sites := range sum.Extras[i].Sites {
			for j, site := range sites {
				if !m.FirstShapeWins {
					site = site.joined(ValueKind(kind))
				}
				sites[j] = site.hottestFirst()
			}
		}
	}
	sum.BuildIDs = slices.Compact(slices.Sorted(slices.Values(sum.BuildIDs)))
	sum.VTables = slices.Compact(slices.Sorted(slices.Values(sum.VTables)))
	return sum
}

// DropIdle removes the functions that never ran in any of the profiles, under any of their hashes.
func DropIdle(profiles ...*Profile) {
	var ran hashtab.Index
	for _, p := range profiles {
		for i := range p.Records {
			if p.Ran(&p.Records[i]) {
				ran.Intern(p.Records[i].NameHash, 0)
			}
		}
	}
	for _, p := range profiles {
		p.Records = slices.DeleteFunc(p.Records, func(r Record) bool { return !ran.Has(r.NameHash) })
	}
}

// CompareVariants orders the records of one name: by hash, and the larger shape first.
func (p *Profile) CompareVariants(a, b *Record) int {
	if order := cmp.Or(cmp.Compare(a.Hash, b.Hash), cmp.Compare(b.Len, a.Len)); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(len(p.Bitmap(b)), len(p.Bitmap(a))), cmp.Compare(shapeKey(p, a), shapeKey(p, b)))
}
