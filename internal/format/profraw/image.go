package profraw

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/wire"
)

// image is the sum of all runs of one binary. Its records are decoded once;
// after that, a run is a vector to add.
type image struct {
	// These are set by the first reader that can, and then only read.
	settingUp sync.Mutex
	isReady   bool
	placement

	mu  sync.Mutex // guards the fields below
	sum profile.Profile
	// bound is at least the largest sum, so that adding can skip overflow checks.
	bound      uint64
	overflowed bool
}

// placement leads from a part's sections to the sum.
type placement struct {
	spans   []span
	bitmaps []bitmapSpan
	// aliases has, in order, the indexes of the records that are left out because an earlier one has their counters.
	aliases      []int
	counterCount int
}

// sumIndex turns the index of a record in the file into its index in the sum. An alias has none.
func (p *placement) sumIndex(inFile int) (index int, isAlias bool) {
	aliasesBefore, isAlias := slices.BinarySearch(p.aliases, inFile)
	return inFile - aliasesBefore, isAlias
}

// span is counters that are adjacent both in the file and in the sum. A healthy part is one span.
type span struct {
	at    int64 // a byte offset within the section of counters
	count int
}

// bitmapSpan says where in the file's bitmap section the bitmap of sum.Extras[extra] starts.
type bitmapSpan struct {
	at    uint64
	extra uint32
}

// layOut gives the sum its records, with all counts zero.
// It returns the names of the records that point at the counters of another function.
func (img *image) layOut(h *Header, records *recordList, countAliases bool) (strays []uint64) {
	img.sum = profile.Profile{
		Kind:     h.Kind,
		Origin:   profile.Origin{Format: profile.Raw, Version: h.Version},
		BuildIDs: h.BuildIDs,
		Records:  make([]profile.Record, 0, records.count),
	}
	img.placement = placement{}
	claimed := newBitSet(h.counters.size / h.CounterSize())
	counterShift := bits.TrailingZeros64(uint64(h.CounterSize()))
	var aliasKeys hashtab.Index
	for i, r := range records.all {
		firstCounter := r.CountersAt >> counterShift
		// Each definition of a weak function has a record, but they share the counters.
		if claimed.has(firstCounter) && !countAliases {
			img.aliases = append(img.aliases, i)
			aliasKeys.Intern(aliasKey(r), i)
			continue
		}
		claimed.add(firstCounter)
		img.appendRecord(h, r)
	}
	img.sum.Counters = bulk.Zeros[uint64](img.counterCount)
	if len(img.aliases) == 0 {
		return nil
	}
	return img.strays(records, &aliasKeys)
}

type bitSet []uint64

func newBitSet(size int64) bitSet  { return make(bitSet, size/64+1) }
func (s bitSet) has(i uint64) bool { return s[i/64]&(1<<(i%64)) != 0 }
func (s bitSet) add(i uint64)      { s[i/64] |= 1 << (i % 64) }

// strays names the records that share counters, though not with a record of their own name.
// aliasKeys leads from an aliasKey to the first alias that has it.
func (img *image) strays(records *recordList, aliasKeys *hashtab.Index) (names []uint64) {
	hasOriginal := map[int]bool{}
	var aliases []Record
	for i, record := range records.all {
		if _, isAlias := img.sumIndex(i); isAlias {
			aliases = append(aliases, *record)
		} else if alias, isShared := aliasKeys.Get(aliasKey(record)); isShared {
			hasOriginal[alias] = true
		}
	}
	for i := range aliases {
		alias, _ := aliasKeys.Get(aliasKey(&aliases[i]))
		if !hasOriginal[alias] {
			names = append(names, aliases[i].NameHash)
		}
	}
	return names
}

// aliasKey is equal for records with the same name and the same counters.
func aliasKey(r *Record) uint64 { return hashtab.Mix(r.NameHash, r.CountersAt) }

// appendRecord gives a function its place in the sum. A timestamp is no count, and gets none.
func (img *image) appendRecord(h *Header, r *Record) {
	skipped := h.timestampSlots()
	own := bulk.Extend(&img.sum.Records)
	own.NameHash = r.NameHash
	own.Hash = r.Hash
	own.Start = uint32(img.counterCount)
	own.Len = r.Counters - skipped
	size := h.CounterSize()
	img.appendSpan(span{at: int64(r.CountersAt) + int64(skipped)*size, count: int(own.Len)}, size)
	if r.BitmapBytes > 0 || r.hasSites() {
		var extra profile.Extra
		if r.BitmapBytes > 0 {
			extra.Bitmap = make([]byte, r.BitmapBytes)
			img.bitmaps = append(img.bitmaps, bitmapSpan{at: r.BitmapAt, extra: uint32(len(img.sum.Extras))})
		}
		img.sum.Extras = append(img.sum.Extras, extra)
		own.Extra = uint32(len(img.sum.Extras))
	}
}

// appendSpan lengthens the last span if the next one starts where it ends.
func (img *image) appendSpan(next span, counterSize int64) {
	img.counterCount += next.count
	if len(img.spans) > 0 {
		last := &img.spans[len(img.spans)-1]
		if last.at+int64(last.count)*counterSize == next.at {
			last.count += next.count
			return
		}
	}
	img.spans = append(img.spans, next)
}

// keepAddresses notes where the function of each record of the sum was in this run.
func (img *image) keepAddresses(records *recordList) {
	for i, record := range records.all {
		if _, isAlias := img.sumIndex(i); !isAlias {
			img.sum.Addresses = append(img.sum.Addresses, record.address)
		}
	}
}

// gather decodes one run's counters into counts, in the order of the sum.
// It returns them all ORed together, which no count exceeds.
func (img *image) gather(h *Header, w *window, counts []uint64) (union uint64) {
	if len(img.spans) > 1 {
		// Spans may come in any order.
		w.get(h.counters)
	}
	size := int(h.CounterSize())
	for _, s := range img.spans {
		for _, data := range w.chunks(extent{at: h.counters.at + s.at, size: int64(s.count * size)}, size) {
			n := len(data) / size
			union |= h.decodeCounts(data, counts[:n])
			counts = counts[n:]
		}
	}
	return union
}

// decodeCounts fills counts from adjacent counters, and returns them all ORed together.
func (h *Header) decodeCounts(data []byte, counts []uint64) (union uint64) {
	switch {
	case h.Kind.Has(profile.SingleByte):
		for i := range counts {
			counts[i] = 0
			if data[i] == 0 { // The program clears a byte to mark it.
				counts[i] = 1
				union = 1
			}
		}
	case h.Order == wire.Big:
		for i := range counts {
			counts[i] = binary.BigEndian.Uint64(data[8*i:])
			union |= counts[i]
		}
	default:
		for i := range counts {
			count := binary.LittleEndian.Uint64(data[8*i : 8*i+8])
			counts[i] = count
			union |= count
		}
	}
	return union
}

// run is what one part of a file counted.
type run struct {
	counts  []uint64 // as gather leaves them
	union   uint64
	bitmap  []byte // the whole section, or as much as the file has
	values  []recordSites
	damaged []profile.DamagedRecord
}

// add includes a run in the sum, and keeps only its damaged records. Readers may call it at once.
func (img *image) add(r *run, in *Input) {
	img.mu.Lock()
	defer img.mu.Unlock()
	img.addCounts(r.counts, r.union, in.Weight)
	img.addBitmaps(r.bitmap)
	img.addValues(r.values, in.Weight)
	img.sum.Damaged = append(img.sum.Damaged, r.damaged...)

	origin := &img.sum.Origin
	if origin.Files == 0 || in.Path < origin.Path {
		origin.Path = in.Path
	}
	if origin.Files == 0 || in.Order < origin.Order {
		origin.Order = in.Order
	}
	origin.Files++
}

// addCounts checks each sum for overflow only once the bound says that one is possible.
func (img *image) addCounts(counts []uint64, union, weight uint64) {
	high, largestStep := bits.Mul64(union, weight)
	if high != 0 {
		largestStep = profile.MaxCount
	}
	img.bound = profile.Add(img.bound, largestStep)
	if img.bound == profile.MaxCount {
		if profile.AddCounts(img.sum.Counters, counts, weight) {
			img.overflowed = true
		}
		return
	}
	sums := img.sum.Counters[:len(counts)]
	for i, count := range counts {
		sums[i] += count * weight
	}
}

// addBitmaps passes over the bitmaps that a truncated section does not have whole.
func (img *image) addBitmaps(section []byte) {
	for _, s := range img.bitmaps {
		sum := img.sum.Extras[s.extra].Bitmap
		if bitmap, whole := wire.Slice(section, s.at, uint64(len(sum))); whole {
			profile.OrBitmap(sum, bitmap)
		}
	}
}

func (img *image) addValues(values []recordSites, weight uint64) {
	for i := range values {
		index, isAlias := img.sumIndex(values[i].index)
		if isAlias {
			continue
		}
		record := &img.sum.Records[index]
		img.sum.Extras[record.Extra-1].AddSites(&values[i].sites, weight)
	}
}

// addTrace includes one run's order of first calls. Readers may call it at once.
func (img *image) addTrace(trace profile.Trace) {
	img.mu.Lock()
	defer img.mu.Unlock()
	img.sum.Traces.Sample = append(img.sum.Traces.Sample, trace)
	img.sum.Traces.Seen++
}
