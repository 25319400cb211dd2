package bulk

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSortAgreesWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var s Sorter[uint64]
	for range 500 {
		items, shift := make([]uint64, random.IntN(300)), random.IntN(64)
		for i := range items {
			items[i] = random.Uint64() >> shift
		}
		want := slices.Sorted(slices.Values(items))
		if s.Sort(items, func(n *uint64) uint32 { return uint32(*n >> 32) }, cmp.Compare); !slices.Equal(items, want) {
			t.Fatalf("got %v, want %v", items, want)
		}
	}
}
