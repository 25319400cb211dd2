// Package profdata reads and writes indexed profiles, the form that compilers read.
//
//	header | summary | context-sensitive summary | buckets | bucket index |
//	heap profile | build IDs | vtable names | temporal traces
//
//	bucket: u16 items | {u64 name hash | u64 name size | u64 data size | name | records}...
//	record: u64 hash | u64 counters | counters | MC/DC bitmap | uniformity | value data
//
// Everything is little-endian, and nothing in a bucket is aligned.
package profdata

import (
	"encoding/binary"
	"fmt"
)

const magic = 0x8169666f72706cff

// The versions that are read, and the oldest that is written.
const (
	NewestVersion        = 14
	OldestWrittenVersion = 4
)

// The first version to have each feature.
const (
	sinceCounterCount = 2
	sinceValues       = 3
	sinceSummary      = 4
	sinceHeap         = 8
	SinceBuildIDs     = 9
	SinceTraces       = 10
	SinceBitmaps      = 11
	// SincePathBitmaps is also where MC/DC bits start to number paths, not masks of conditions.
	SincePathBitmaps = 12
	SinceVTables     = 12
	// SinceHeapVersions is where a heap profile starts to say which form it has.
	SinceHeapVersions  = 12
	SinceShortHashes   = 13
	sincePackedBitmaps = 14
)

// firstRelease is the LLVM release that introduced each version.
var firstRelease = [NewestVersion + 1]int{1: 3, 2: 3, 3: 3, 4: 4, 5: 6, 6: 11, 7: 12, 8: 15, 9: 16, 10: 17, 11: 18, 12: 19, 13: 22, 14: 23}

// The LLVM releases that VersionOf knows.
const (
	OldestRelease = 4
	NewestRelease = 23
)

// IsRelease reports whether VersionOf knows a release.
func IsRelease(release int) bool { return OldestRelease <= release && release <= NewestRelease }

// VersionOf returns the version that an LLVM release writes.
func VersionOf(release int) int {
	version := NewestVersion
	for version > OldestWrittenVersion && firstRelease[version] > release {
		version--
	}
	return version
}

// Releases names the LLVM releases that write a version.
func Releases(version int) string {
	first := firstRelease[version]
	if version < NewestVersion && firstRelease[version+1]-1 > first {
		return fmt.Sprintf("LLVM %d to %d", first, firstRelease[version+1]-1)
	}
	return fmt.Sprintf("LLVM %d", first)
}

// Sniff reports whether a file starts like an indexed profile.
func Sniff(head []byte) bool { return len(head) >= 8 && binary.LittleEndian.Uint64(head) == magic }

// offsets locates the sections. The header holds each from the version that introduced it.
type offsets struct{ index, heap, buildIDs, traces, vtableNames uint64 }

func (o *offsets) inHeader(version int) []*uint64 {
	fields := []*uint64{&o.index}
	for _, f := range []struct {
		since  int
		offset *uint64
	}{{sinceHeap, &o.heap}, {SinceBuildIDs, &o.buildIDs}, {SinceTraces, &o.traces}, {SinceVTables, &o.vtableNames}} {
		if version >= f.since {
			fields = append(fields, f.offset)
		}
	}
	return fields
}
