package llvmcompat

import (
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/sample"
)

// tableSizes are the numbers of buckets that a hash table of GNU's C++ library goes through. It grows when it is full.
var tableSizes = []int{13, 29, 59, 127, 257, 541, 1109, 2357, 5087, 10273, 20753, 42043, 85229, 172933, 351061,
	712697, 1447153, 2938679, 5967347}

// inTableOrder returns the profile with its functions in the order of LLVM's hash table, had they been put into it
// one by one. That order breaks ties in LLVM's output. Contexts stay as they are: their hash depends on LLVM's build.
func inTableOrder(p *sample.Profile) *sample.Profile {
	if p.Contexts {
		return p
	}
	ordered := *p
	ordered.Functions = slices.Clone(p.Functions)
	for _, size := range tableSizes {
		fillTable(ordered.Functions[:min(size, len(p.Functions))], size)
		if size >= len(p.Functions) {
			break
		}
	}
	return &ordered
}

// fillTable puts functions in the order of a table with that many buckets. The bucket that was last to get its first
// function comes first, and so does the last function of each bucket.
func fillTable(functions []*sample.Function, buckets int) {
	type entry struct {
		function *sample.Function
		// opened is the position of the first function of its bucket.
		opened int
	}
	openedAt := map[uint64]int{}
	entries := make([]entry, len(functions))
	for i, f := range functions {
		bucket := f.Name.Hash() % uint64(buckets)
		if _, isOpen := openedAt[bucket]; !isOpen {
			openedAt[bucket] = i
		}
		entries[i] = entry{f, openedAt[bucket]}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.opened, b.opened) })
	for i, e := range entries {
		functions[len(functions)-1-i] = e.function
	}
}
