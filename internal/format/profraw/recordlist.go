package profraw

import (
	"iter"
	"slices"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/hashtab"
)

// recordList is the records of one part. Those that lie evenly spaced in the file stay there, and are
// decoded anew for each pass over them. Holding them would take 40 MB more for each worker on the
// large workload of docs/performance.md, and more time too, since a batch stays in the processor's cache.
type recordList struct {
	survey
	// batches gives the records in order. A batch lasts until the next one.
	// If the file has changed since the survey, it may stop early, and the window has an error.
	batches iter.Seq[[]Record]
}

// survey is what one pass over the records finds out.
type survey struct {
	count int
	// key covers all fields that stay the same from run to run.
	key uint64
	// claimedBytes adds up the counters and bitmaps that the records point at.
	claimedBytes int64
	hasSites     bool
}

// add includes the next records of a part.
func (s *survey) add(h *Header, records []Record) {
	key, counterSize := s.key, h.CounterSize()
	var anySites uint64
	for i := range records {
		r := &records[i]
		sizes := uint64(r.Counters)<<32 | uint64(r.BitmapBytes)
		places := r.CountersAt<<32 ^ r.BitmapAt
		sites := uint64(r.sites[0]) | uint64(r.sites[1])<<16 | uint64(r.sites[2])<<32
		key = hashtab.Mix(key^hashtab.Mix(r.NameHash, r.Hash), hashtab.Mix(sizes, places)+sites)
		anySites |= sites
		s.claimedBytes += int64(r.Counters)*counterSize + int64(r.BitmapBytes)
	}
	s.key = key
	s.count += len(records)
	s.hasSites = s.hasSites || anySites != 0
}

// listOf returns the list of records that are in memory.
func (h *Header) listOf(records []Record) *recordList {
	list := &recordList{batches: func(yield func([]Record) bool) { yield(records) }}
	list.add(h, records)
	return list
}

// all gives each record with its index.
func (l *recordList) all(yield func(int, *Record) bool) {
	first := 0
	for batch := range l.batches {
		for i := range batch {
			if !yield(first+i, &batch[i]) {
				return
			}
		}
		first += len(batch)
	}
}

// appendTo adds copies of all records to a slice.
func (l *recordList) appendTo(records []Record) []Record {
	records = slices.Grow(records, l.count)
	for batch := range l.batches {
		records = append(records, batch...)
	}
	return records
}

// evenRecords surveys as many of a part's records as the file has. It fails unless they are evenly spaced and sound.
func (r *Reader) evenRecords(h *Header) (*recordList, *diag.Diagnostic) {
	first, problem := r.passOver(h, func([]Record) bool { return true })
	if problem != nil {
		return nil, problem
	}
	again := func(yield func([]Record) bool) {
		isWanted := true
		later, _ := r.passOver(h, func(batch []Record) bool {
			isWanted = yield(batch)
			return isWanted
		})
		if isWanted && later != first {
			r.window.fail(errChanged)
		}
	}
	return &recordList{survey: first, batches: again}, h.checkClaims(first.claimedBytes)
}

// passOver decodes records a batch at a time, until visit returns false or one does not fit.
func (r *Reader) passOver(h *Header, visit func([]Record) bool) (seen survey, problem *diag.Diagnostic) {
	l := h.recordLayout()
	for offset, data := range r.window.chunks(h.records, l.stride) {
		count := len(data) / l.stride
		r.batch = bulk.Grow(r.batch[:0], count)[:count]
		if problem := h.decodeBatch(&l, data, offset, r.batch); problem != nil {
			return seen, problem
		}
		seen.add(h, r.batch)
		if !visit(r.batch) {
			break
		}
	}
	return seen, nil
}
