package profdata

import (
	"cmp"
	"context"
	"iter"
	"math/bits"
	"runtime"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/profile"
)

const (
	// bucketsPerRange makes the work on one range fit in the processor's cache.
	bucketsPerRange  = 1024
	bucketHeaderSize = 2
	// The index is u64 buckets | u64 items | u64 offset of each bucket, or 0 if it is empty.
	indexHeaderSize = 16
)

// table is the hash table of a profile. An item of it is the records of one name.
type table struct {
	buckets, items int
	ranges         []bucketRange
}

// bucketRange is the records of some neighbouring buckets. Ranges are sorted, measured and encoded in parallel.
type bucketRange struct {
	// records are in the order of the file, and names has the name of each.
	records []profile.Record
	names   []string
	// size is that of its buckets, once they are encoded.
	size int
}

func (t *table) bucketOf(r *profile.Record) int { return int(r.NameHash & uint64(t.buckets-1)) }

// arrange sorts the records of a profile in place, into a table of the size that their names call for.
func arrange(ctx context.Context, p *profile.Profile) *table {
	// Only sorting shows how many names there are. Nearly always, each record has its own.
	t := &table{buckets: hashtab.BucketsOnDisk(len(p.Records))}
	t.sort(ctx, p)
	if buckets := hashtab.BucketsOnDisk(t.items); buckets != t.buckets {
		t = &table{buckets: buckets}
		t.sort(ctx, p)
	}
	return t
}

// sort orders the records by bucket, and within one by their name hashes with the bits reversed. It counts the items.
func (t *table) sort(ctx context.Context, p *profile.Profile) {
	t.deal(p.Records)
	bucketOf := func(r *profile.Record) uint32 { return uint32(t.bucketOf(r)) }
	compare := func(a, b profile.Record) int {
		if a.NameHash == b.NameHash {
			return p.CompareVariants(&a, &b)
		}
		return cmp.Or(
			cmp.Compare(t.bucketOf(&a), t.bucketOf(&b)),
			cmp.Compare(bits.Reverse64(a.NameHash), bits.Reverse64(b.NameHash)),
		)
	}
	sorters := make([]bulk.Sorter[profile.Record], par.Workers(ctx))
	items := make([]int, len(t.ranges))
	par.Each(ctx, len(t.ranges), func(worker, i int) {
		sorters[worker].Sort(t.ranges[i].records, bucketOf, compare)
		items[i] = countItems(t.ranges[i].records)
	})
	for _, n := range items {
		t.items += n
	}
}

// deal moves each record into its range, in place.
func (t *table) deal(records []profile.Record) {
	rangeOf := func(r *profile.Record) int { return t.bucketOf(r) / bucketsPerRange }
	t.ranges = make([]bucketRange, max(1, t.buckets/bucketsPerRange))
	sizes := make([]int, len(t.ranges))
	for i := range records {
		sizes[rangeOf(&records[i])]++
	}
	// undealt has the end of each range, whose records may still belong elsewhere.
	undealt := make([][]profile.Record, len(t.ranges))
	for i, size := range sizes {
		t.ranges[i].records = records[:size]
		undealt[i] = records[:size]
		records = records[size:]
	}
	for i := range undealt {
		// A displaced record waits for the next sweep, so that no swap waits for the one before.
		for len(undealt[i]) > 0 {
			sweep := undealt[i]
			for j := range sweep {
				home := &undealt[rangeOf(&sweep[j])]
				sweep[j], (*home)[0] = (*home)[0], sweep[j]
				*home = (*home)[1:]
			}
		}
	}
}

func countItems(sorted []profile.Record) (items int) {
	for i := range sorted {
		if i == 0 || sorted[i].NameHash != sorted[i-1].NameHash {
			items++
		}
	}
	return items
}

// eachItem gives the name and the records of each item.
func (s bucketRange) eachItem(yield func(string, []profile.Record) bool) {
	for start, end := 0, 0; start < len(s.records); start = end {
		for end < len(s.records) && s.records[end].NameHash == s.records[start].NameHash {
			end++
		}
		if !yield(s.names[start], s.records[start:end]) {
			return
		}
	}
}

// eachBucket gives the number and the contents of each bucket of a range that is not empty.
func (t *table) eachBucket(s *bucketRange) iter.Seq2[int, bucketRange] {
	return func(yield func(int, bucketRange) bool) {
		for start, end := 0, 0; start < len(s.records); start = end {
			bucket := t.bucketOf(&s.records[start])
			for end < len(s.records) && t.bucketOf(&s.records[end]) == bucket {
				end++
			}
			if !yield(bucket, bucketRange{records: s.records[start:end], names: s.names[start:end]}) {
				return
			}
		}
	}
}

// warm brings the names and the counters of a range into the processor's cache. They lie all over
// the memory, and this loop waits for many at once, where encoding would wait for each in turn.
func (s *bucketRange) warm(p *profile.Profile) {
	var sum uint64
	for i, name := range s.names {
		if name != "" {
			sum += uint64(name[0]) + uint64(name[len(name)-1])
		}
		if counts := p.Counts(&s.records[i]); len(counts) > 0 {
			sum += counts[0] + counts[len(counts)-1]
		}
	}
	runtime.KeepAlive(sum)
}
