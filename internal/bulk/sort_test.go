package bulk

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSortAgreesWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	highHalf := func(n *uint64) uint32 { return uint32(*n >> 32) }
	var sorter Sorter[uint64]
	for range 500 {
		items := make([]uint64, random.IntN(300))
		shift := random.IntN(64)
		for i := range items {
			items[i] = random.Uint64() >> shift
		}
		want := slices.Sorted(slices.Values(items))
		sorter.Sort(items, highHalf, cmp.Compare)
		if !slices.Equal(items, want) {
			t.Fatalf("got %v, want %v", items, want)
		}
	}
}
