package pgo

import (
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/memprof"
	"github.com/profcov/profcov/internal/format/profdata"
	"github.com/profcov/profcov/internal/profile"
)

// fitToVersion warns of all that an indexed version, or 0 for text, has no place for.
// The writers pass over that; test vectors that would be misread must be taken out here.
func fitToVersion(profiles []*profile.Profile, version int) ([]*profile.Profile, diag.List) {
	numbering := outputNumbering(profiles, version)
	fitted := slices.Clone(profiles)
	var problems diag.List
	for i, p := range profiles {
		lacks := func(since int) bool { return version != 0 && version < since }
		dropped := func(what string) {
			d := diag.Warnf(diag.DataDropped, "its %s are left out, since the output cannot hold them", what).In(p.Origin.Path).
				WithFix("merge the profiles of each release by themselves, and choose that release with --for")
			problems = append(problems, d)
		}
		wouldBeMisread := knowsNumbering(p) && p.Origin.Numbering() != numbering
		if (lacks(profdata.SinceBitmaps) || wouldBeMisread) && p.HasBitmaps() {
			dropped("MC/DC test vectors")
			fitted[i] = WithoutBitmaps(p)
		}
		if lacks(profdata.SinceVTables) && p.HasValues(profile.VTableTargets) {
			dropped("vtable targets")
		}
		if lacks(profdata.SinceTraces) && p.Kind.Has(profile.Temporal) {
			dropped("temporal traces")
		}
		if (version == 0 || lacks(profdata.SinceHeapVersions)) && p.Heap != nil {
			dropped("heap records")
		}
	}
	return fitted, problems
}

// fitDataAccesses chooses a version of the heap profile that can hold accesses to static data.
// If the version is already chosen, or the release cannot read that one, it warns of their loss.
func (m *Merged) fitDataAccesses(release int) diag.List {
	if m.HeapEncoding.Version == 0 && (release == 0 || release >= memprof.ReleaseOfAccesses) {
		m.HeapEncoding.Version = memprof.SinceAccesses
	}
	if m.HeapEncoding.Version >= memprof.SinceAccesses {
		return nil
	}
	return diag.List{
		diag.Warnf(diag.DataDropped, "the accesses to static data are left out, since the output cannot hold them").
			WithFix("for LLVM %d and later, use llvm-profdata merge --memprof-version=%d",
				memprof.ReleaseOfAccesses, memprof.SinceAccesses),
	}
}

// knowsNumbering is false for text, which does not say how its test vectors are numbered.
func knowsNumbering(p *profile.Profile) bool { return p.Origin.Format != profile.Text }

// outputNumbering is fixed by an indexed version. Text can hold either numbering, but not both, and the newer one wins.
func outputNumbering(profiles []*profile.Profile, version int) profile.Numbering {
	hasPaths := func(p *profile.Profile) bool {
		return knowsNumbering(p) && p.Origin.Numbering() == profile.ByPath && p.HasBitmaps()
	}
	if version >= profdata.SincePathBitmaps || version == 0 && slices.ContainsFunc(profiles, hasPaths) {
		return profile.ByPath
	}
	return profile.ByConditionMask
}

// WithoutBitmaps returns a profile that has no MC/DC data, and shares the rest with p.
func WithoutBitmaps(p *profile.Profile) *profile.Profile {
	copied := *p
	copied.Extras = slices.Clone(p.Extras)
	copied.DropBitmaps()
	return &copied
}
