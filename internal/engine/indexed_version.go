package engine

import (
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/profdata"
	"github.com/profcov/profcov/internal/format/profraw"
	"github.com/profcov/profcov/internal/profile"
)

// A compiler refuses a version newer than its own. Under -fprofile-instr-use the version also
// selects how clang hashes a function, so there an older version can lose functions in silence.

const (
	// commonVersion is read by LLVM 12 and later, and means the same hashes up to LLVM 21.
	commonVersion = 7
	settleVersion = "if a compiler is to read the result, name its release with --for llvm-N"
	// enoughDigests leaves one chance in 65,536 of taking an older clang for 22.
	enoughDigests = 4
)

func (l *loader) chooseVersion(release int) int {
	if release != 0 {
		return profdata.VersionOf(release)
	}
	var evidence hashEvidence
	var versions []int
	needed, isIR := profdata.OldestWrittenVersion, false
	for _, p := range l.profiles {
		if isIR = isIR || p.Kind.Has(profile.IR); p.Origin.Format != profile.Text && len(p.Records) > 0 {
			versions = append(versions, oldestWriterVersion(p))
		}
		// Several releases write raw version 10, and text has no version.
		if !p.Kind.Has(profile.IR) && (p.Origin.Format == profile.Text || p.Origin.Format == profile.Raw && p.Origin.Version == 10) {
			evidence.add(p)
		}
		needed = max(needed, versionForFeatures(p))
	}
	if evidence.short > 0 && evidence.long == 0 {
		versions = slices.DeleteFunc(versions, func(v int) bool { return v == profdata.SinceShortHashes-1 })
		versions = append(versions, profdata.SinceShortHashes)
	}
	if len(versions) == 0 {
		versions = []int{max(commonVersion, needed)}
	}
	if isIR {
		return max(slices.Min(versions), needed)
	}
	version := max(slices.Max(versions), needed)
	l.warnOfGuess(version, slices.Min(versions), evidence)
	return version
}

func (l *loader) warnOfGuess(version, oldest int, evidence hashEvidence) {
	var doubt string
	switch {
	case slices.ContainsFunc(l.profiles, func(p *profile.Profile) bool { return p.Origin.Format == profile.Raw && p.Origin.Version == 5 }):
		doubt = profraw.Releases(5) + " write the same raw profiles but hash functions differently"
	case evidence.short > 0 && evidence.short < enoughDigests && evidence.long == 0:
		doubt = "the few function hashes that could tell clang 22 from earlier releases point to 22"
	case evidence.short > 4*evidence.long+enoughDigests && evidence.long > 0:
		doubt = "some function hashes look like those of clang 22, and some like those of another compiler"
	case oldest < version && (oldest != profdata.SinceShortHashes-1 || version != profdata.SinceShortHashes):
		doubt = "the inputs come from different releases, and the older compilers cannot read this version"
	default:
		return
	}
	l.report(diag.Warnf(diag.VersionGuessed, "writing indexed version %d, for %s", version, profdata.Releases(version)).WithNote("%s", doubt).WithFix(settleVersion))
}

// oldestWriterVersion is the version of the oldest release that can have written a profile.
func oldestWriterVersion(p *profile.Profile) int {
	switch version := p.Origin.Version; {
	case p.Origin.Format == profile.Indexed:
		return max(version, profdata.OldestWrittenVersion)
	case version <= 4, version == 5 && p.Kind.Has(profile.IR):
		return profdata.VersionOf(9)
	case version <= 8:
		return commonVersion
	}
	return profdata.VersionOf(map[int]int{9: 18, 10: 19, 11: 23}[p.Origin.Version])
}

func versionForFeatures(p *profile.Profile) int {
	switch {
	case p.Heap != nil:
		return profdata.SinceHeapVersions
	case p.HasValues(profile.VTableTargets):
		return profdata.SinceVTables
	case p.HasBitmaps() && p.Origin.Numbering() == profile.ByConditionMask:
		return profdata.SinceBitmaps
	case p.HasBitmaps():
		return profdata.SincePathBitmaps
	case p.Kind.Has(profile.Temporal):
		return profdata.SinceTraces
	}
	return 0
}

// hashEvidence counts the function hashes that are digests. Clang 22 cuts those to 60 bits.
type hashEvidence struct {
	short, long int
	seen        map[uint64]bool
}

func (e *hashEvidence) add(p *profile.Profile) {
	const plenty = 256
	if e.seen == nil {
		e.seen = map[uint64]bool{}
	}
	own := 0
	for i := 0; i < len(p.Records) && own < plenty; i++ {
		hash := p.Records[i].Hash
		if isPackedHash(hash) {
			continue
		}
		if own++; e.seen[hash] {
			continue
		}
		if e.seen[hash] = true; hash>>60 == 0 {
			e.short++
		} else {
			e.long++
		}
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

// dropUnsuitable removes what the version, or 0 for text, has no place for or would misread.
func (l *loader) dropUnsuitable(version int) {
	anyPaths := slices.ContainsFunc(l.profiles, func(p *profile.Profile) bool {
		return p.HasBitmaps() && p.Origin.Format != profile.Text && p.Origin.Numbering() == profile.ByPath
	})
	for _, p := range l.profiles {
		dropped := func(what string) {
			l.report(diag.Warnf(diag.DataDropped, "its %s are left out, since the output cannot hold them", what).In(p.Origin.Path).
				WithFix("merge the profiles of each release by themselves, and choose that release with --for"))
		}
		masks := p.Origin.Numbering() == profile.ByConditionMask
		misread := masks && anyPaths
		if version != 0 {
			misread = version < profdata.SinceBitmaps || p.Origin.Format != profile.Text && masks != (version < profdata.SincePathBitmaps)
		}
		if misread && p.HasBitmaps() {
			dropped("MC/DC test vectors")
			p.DropBitmaps()
		}
		if version != 0 && version < profdata.SinceVTables && p.HasValues(profile.VTableTargets) {
			dropped("vtable targets")
		}
		if version != 0 && version < profdata.SinceTraces && p.Kind.Has(profile.Temporal) {
			dropped("temporal traces")
		}
		if version < profdata.SinceHeapVersions && p.Heap != nil {
			dropped("heap records")
		}
	}
}
