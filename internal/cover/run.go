package cover

import "github.com/profcov/profcov/internal/profile"

// Run is what the profiles hold for an instance. Every list of counts is as long as its shape needs.
// A program only reads it.
type Run struct {
	// Counts is indexed by counter. It is nil if all runs were damaged.
	Counts []uint64
	// rare is nil for most, which keeps a run below half the size.
	rare *rareCounts
}

type rareCounts struct {
	bitmap  []byte
	damaged [][]uint64
}

// Bitmap has a bit for each MC/DC test vector that ran.
func (r *Run) Bitmap() []byte {
	if r.rare == nil {
		return nil
	}
	return r.rare.bitmap
}

// Damaged has the counts of runs in which some are profile.Unknown.
func (r *Run) Damaged() [][]uint64 {
	if r.rare == nil {
		return nil
	}
	return r.rare.damaged
}

// AddBitmap includes the test vectors of a bitmap, which it does not keep.
func (r *Run) AddBitmap(bitmap []byte) {
	if len(bitmap) > 0 {
		r.makeRare()
		r.rare.bitmap = profile.OrBitmap(r.rare.bitmap, bitmap)
	}
}

// AddDamaged includes the counts of some damaged runs, and keeps their lists.
func (r *Run) AddDamaged(counts ...[]uint64) {
	if len(counts) > 0 {
		r.makeRare()
		r.rare.damaged = append(r.rare.damaged, counts...)
	}
}

func (r *Run) makeRare() {
	if r.rare == nil {
		r.rare = new(rareCounts)
	}
}

// Add includes the counts of another run of the same function. It shares only the lists of damaged runs.
func (r *Run) Add(other *Run) {
	if missing := len(other.Counts) - len(r.Counts); missing > 0 {
		r.Counts = append(r.Counts, make([]uint64, missing)...)
	}
	profile.AddCounts(r.Counts, other.Counts, 1)
	r.AddBitmap(other.Bitmap())
	r.AddDamaged(other.Damaged()...)
}
