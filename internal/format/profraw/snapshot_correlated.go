package profraw

import "github.com/profcov/profcov/internal/profile"

// A binary built with -profile-correlate does not load its records. These methods take
// the place of FindRecords for it, and leave Addresses empty.

// DecodeCorrelated takes the records from the section that -profile-correlate=binary makes, given where the binary
// has its counters and its bitmap. It reports whether they are sound in any version that has such a section.
func (s *Snapshot) DecodeCorrelated(section []byte, counters, bitmap Range) bool {
	for _, version := range []int{10, 9, 11} {
		s.startOver(version)
		records, isWhole := s.decodeAbsolute(section, counters.Start, bitmap.Start)
		if isWhole && s.adopt(records, counters, bitmap) {
			return true
		}
	}
	return false
}

// UseRecords takes records that hold offsets within the counters and the bitmap, as
// those made from debug information do. It reports whether they all fit there.
func (s *Snapshot) UseRecords(records []Record, counters, bitmap Range) bool {
	const firstWithAllKinds = 10
	s.startOver(firstWithAllKinds)
	return s.adopt(records, counters, bitmap)
}

// decodeAbsolute decodes records whose pointers are addresses, unless they cannot be of the current version.
func (s *Snapshot) decodeAbsolute(section []byte, counters, bitmap uint64) (records []Record, isWhole bool) {
	l := s.header().recordLayout()
	l.relative = false
	for at := 0; at+l.size <= len(section); at += l.stride {
		record := l.decode(section, at, counters, bitmap)
		if s.Version == 10 && looksLikeVersion9(&l, section[at:], &record) {
			return nil, false
		}
		records = append(records, record)
	}
	return records, len(section) <= len(records)*l.stride
}

// adopt keeps copies of records, with addresses in place of their offsets.
func (s *Snapshot) adopt(records []Record, counters, bitmap Range) (allFit bool) {
	// The profile that Encode writes has its records.
	s.Kind &^= profile.DebugCorrelated
	counterSize := uint64(s.header().CounterSize())
	for _, record := range records {
		if record.Counters == 0 {
			return false
		}
		record.CountersAt += counters.Start
		record.BitmapAt += bitmap.Start
		s.add(record, counterSize)
	}
	bitmapFits := s.Bitmap.Size() == 0 || bitmap.contains(s.Bitmap)
	return len(records) > 0 && counters.contains(s.Counters) && bitmapFits
}
