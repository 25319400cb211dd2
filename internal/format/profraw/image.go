package profraw

import (
	"encoding/binary"
	"math/bits"
	"sync"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/wire"
)

// image is the sum of all runs of one binary. Its records are decoded once;
// after that, a run is a vector to add.
type image struct {
	build   sync.Once
	spans   []span
	bitmaps []bitmapSpan
	// owners maps each record of the file to its index in sum, or to -1 for an alias.
	owners []int32
	length int

	mu  sync.Mutex
	sum profile.Profile
	// bound is at least the largest sum, so that adding can skip overflow checks.
	bound      uint64
	overflowed bool
}

// span is counters that are adjacent both in the file and in the sum. A healthy part is one span.
type span struct {
	at    int64
	count int
}

type bitmapSpan struct {
	at    uint64
	extra uint32
}

// layOut returns the names of the records that point at the counters of another function.
func (m *image) layOut(h *Header, records []Record, countAliases bool) (strays []uint64) {
	m.sum = profile.Profile{Kind: h.Kind, BuildIDs: h.BuildIDs, Records: make([]profile.Record, 0, len(records))}
	m.sum.Origin = profile.Origin{Format: profile.Raw, Version: h.Version}
	m.owners = make([]int32, len(records))
	claimed := make([]uint64, h.counters.size/h.CounterSize()/64+1)
	var aliases hashtab.Index
	for i := range records {
		r := &records[i]
		first := r.CountersAt / uint64(h.CounterSize())
		// Each definition of a weak function has a record, but they share the counters.
		if claimed[first/64]>>(first%64)&1 != 0 && !countAliases {
			m.owners[i] = -1
			aliases.Intern(aliasKey(r), i)
			continue
		}
		claimed[first/64] |= 1 << (first % 64)
		m.owners[i] = int32(len(m.sum.Records))
		m.appendRecord(h, r)
	}
	m.sum.Counters = bulk.Zeros[uint64](m.length)
	if len(m.sum.Records) == len(records) {
		return nil
	}
	return m.strays(records, &aliases)
}

// strays names the records that share counters, though not with a record of their own name.
func (m *image) strays(records []Record, aliases *hashtab.Index) (names []uint64) {
	hasOwner := map[int]bool{}
	for i := range records {
		if alias, isShared := aliases.Get(aliasKey(&records[i])); isShared && m.owners[i] >= 0 {
			hasOwner[alias] = true
		}
	}
	for i, owner := range m.owners {
		if owner >= 0 {
			continue
		}
		if alias, _ := aliases.Get(aliasKey(&records[i])); !hasOwner[alias] {
			names = append(names, records[i].NameHash)
		}
	}
	return names
}

func aliasKey(r *Record) uint64 { return hashtab.Mix(r.NameHash, r.CountersAt) }

func (m *image) appendRecord(h *Header, r *Record) {
	skipped := h.timestampSlots()
	own := profile.Record{NameHash: r.NameHash, Hash: r.Hash, Start: uint32(m.length), Len: r.Counters - skipped}
	at := int64(r.CountersAt) + int64(skipped)*h.CounterSize()
	if last := len(m.spans) - 1; last >= 0 && m.spans[last].at+int64(m.spans[last].count)*h.CounterSize() == at {
		m.spans[last].count += int(own.Len)
	} else {
		m.spans = append(m.spans, span{at, int(own.Len)})
	}
	m.length += int(own.Len)
	if r.BitmapBytes > 0 || r.hasSites() {
		var extra profile.Extra
		if r.BitmapBytes > 0 {
			extra.Bitmap = make([]byte, r.BitmapBytes)
			m.bitmaps = append(m.bitmaps, bitmapSpan{r.BitmapAt, uint32(len(m.sum.Extras))})
		}
		m.sum.Extras = append(m.sum.Extras, extra)
		own.Extra = uint32(len(m.sum.Extras))
	}
	m.sum.Records = append(m.sum.Records, own)
}

// gather decodes one run's counters into counts, and returns them all ORed together.
func (m *image) gather(h *Header, section []byte, counts []uint64) (union uint64) {
	for _, s := range m.spans {
		from, to := section[s.at:], counts[:s.count]
		counts = counts[s.count:]
		switch {
		case h.Kind.Has(profile.SingleByte):
			for i := range to {
				// The program clears a byte to mark it.
				to[i] = 0
				if from[i] == 0 {
					to[i], union = 1, 1
				}
			}
		case h.Order == wire.Big:
			for i := range to {
				to[i] = binary.BigEndian.Uint64(from[8*i:])
				union |= to[i]
			}
		default:
			for i := range to {
				to[i] = binary.LittleEndian.Uint64(from[8*i:])
				union |= to[i]
			}
		}
	}
	return union
}

// add must be called with the lock held.
func (m *image) add(counts []uint64, union uint64, bitmap []byte, in *Input) {
	high, most := bits.Mul64(union, in.Weight)
	if m.bound = profile.Add(m.bound, most); high != 0 || m.bound == profile.MaxCount {
		m.bound = profile.MaxCount
		m.overflowed = profile.AddCounts(m.sum.Counters, counts, in.Weight) || m.overflowed
	} else {
		sums := m.sum.Counters[:len(counts)]
		for i, count := range counts {
			sums[i] += count * in.Weight
		}
	}
	for _, s := range m.bitmaps {
		sum := m.sum.Extras[s.extra].Bitmap
		if run, whole := wire.Slice(bitmap, s.at, uint64(len(sum))); whole {
			profile.OrBitmap(sum, run)
		}
	}
	origin := &m.sum.Origin
	if origin.Files == 0 {
		origin.Path, origin.Order = in.Path, in.Order
	}
	origin.Path, origin.Order = min(origin.Path, in.Path), min(origin.Order, in.Order)
	origin.Files++
}
