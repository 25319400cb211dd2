// Package profdata reads and writes indexed profiles, the form that compilers read.
//
//	header | summary | context-sensitive summary | buckets | bucket index |
//	heap profile | build IDs | vtable names | temporal traces
//
//	bucket: u16 items | {u64 name hash | u64 name size | u64 data size | name | records}...
//	record: u64 hash | u64 counters | counters | MC/DC bitmap | uniformity | value data
//
// The buckets are a hash table by name, so that a compiler can look up one function. An item is
// all records of one name. Everything is little-endian, and nothing in a bucket is aligned.
package profdata

import (
	"encoding/binary"
	"fmt"
)

const magic = 0x8169666f72706cff

// A header is the magic number, the version word, an unused word, the method that hashes names,
// and then the offsets of the sections.
const (
	versionAt    = 8
	hashMethodAt = 24
	offsetsAt    = 32

	hashByMD5 = 0
)

// itemHeaderSize is that of the hash and the two sizes that start an item.
const itemHeaderSize = 24

// Versions 1 to NewestVersion are read, and those from OldestWrittenVersion on are written.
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
var firstRelease = [NewestVersion + 1]int{
	1: 3, 2: 3, 3: 3, 4: 4, 5: 6, 6: 11, 7: 12, 8: 15, 9: 16, 10: 17, 11: 18, 12: 19, 13: 22, 14: 23,
}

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

// Releases names the LLVM releases that write a version, which must be one that is read.
func Releases(version int) string {
	first := firstRelease[version]
	if version < NewestVersion && firstRelease[version+1]-1 > first {
		return fmt.Sprintf("LLVM %d to %d", first, firstRelease[version+1]-1)
	}
	return fmt.Sprintf("LLVM %d", first)
}

// FirstRelease returns the oldest LLVM release that reads a version.
func FirstRelease(version int) int { return firstRelease[version] }

// Sniff reports whether a file starts like an indexed profile.
func Sniff(head []byte) bool { return len(head) >= 8 && binary.LittleEndian.Uint64(head) == magic }

// offsets says where in the file each section starts. It is 0 for one that is missing.
type offsets struct{ index, heap, buildIDs, traces, vtableNames uint64 }

// inHeader returns the offsets that the header of a version has, in the order in which it has them.
func (o *offsets) inHeader(version int) []*uint64 {
	fields := []*uint64{&o.index}
	if version >= sinceHeap {
		fields = append(fields, &o.heap)
	}
	if version >= SinceBuildIDs {
		fields = append(fields, &o.buildIDs)
	}
	if version >= SinceTraces {
		fields = append(fields, &o.traces)
	}
	if version >= SinceVTables {
		fields = append(fields, &o.vtableNames)
	}
	return fields
}
