package hashtab

import "math/bits"

// BucketsOnDisk is the size of LLVM's stored hash tables: a power of two, at most three quarters full.
func BucketsOnDisk(items int) int {
	if items <= 2 {
		return 1
	}
	return 1 << bits.Len(uint(items*4/3))
}
