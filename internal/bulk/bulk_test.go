package bulk

import (
	"slices"
	"testing"
)

func TestGrowKeepsItemsAndMovesThemOnlyWhenItMust(t *testing.T) {
	items := Grow([]int{1, 2, 3}, 100)
	if !slices.Equal(items, []int{1, 2, 3}) || cap(items) < 103 {
		t.Fatalf("got %v with room for %d", items, cap(items))
	}
	if again := Append(items, 4); &again[0] != &items[0] {
		t.Error("the items moved although there was room")
	}
}

func TestSlicesOfASlabDoNotOverlap(t *testing.T) {
	var slab Slab[int]
	var clones [][]int
	for n := range 600 {
		clones = append(clones, slab.Clone(slices.Repeat([]int{n}, n)))
	}
	for n := range clones {
		clones[n] = append(clones[n], n)
	}
	for n, clone := range clones {
		if !slices.Equal(clone, slices.Repeat([]int{n}, n+1)) {
			t.Fatalf("slice %d is %v", n, clone)
		}
	}
	if slab.Make(0) == nil {
		t.Error("an empty slice is nil")
	}
}

func TestAnArenaGivesZerosAgainAfterReset(t *testing.T) {
	var arena Arena[int]
	for range 3 {
		first, second := arena.Make(2), arena.Make(3)
		if !slices.Equal(slices.Concat(first, second), make([]int, 5)) {
			t.Fatalf("got %v and %v", first, second)
		}
		copy(first, []int{1, 2})
		copy(second, []int{3, 4, 5})
		if !slices.Equal(first, []int{1, 2}) {
			t.Fatalf("the second slice has overwritten the first: %v", first)
		}
		arena.Reset()
	}
}

func TestExtendGivesAZeroItemInUsedRoom(t *testing.T) {
	items := []int{1, 2}[:1]
	if added := Extend(&items); *added != 0 {
		t.Errorf("the new item is %d", *added)
	}
	*Extend(&items) = 3
	if !slices.Equal(items, []int{1, 0, 3}) {
		t.Errorf("got %v", items)
	}
}
