package llvmcompat

import (
	"math"

	"github.com/profcov/profcov/internal/heap"
)

// withRandomHotness returns a heap profile in which each allocation is made cold or not by the toss of a coin.
// Compiler developers use that to test the cloning of contexts. The original stays as it is.
func withRandomHotness(p *heap.Profile, seed uint32) *heap.Profile {
	random := newCRandom(seed)
	tossed := &heap.Profile{Fields: p.Fields, Accesses: p.Accesses}
	for _, record := range p.Records {
		own := tossed.Record(record.Function)
		own.CallSites = record.CallSites
		for _, original := range record.Allocations {
			allocation := *original
			var lifetime, density uint64 = 0, math.MaxUint64
			if isCold := random.next()%2 == 1; isCold {
				lifetime, density = math.MaxUint64, 0
			}
			allocation.Stats[heap.Lifetime] = lifetime
			allocation.Stats[heap.LifetimeDensity] = density
			own.Allocations = append(own.Allocations, &allocation)
		}
	}
	return tossed
}

// cRandom gives the numbers of glibc's rand, so that a seed means what it does to LLVM on Linux.
// Each is the sum of those 3 and 31 places before it.
type cRandom struct {
	history [31]uint32
	at      int
}

func newCRandom(seed uint32) *cRandom {
	const multiplier, modulus, discarded = 16807, math.MaxInt32, 310
	r := &cRandom{at: 3}
	value := int64(int32(seed))
	for i := range r.history {
		r.history[i] = uint32(value)
		value = (value*multiplier%modulus + modulus) % modulus
	}
	for range discarded {
		r.next()
	}
	return r
}

func (r *cRandom) next() uint32 {
	size := len(r.history)
	sum := r.history[r.at] + r.history[(r.at+size-3)%size]
	r.history[r.at] = sum
	r.at = (r.at + 1) % size
	return sum >> 1
}
