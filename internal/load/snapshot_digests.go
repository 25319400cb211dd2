package load

// This file notices a snapshot that is given beside the inputs that it was saved from.
//
// Each shard keeps a digest of the counts in its profiles, and one of those in its gcov and LCOV files. A digest is
// the sum of all counts, each times a number that stands for its place. So it depends neither on the order of the
// inputs, nor on whether they were merged first.

import (
	"fmt"
	"path"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/symtab"
)

// CountDigests returns the digests of some runs and of the line counts that came from no snapshot.
// A kind of input in which nothing ran has none.
func CountDigests(runs []Run, lines *LineCounts) (digests []string) {
	for _, digest := range []uint64{digestOfRuns(runs), lines.ownDigest} {
		if digest != 0 {
			digests = append(digests, fmt.Sprintf("%016x", digest))
		}
	}
	return digests
}

func digestOfRuns(runs []Run) (digest uint64) {
	for _, run := range runs {
		for i := range run.Records {
			record := &run.Records[i]
			for index, count := range run.Counts(record) {
				digest += count * weightOfPlace(record.NameHash^record.Hash, uint64(index))
			}
		}
	}
	return digest
}

// digest goes by the base names of the sources, which are the same in every checkout.
func (s lineSum) digest() (digest uint64) {
	for source, sum := range s {
		name := symtab.Hash(path.Base(source))
		for _, flat := range sum.Flats {
			for _, line := range flat.Lines {
				digest += line.Count * weightOfPlace(name, uint64(line.Number))
			}
		}
	}
	return digest
}

// weightOfPlace returns an odd number that looks random. Snapshots hold sums of these, so it must not change.
func weightOfPlace(owner, index uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	weight := (owner + index*odd) * odd
	weight = (weight ^ weight>>32) * odd
	return (weight ^ weight>>32) | 1
}

// ExplainCountedTwice warns of each snapshot with a shard whose counts are exactly those of the other inputs.
func (s *Saved) ExplainCountedTwice(runs []Run, lines *LineCounts) diag.List {
	if len(s.digestHolders) == 0 {
		return nil
	}
	var holders []string
	for _, digest := range CountDigests(runs, lines) {
		if holder, isHeld := s.digestHolders[digest]; isHeld {
			holders = append(holders, holder)
		}
	}
	return diag.Warnf(diag.SnapshotRepeated,
		"a snapshot seems to be saved from the other inputs, so their counts are added twice").
		WithItems(slices.Compact(holders)).WithFix("give either the snapshot, or the inputs that it was saved from").IfAny()
}
