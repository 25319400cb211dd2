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
	CountersDiffer ConflictKind = iota // in number, or one record is a marker and the other is not
	BitmapsDiffer                      // in size
	SitesDiffer                        // in number
	Overflowed                         // a sum stopped at MaxCount
)

// Conflict names a function and the input in which the conflict showed.
type Conflict struct {
	Kind     ConflictKind
	NameHash uint64
	Path     string
}

// Merger adds profiles up: call Add for each, and then Result once. The zero value is ready.
// It is for one goroutine, and never changes the profiles that it is given.
type Merger struct {
	// FirstShapeWins is LLVM's rule for records of one name and hash that have
	// different numbers of counters, bitmap bytes or sites. Without it each shape
	// keeps a record, and the result does not depend on the order of inputs.
	FirstShapeWins bool
	// Conflicts grows as Add meets them.
	Conflicts []Conflict

	sum   Profile
	names *NameSet
	// These lead to the records of sum. Nearly every name has only one.
	firstOfName []uint32      // by the number of a name; the index plus one, or 0
	laterHashes hashtab.Index // by name and hash
	laterShapes hashtab.Index // by name, hash and shape
}

// AddAll adds each profile once.
func (m *Merger) AddAll(profiles []*Profile) {
	for _, p := range profiles {
		m.addNames(p)
	}
	for _, p := range profiles {
		m.addNamed(p, 1)
	}
}

// AddOnly is AddAll for the functions of a set. It must be the only call that adds.
func (m *Merger) AddOnly(profiles []*Profile, names *NameSet) {
	m.names = names
	for _, p := range profiles {
		m.addNamed(p, 1)
	}
}

// Add adds weight times p. The sum shares only the functions of traces with p.
// Heap profiles and damaged records are left out.
func (m *Merger) Add(p *Profile, weight uint64) {
	m.addNames(p)
	m.addNamed(p, weight)
}

func (m *Merger) addNames(p *Profile) {
	if m.names == nil {
		m.names = new(NameSet)
	}
	m.names.reserve(len(p.Records))
	m.names.addAll(p, false)
}

// addNamed adds the records whose names are in m.names.
func (m *Merger) addNamed(p *Profile, weight uint64) {
	sum := &m.sum
	sum.Kind |= p.Kind &^ DebugCorrelated
	sum.BuildIDs = append(sum.BuildIDs, p.BuildIDs...)
	sum.VTables = append(sum.VTables, p.VTables...)
	sum.Traces.Sample = append(sum.Traces.Sample, p.Traces.Sample...)
	sum.Traces.Seen += p.Traces.Seen
	m.makeRoom()
	for record, name := range m.names.Among(p.Records) {
		m.addRecord(p, record, name, weight)
	}
}

// makeRoom sizes the sum for a record of each name.
func (m *Merger) makeRoom() {
	sum, names := &m.sum, len(m.names.hashes)
	m.firstOfName = append(m.firstOfName, make([]uint32, names-len(m.firstOfName))...)
	sum.Records = bulk.Grow(sum.Records, names-len(sum.Records))
	sum.Counters = bulk.Grow(sum.Counters, m.names.counters-len(sum.Counters))
}

// placeOf returns the index in the sum of the first record with this name and hash. A new one is to be appended.
func (m *Merger) placeOf(record *Record, name int) (at int, isNew bool) {
	next := len(m.sum.Records)
	at = int(m.firstOfName[name]) - 1
	switch {
	case at < 0:
		m.firstOfName[name] = uint32(next) + 1
		return next, true
	case m.sum.Records[at].Hash == record.Hash:
		return at, false
	}
	return m.laterHashes.Intern(hashtab.Mix(record.NameHash, record.Hash), next)
}

func (m *Merger) addRecord(p *Profile, record *Record, name int, weight uint64) {
	at, isNew := m.placeOf(record, name)
	if !isNew {
		if kind, differs := shapeConflict(&m.sum, &m.sum.Records[at], p, record); differs {
			m.noteConflict(kind, p, record)
			if !m.FirstShapeWins {
				key := hashtab.Mix(hashtab.Mix(record.NameHash, record.Hash), shapeKey(p, record))
				at, isNew = m.laterShapes.Intern(key, len(m.sum.Records))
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
		m.noteConflict(CountersDiffer, p, record)
		return
	case IsMarker(counts):
		sums[0] = max(sums[0], counts[0]) // "Hot" wins over "warm".
	default:
		if overflowed := AddCounts(sums, counts, weight); overflowed {
			m.noteConflict(Overflowed, p, record)
		}
	}
	if own.Extra != 0 && record.Extra != 0 {
		m.sum.Extras[own.Extra-1].add(&p.Extras[record.Extra-1], weight)
	}
}

func (m *Merger) noteConflict(kind ConflictKind, p *Profile, record *Record) {
	m.Conflicts = append(m.Conflicts, Conflict{Kind: kind, NameHash: record.NameHash, Path: p.Origin.Path})
}

// add includes the other's bitmap and sites. If the bitmaps differ in size it takes neither, as in LLVM.
func (e *Extra) add(other *Extra, weight uint64) {
	if len(e.Bitmap) == len(other.Bitmap) {
		OrBitmap(e.Bitmap, other.Bitmap)
		e.AddSites(&other.Sites, weight)
	}
}

// appendEmpty gives the sum a record like this one, in which nothing has run yet.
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

// shapeConflict returns the first way in which the shapes of two records differ, if they do.
func shapeConflict(a *Profile, ra *Record, b *Profile, rb *Record) (kind ConflictKind, differs bool) {
	switch {
	case ra.Len != rb.Len:
		return CountersDiffer, true
	case ra.Extra == 0 && rb.Extra == 0:
		return 0, false
	case len(a.Bitmap(ra)) != len(b.Bitmap(rb)):
		return BitmapsDiffer, true
	}
	return SitesDiffer, shapeKey(a, ra) != shapeKey(b, rb)
}

// shapeKey is equal for records with equal numbers of counters, bitmap bytes and sites.
func shapeKey(p *Profile, r *Record) uint64 {
	extra := p.Extra(r)
	key := hashtab.Mix(uint64(r.Len), uint64(len(extra.Bitmap)))
	for _, sites := range extra.Sites {
		key = hashtab.Mix(key, uint64(len(sites)))
	}
	return key
}

// Result hands the sum over to the caller, with the values of each site hottest first.
// The merger must not be used afterwards.
func (m *Merger) Result() *Profile {
	sum := &m.sum
	for i := range sum.Extras {
		for kind, sites := range sum.Extras[i].Sites {
			for j, site := range sites {
				if !m.FirstShapeWins {
					site = site.withoutRepeats(ValueKind(kind))
				}
				sites[j] = site.hottestFirst()
			}
		}
	}
	sum.BuildIDs = slices.Compact(slices.Sorted(slices.Values(sum.BuildIDs)))
	sum.VTables = slices.Compact(slices.Sorted(slices.Values(sum.VTables)))
	return new(*sum)
}

// CompareVariants orders the records of one name: by hash, and the larger shape first.
func (p *Profile) CompareVariants(a, b *Record) int {
	if order := cmp.Or(cmp.Compare(a.Hash, b.Hash), cmp.Compare(b.Len, a.Len)); order != 0 {
		return order
	}
	return cmp.Or(
		cmp.Compare(len(p.Bitmap(b)), len(p.Bitmap(a))),
		cmp.Compare(shapeKey(p, a), shapeKey(p, b)),
	)
}
