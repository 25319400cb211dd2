package hashtab

import (
	"testing"

	"github.com/profcov/profcov/internal/testkit"
)

func TestIndexAgreesWithAMap(t *testing.T) {
	random := testkit.Random(1)
	var index Index
	want := map[uint64]int{}
	for range 5000 {
		// Keys repeat, include 0, and often differ in only one half.
		key := random.Uint64N(50)<<32 | random.Uint64N(50)
		_, known := want[key]
		if index.Has(key) != known {
			t.Fatalf("Has(%#x) is %v", key, !known)
		}
		next := len(want)
		if !known {
			want[key] = next
		}
		if got, isNew := index.Intern(key, next); got != want[key] || isNew == known {
			t.Fatalf("Intern(%#x) = %d, %v; want %d, %v", key, got, isNew, want[key], !known)
		}
	}
}

func TestSetReplacesAndResetForgets(t *testing.T) {
	var index Index
	index.Intern(7, 1)
	index.Set(7, 0)
	if value, found := index.Get(7); value != 0 || !found {
		t.Errorf("after Set: %d, %v", value, found)
	}
	index.Reset(0)
	index.Intern(8, 1)
	if index.Has(7) {
		t.Error("a key outlived Reset")
	}
}

func TestMixKeepsSmallFieldsAndTheirOrderApart(t *testing.T) {
	keys := map[uint64]bool{}
	for a := range uint64(100) {
		for b := range uint64(100) {
			keys[Mix(Mix(0, a), b)] = true
		}
	}
	if len(keys) != 100*100 {
		t.Errorf("only %d distinct keys", len(keys))
	}
}

func TestBucketsOnDisk(t *testing.T) {
	for items, want := range map[int]int{0: 1, 2: 1, 3: 8, 5: 8, 6: 16, 1000: 2048} {
		if got := BucketsOnDisk(items); got != want {
			t.Errorf("%d items get %d buckets, want %d", items, got, want)
		}
	}
}
