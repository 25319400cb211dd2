package pgo

import (
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/profdata"
	"github.com/profcov/profcov/internal/format/profraw"
	"github.com/profcov/profcov/internal/profile"
)

// A compiler refuses an indexed version newer than its own. Under -fprofile-instr-use the version
// also selects how clang hashes a function, so there an older version can lose functions in silence.

const (
	// commonVersion is read by LLVM 12 and later, and means the same hashes up to LLVM 21.
	commonVersion = 7
	// lastLongHashes is the version before clang 22 cut its hashes.
	lastLongHashes = profdata.SinceShortHashes - 1
	// chanceDigests is how many hashes of an older clang may look like those of 22, however few it has.
	chanceDigests = 4
)

// chooseVersion returns the indexed version that a release reads or, for
// release 0, the one that best serves the compilers which made the profiles.
func chooseVersion(profiles []*profile.Profile, release int) (int, diag.List) {
	if release != 0 {
		return profdata.VersionOf(release), nil
	}
	var evidence hashEvidence
	var writers []int
	needed := profdata.OldestWrittenVersion
	for _, p := range profiles {
		if p.Origin.Format != profile.Text && len(p.Records) > 0 {
			writers = append(writers, oldestWriterVersion(p))
		}
		// LLVM 19 to 22 all write raw version 10, and text has no version.
		if !p.Kind.Has(profile.IR) && (p.Origin.Format == profile.Text || isRawVersion(p, 10)) {
			evidence.add(p)
		}
		needed = max(needed, versionForFeatures(p))
	}
	if evidence.short > 0 && evidence.long == 0 {
		writers = slices.DeleteFunc(writers, func(version int) bool { return version == lastLongHashes })
		writers = append(writers, profdata.SinceShortHashes)
	}
	if len(writers) == 0 {
		writers = []int{max(commonVersion, needed)}
	}

	// The hashes of IR profiles do not depend on the version, so the oldest serves every compiler.
	if slices.ContainsFunc(profiles, func(p *profile.Profile) bool { return p.Kind.Has(profile.IR) }) {
		return max(slices.Min(writers), needed), nil
	}
	version := max(slices.Max(writers), needed)
	doubt, severity := doubtAbout(version, profiles, &evidence)
	if doubt == "" {
		return version, nil
	}
	return version, diag.List{
		diag.New(severity, diag.VersionGuessed,
			"writing indexed version %d, for %s", version, profdata.Releases(version)).
			WithNote("%s", doubt).WithFix("if a compiler is to read the result, name its release with --for llvm-N"),
	}
}

func isRawVersion(p *profile.Profile, version int) bool {
	return p.Origin.Format == profile.Raw && p.Origin.Version == version
}

// doubtAbout returns why a version may be the wrong one, or "".
func doubtAbout(version int, profiles []*profile.Profile, evidence *hashEvidence) (string, diag.Severity) {
	anyProfile := func(test func(*profile.Profile) bool) bool { return slices.ContainsFunc(profiles, test) }
	isStated := anyProfile(func(p *profile.Profile) bool {
		return p.Origin.Format == profile.Indexed && p.Origin.Version == version
	})
	switch {
	case anyProfile(func(p *profile.Profile) bool { return isRawVersion(p, 5) }):
		return profraw.Releases(5) + " write the same raw profiles but hash functions differently", diag.Warning
	case evidence.short > 4*evidence.long+chanceDigests && evidence.long > 0:
		return "some function hashes look like those of clang 22, and some like those of another compiler", diag.Warning
	case anyProfile(func(p *profile.Profile) bool { return isTooOldFor(p, version) }):
		return "the inputs come from different releases, and the older compilers cannot read this version", diag.Warning
	case evidence.short == 1 && evidence.long == 0 && !isStated:
		// One hash in 16 of an older clang looks like this. That clang then refuses the result, and says so.
		return "the only function hash that could tell clang 22 from earlier releases points to 22", diag.Note
	}
	return "", diag.Note
}

// lastReleaseOfRaw has the last release that writes each of the raw versions that has a successor.
var lastReleaseOfRaw = map[int]int{4: 9, 5: 12, 6: 13, 7: 13, 8: 17, 9: 18, 10: 22}

// isTooOldFor reports whether no release that can have written a profile reads a version.
func isTooOldFor(p *profile.Profile, version int) bool {
	if p.Origin.Format == profile.Text || len(p.Records) == 0 {
		return false
	}
	newest := oldestWriterVersion(p)
	if release, isKnown := lastReleaseOfRaw[p.Origin.Version]; isKnown && p.Origin.Format == profile.Raw {
		newest = profdata.VersionOf(release)
	}
	// Clang 22's profiles get version 12 too, as long as none of their hashes shows the difference.
	differOnlyInHashes := newest == lastLongHashes && version == profdata.SinceShortHashes
	return newest < version && !differOnlyInHashes
}

// firstReleaseOfRaw has the first release that writes each of the later raw versions.
var firstReleaseOfRaw = map[int]int{9: 18, 10: 19, 11: 23}

// oldestWriterVersion is the indexed version of the oldest release that can have written a profile.
func oldestWriterVersion(p *profile.Profile) int {
	switch version := p.Origin.Version; {
	case p.Origin.Format == profile.Indexed:
		return max(version, profdata.OldestWrittenVersion)
	case version <= 4, version == 5 && p.Kind.Has(profile.IR):
		return profdata.VersionOf(9)
	case version <= 8:
		return commonVersion
	default:
		return profdata.VersionOf(firstReleaseOfRaw[version])
	}
}

// versionForFeatures is the oldest indexed version that can hold all of a profile.
func versionForFeatures(p *profile.Profile) int {
	switch {
	case p.Heap != nil:
		return profdata.SinceHeapVersions
	case p.HasValues(profile.VTableTargets):
		return profdata.SinceVTables
	case p.HasBitmaps() && p.Origin.Numbering() == profile.ByPath:
		return profdata.SincePathBitmaps
	case p.HasBitmaps():
		return profdata.SinceBitmaps
	case p.Kind.Has(profile.Temporal):
		return profdata.SinceTraces
	}
	return 0
}

// hashEvidence counts the distinct function hashes that are digests. Clang 22 cuts those to 60 bits.
type hashEvidence struct {
	short, long int
	seen        map[uint64]bool
}

func (e *hashEvidence) add(p *profile.Profile) {
	const plenty = 256
	if e.seen == nil {
		e.seen = map[uint64]bool{}
	}
	digests := 0
	for i := 0; i < len(p.Records) && digests < plenty; i++ {
		hash := p.Records[i].Hash
		if isPackedHash(hash) {
			continue
		}
		digests++
		switch {
		case e.seen[hash]:
		case hash>>60 == 0:
			e.short++
		default:
			e.long++
		}
		e.seen[hash] = true
	}
}

// isPackedHash reports the hash of a small function: up to ten six-bit codes of statements, the same in every release.
func isPackedHash(hash uint64) bool {
	const lastCode = 32
	if hash>>60 != 0 {
		return false
	}
	// A digest is hardly ever this small, but the hash in a profile written by hand is.
	if hash>>40 == 0 {
		return true
	}
	for ; hash != 0; hash >>= 6 {
		if code := hash & 63; code == 0 || code > lastCode {
			return false
		}
	}
	return true
}
