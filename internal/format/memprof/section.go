package memprof

import (
	"slices"

	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/wire"
)

// item is an encoded record, frame or stack.
type item struct {
	key  uint64
	data []byte
}

// section is the bytes of a heap profile as they are written. It starts at offset base of the indexed profile.
type section struct {
	base  uint64
	bytes []byte
}

// offset is where in the indexed profile the next byte goes.
func (s *section) offset() uint64 { return s.base + uint64(len(s.bytes)) }

func (s *section) writeWords(words ...uint64) { s.bytes = appendWords(s.bytes, words...) }

// writeArray writes the items end to end, without their keys.
func (s *section) writeArray(items []item) {
	for _, it := range items {
		s.bytes = append(s.bytes, it.data...)
	}
}

// writeTable writes the items as a hash table: the buckets, and then their index.
func (s *section) writeTable(items []item, sizes keySizes) tableAt {
	table := tableAt{items: s.offset()}
	buckets := spread(items)
	bucketOffsets := make([]uint64, len(buckets)) // An empty bucket has 0.
	for i, bucket := range buckets {
		if len(bucket) > 0 {
			bucketOffsets[i] = s.offset()
			s.writeBucket(bucket, sizes)
		}
	}
	table.index = wire.AlignUp(s.offset(), 8)
	s.bytes = append(s.bytes, make([]byte, table.index-s.offset())...)
	s.writeWords(uint64(len(buckets)), uint64(len(items)))
	s.writeWords(bucketOffsets...)
	return table
}

// writeBucket writes the newest item first.
func (s *section) writeBucket(bucket []item, sizes keySizes) {
	const keySize = 8
	s.bytes = le.AppendUint16(s.bytes, uint16(len(bucket)))
	for _, it := range slices.Backward(bucket) {
		s.writeWords(it.key) // A key is its own hash.
		if sizes == withKeySizes {
			s.writeWords(keySize)
		}
		s.writeWords(uint64(len(it.data)), it.key)
		s.bytes = append(s.bytes, it.data...)
	}
}

// hashBuckets has the items of each bucket, the newest last.
type hashBuckets [][]item

// spread puts the items into buckets. It goes through the sizes that LLVM's table grows by: each
// step reorders the items of a bucket, and that shows in the order in which tools list the records.
func spread(items []item) hashBuckets {
	const initialSize = 64
	buckets := make(hashBuckets, initialSize)
	for i, it := range items {
		if threeQuartersFull := 4*(i+1) >= 3*len(buckets); threeQuartersFull {
			buckets = buckets.resized(2 * len(buckets))
		}
		buckets.add(it)
	}
	return buckets.resized(hashtab.BucketsOnDisk(len(items)))
}

func (b hashBuckets) add(it item) {
	i := it.key % uint64(len(b))
	b[i] = append(b[i], it)
}

func (b hashBuckets) resized(size int) hashBuckets {
	if size == len(b) {
		return b
	}
	resized := make(hashBuckets, size)
	for _, bucket := range b {
		for _, it := range slices.Backward(bucket) {
			resized.add(it)
		}
	}
	return resized
}
