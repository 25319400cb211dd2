package profile

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/hashtab"
)

// batchSize is how many places of a large table are fetched from memory together.
const batchSize = 128

// NameSet numbers the hashes of names in the order of their arrival. The zero value is empty and ready.
// It is for one goroutine, even to look names up.
//
// Programs that share an object file list its functions in one order. So the set first tries the name
// that followed the last one, and seldom needs its index, which is too large for the processor's cache.
type NameSet struct {
	hashes []uint64
	index  hashtab.Index
	// next is the number that is likely to be asked for next.
	next int
	// counters adds up the counters of the first record of each name.
	counters int
	// filter is nil while names may be added.
	filter NameFilter
}

// NamesThatRan returns the functions that ran in any of the profiles, under any of their hashes.
func NamesThatRan(profiles []*Profile) *NameSet {
	s := new(NameSet)
	for _, p := range profiles {
		// This is a guess. The set grows if more have run.
		s.reserve(len(p.Records) / 2)
		s.addAll(p, true)
	}
	s.filter = newNameFilter(s.hashes)
	return s
}

// reserve makes room for n names in all.
func (s *NameSet) reserve(n int) {
	s.index.Reserve(n)
	s.hashes = bulk.Grow(s.hashes, n-len(s.hashes))
}

// addAll includes the names of a profile's records, or of those that ran.
func (s *NameSet) addAll(p *Profile, onlyIfRan bool) {
	unexpected := make([]*Record, 0, batchSize)
	for i := range p.Records {
		record := &p.Records[i]
		if s.isNext(record.NameHash) || onlyIfRan && !p.Ran(record) {
			continue
		}
		unexpected = append(unexpected, record)
		if len(unexpected) == batchSize {
			s.addBatch(unexpected)
			unexpected = unexpected[:0]
		}
	}
	s.addBatch(unexpected)
}

func (s *NameSet) addBatch(records []*Record) {
	for _, record := range records {
		s.index.Warm(record.NameHash)
	}
	for _, record := range records {
		number, isNew := s.index.Intern(record.NameHash, len(s.hashes))
		if isNew {
			s.hashes = bulk.Append(s.hashes, record.NameHash)
			s.counters += int(record.Len)
		}
		s.next = number + 1
	}
}

// isNext reports whether a name is the expected one, and then expects the one after it.
func (s *NameSet) isNext(nameHash uint64) bool {
	if s.next >= len(s.hashes) || s.hashes[s.next] != nameHash {
		return false
	}
	s.next++
	return true
}

// Filter returns the filter of a set that comes from NamesThatRan. Other goroutines may use it beside the set.
func (s *NameSet) Filter() NameFilter { return s.filter }

// NameFilter has a few bits set for each of some names. It turns most others away, and is small and read-only.
type NameFilter []uint64

func newNameFilter(nameHashes []uint64) NameFilter {
	const namesPerWord = 8
	f := make(NameFilter, 1<<bits.Len(uint(len(nameHashes)/namesPerWord)))
	for _, nameHash := range nameHashes {
		word, mask := f.bitsOf(nameHash)
		*word |= mask
	}
	return f
}

// bitsOf returns the bits that stand for a name. All parts of an MD5 are as good as random.
func (f NameFilter) bitsOf(nameHash uint64) (word *uint64, mask uint64) {
	mask = 1<<(nameHash>>58) | 1<<(nameHash>>52&63) | 1<<(nameHash>>46&63)
	return &f[nameHash&uint64(len(f)-1)], mask
}

// MayHave is true for each of the names, and for a few in a hundred others.
func (f NameFilter) MayHave(nameHash uint64) bool {
	word, mask := f.bitsOf(nameHash)
	return *word&mask == mask
}

// Among gives the records whose names are in the set, each with the number of its name.
func (s *NameSet) Among(records []Record) iter.Seq2[*Record, int] {
	return func(yield func(*Record, int) bool) {
		var places [batchSize]uint8
		for batch := range slices.Chunk(records, batchSize) {
			for _, place := range s.candidates(batch, &places) {
				record := &batch[place]
				if number, found := s.find(record.NameHash); found && !yield(record, number) {
					return
				}
			}
		}
	}
}

// candidates returns the places of the records that pass the filter.
// Its loop has no branch on what it loads, and so waits for many loads at once.
func (s *NameSet) candidates(batch []Record, places *[batchSize]uint8) []uint8 {
	if s.filter == nil {
		for i := range batch {
			places[i] = uint8(i)
		}
		return places[:len(batch)]
	}
	count := 0
	for i := range batch {
		places[count] = uint8(i)
		passed := 0
		if s.filter.MayHave(batch[i].NameHash) {
			passed = 1
		}
		count += passed
	}
	return places[:count]
}

func (s *NameSet) find(nameHash uint64) (number int, found bool) {
	if s.isNext(nameHash) {
		return s.next - 1, true
	}
	number, found = s.index.Get(nameHash)
	if found {
		s.next = number + 1
	}
	return number, found
}
