// Package hashtab indexes items by keys that are already 64-bit hashes. The items stay in a slice of the
// caller's, and an [Index] says where. It holds no pointers, so the collector never scans it.
//
// Two things whose keys agree in all 64 bits are taken to be the same.
package hashtab

import (
	"math/bits"
	"math/rand/v2"

	"github.com/profcov/profcov/internal/bulk"
)

// seed keeps the keys of a file from choosing their slots.
var seed = rand.Uint64()

type slot struct {
	// low and high are the key, split so that a slot takes 12 bytes.
	low, high uint32
	// value is stored plus one, so that 0 marks an empty slot.
	value uint32
}

func (s *slot) key() uint64 { return uint64(s.high)<<32 | uint64(s.low) }

// Index maps keys to integers from 0 to 2^32-2. Many goroutines may read it while none writes.
// The zero value is empty and ready.
type Index struct {
	// slots has a length that is a power of two, and is less than two thirds full.
	slots []slot
	used  int
	// warmed keeps the compiler from dropping the loads of Warm.
	warmed uint32
}

// slotsFor returns the size of a table for n keys.
func slotsFor(n int) int { return 1 << bits.Len(uint(max(n*3/2, 8))) }

func (x *Index) hasRoomFor(n int) bool { return n*3 < len(x.slots)*2 }

// Reserve makes room for n keys in all.
func (x *Index) Reserve(n int) {
	if x.hasRoomFor(n) {
		return
	}
	old := x.slots
	x.slots = bulk.Zeros[slot](slotsFor(n))
	for _, s := range old {
		if s.value != 0 {
			*x.find(s.key()) = s
		}
	}
}

// Reset empties the index and sizes it for n keys, reusing its memory.
func (x *Index) Reset(n int) {
	size := slotsFor(n)
	x.slots = bulk.Grow(x.slots[:0], size)[:size]
	clear(x.slots)
	x.used = 0
}

// scramble spreads keys over the slots, since some are only small numbers.
func scramble(key uint64) uint64 {
	const goldenRatio = 0x9e3779b97f4a7c15
	high, low := bits.Mul64(key^seed, goldenRatio)
	return high ^ low>>32
}

// Warm brings the slot of a key into the processor's cache, and counts as a write. A loop of these waits for
// many slots at once, where a loop of lookups in a large index waits for each in turn.
func (x *Index) Warm(key uint64) {
	// A search for a new key often goes on into the next line of the cache.
	const usualReach = 4
	if len(x.slots) > 0 {
		first, mask := scramble(key), uint64(len(x.slots)-1)
		x.warmed += x.slots[first&mask].value + x.slots[(first+usualReach)&mask].value
	}
}

// find returns the slot that has key, or the empty one where it belongs. It tries the slots in turn.
func (x *Index) find(key uint64) *slot {
	mask := uint64(len(x.slots) - 1)
	for i := scramble(key); ; i++ {
		s := &x.slots[i&mask]
		if s.value == 0 || (s.low == uint32(key) && s.high == uint32(key>>32)) {
			return s
		}
	}
}

// Get returns the value of key.
func (x *Index) Get(key uint64) (value int, found bool) {
	if x.used == 0 {
		return 0, false
	}
	s := x.find(key)
	return int(s.value) - 1, s.value != 0
}

// Has reports whether key is present.
func (x *Index) Has(key uint64) bool {
	_, found := x.Get(key)
	return found
}

// Intern returns the value of key, first storing the given one if key is new.
// Pass the length of a slice as value, and append the item if it is new.
func (x *Index) Intern(key uint64, value int) (stored int, isNew bool) {
	if !x.hasRoomFor(x.used + 1) {
		x.Reserve(x.used + 1)
	}
	s := x.find(key)
	if s.value != 0 {
		return int(s.value) - 1, false
	}
	*s = slot{low: uint32(key), high: uint32(key >> 32), value: uint32(value) + 1}
	x.used++
	return value, true
}

// Set replaces the value of a key that is present.
func (x *Index) Set(key uint64, value int) { x.find(key).value = uint32(value) + 1 }

// Mix folds a value into a running hash, to make one key of several fields. Their order matters.
// The result is the same in every run, so an output may be ordered by it.
func Mix(hash, value uint64) uint64 {
	hash = (bits.RotateLeft64(hash, 29)*0x9fb21c651e98df25 + 0x2545f4914f6cdd1d) ^ value
	hash = (hash ^ hash>>32) * 0xd6e8feb86659fd93
	return hash ^ hash>>32
}
