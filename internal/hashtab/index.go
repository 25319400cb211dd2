// Package hashtab indexes items by keys that are already 64-bit hashes. It is
// several times faster than a Go map for this, and holds no pointers.
package hashtab

import (
	"math/bits"
	"math/rand/v2"

	"github.com/profcov/profcov/internal/bulk"
)

// seed keeps the keys of a file from choosing their slots.
var seed = rand.Uint64()

type slot struct {
	low, high uint32 // the key, split so that a slot takes 12 bytes
	value     uint32 // plus one; 0 is an empty slot
}

// Index maps keys to small integers. The zero value is empty and ready.
type Index struct {
	slots []slot
	used  int
}

// Reserve makes room for n keys in all.
func (x *Index) Reserve(n int) {
	if n*3 < len(x.slots)*2 {
		return
	}
	old := x.slots
	x.slots = bulk.Zeros[slot](1 << bits.Len(uint(max(n*3/2, 8))))
	for _, s := range old {
		if s.value != 0 {
			*x.find(uint64(s.high)<<32 | uint64(s.low)) = s
		}
	}
}

// Reset empties the index and sizes it for n keys, reusing its memory.
func (x *Index) Reset(n int) {
	size := 1 << bits.Len(uint(max(n*3/2, 8)))
	x.slots = bulk.Grow(x.slots[:0], size)[:size]
	clear(x.slots)
	x.used = 0
}

func (x *Index) find(key uint64) *slot {
	mask := uint64(len(x.slots) - 1)
	high, low := bits.Mul64(key^seed, 0x9e3779b97f4a7c15)
	for i := high ^ low>>32; ; i++ {
		s := &x.slots[i&mask]
		if s.value == 0 || s.low == uint32(key) && s.high == uint32(key>>32) {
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
func (x *Index) Intern(key uint64, value int) (stored int, isNew bool) {
	if (x.used+1)*3 >= len(x.slots)*2 {
		x.Reserve(x.used + 1)
	}
	s := x.find(key)
	if s.value != 0 {
		return int(s.value) - 1, false
	}
	*s = slot{uint32(key), uint32(key >> 32), uint32(value) + 1}
	x.used++
	return value, true
}

// Set replaces the value of a key that is present.
func (x *Index) Set(key uint64, value int) { x.find(key).value = uint32(value) + 1 }

// Mix folds a value into a running hash, to make one key of several fields.
func Mix(hash, value uint64) uint64 {
	hash = (bits.RotateLeft64(hash, 29)*0x9fb21c651e98df25 + 0x2545f4914f6cdd1d) ^ value
	hash = (hash ^ hash>>32) * 0xd6e8feb86659fd93
	return hash ^ hash>>32
}
