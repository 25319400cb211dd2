package profraw

import (
	"encoding/binary"
	"slices"

	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/wire"
)

// Share is what one part of a file added to the sum of its binary. It has only the functions
// that ran, and borrows all else from the sum, so that those of thousands of tests fit in memory.
type Share struct {
	sum *profile.Profile
	// ran has, for each function, the index of its record in the sum, its counts and its bitmap.
	ran     []byte
	damaged []profile.DamagedRecord
}

// shareOf reads only what never changes in the sum, and so needs no lock. It may use the buffer.
func (img *image) shareOf(r *run, buffer []byte) (share Share, used []byte) {
	isSet := func(count uint64) bool { return count != 0 }
	bitmaps := img.bitmaps
	for i := range img.sum.Records {
		record := &img.sum.Records[i]
		var bitmap []byte
		if len(bitmaps) > 0 && bitmaps[0].extra+1 == record.Extra {
			bitmap, _ = wire.Slice(r.bitmap, bitmaps[0].at, uint64(len(img.sum.Bitmap(record))))
			bitmaps = bitmaps[1:]
		}
		counts := r.counts[record.Start : record.Start+record.Len]
		if !slices.ContainsFunc(counts, isSet) {
			continue
		}
		buffer = binary.AppendUvarint(buffer, uint64(i))
		for _, count := range counts {
			buffer = binary.AppendUvarint(buffer, count)
		}
		buffer = binary.AppendUvarint(buffer, uint64(len(bitmap)))
		buffer = append(buffer, bitmap...)
	}
	return Share{sum: &img.sum, ran: slices.Clone(buffer), damaged: r.damaged}, buffer
}

// Sum returns the sum that the share is a part of.
func (s Share) Sum() *profile.Profile { return s.sum }

// Profile returns the share without value sites and idle functions. Call it once all reading is done.
func (s Share) Profile() *profile.Profile {
	alone := &profile.Profile{Kind: s.sum.Kind, Origin: s.sum.Origin, BuildIDs: s.sum.BuildIDs, Damaged: s.damaged}
	rest := s.ran
	next := func() uint64 {
		value, size := binary.Uvarint(rest)
		rest = rest[size:]
		return value
	}
	var counts []uint64
	for len(rest) > 0 {
		record := &s.sum.Records[next()]
		counts = counts[:0]
		for range record.Len {
			counts = append(counts, next())
		}
		size := next()
		alone.Append(record.NameHash, record.Hash, counts, profile.Extra{Bitmap: rest[:size:size]})
		rest = rest[size:]
	}
	return alone
}
