package linematch

import (
	"cmp"
	"slices"
)

// likeness is a pair of texts, with the share of the longer one's distinct lines that both have.
type likeness struct {
	before, after int
	share         float64
}

// mostHolders is the number of texts beyond which a line is too common to suggest a pair. It bounds the work.
const mostHolders = 16

// pairAlike pairs the texts that share at least half of their lines, the most alike first. Each is in one pair at most.
func pairAlike(before, after [][]uint32) []likeness {
	holders := map[uint32][]int{}
	distinct := make([][]uint32, len(before))
	for i, digests := range before {
		distinct[i] = telling(digests)
		for _, digest := range distinct[i] {
			holders[digest] = append(holders[digest], i)
		}
	}
	var candidates []likeness
	for i, digests := range after {
		own := telling(digests)
		for _, suspect := range likeliest(own, holders) {
			share := float64(countShared(own, distinct[suspect])) / float64(max(len(own), len(distinct[suspect])))
			if share >= 0.5 {
				candidates = append(candidates, likeness{before: suspect, after: i, share: share})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b likeness) int { return cmp.Compare(b.share, a.share) })
	var pairs []likeness
	beforeIsTaken, afterIsTaken := make([]bool, len(before)), make([]bool, len(after))
	for _, c := range candidates {
		if !beforeIsTaken[c.before] && !afterIsTaken[c.after] {
			beforeIsTaken[c.before] = true
			afterIsTaken[c.after] = true
			pairs = append(pairs, c)
		}
	}
	return pairs
}

// likeliest returns the few texts that hold the most of some lines.
func likeliest(digests []uint32, holders map[uint32][]int) (suspects []int) {
	votes := map[int]int{}
	for _, digest := range digests {
		if len(holders[digest]) > mostHolders {
			continue
		}
		for _, holder := range holders[digest] {
			if votes[holder] == 0 {
				suspects = append(suspects, holder)
			}
			votes[holder]++
		}
	}
	slices.SortFunc(suspects, func(a, b int) int { return cmp.Or(votes[b]-votes[a], a-b) })
	return suspects[:min(len(suspects), mostHolders)]
}

// telling returns the distinct digests, in order, without those of blank lines and braces.
func telling(digests []uint32) []uint32 {
	kept := slices.DeleteFunc(slices.Clone(digests), func(digest uint32) bool { return digest == 0 || isBrace(digest) })
	slices.Sort(kept)
	return slices.Compact(kept)
}

// countShared takes a sorted list as its second.
func countShared(some, sorted []uint32) (shared int) {
	for _, digest := range some {
		if _, isShared := slices.BinarySearch(sorted, digest); isShared {
			shared++
		}
	}
	return shared
}
