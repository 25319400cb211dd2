package match

import (
	"maps"
	"slices"

	"github.com/profcov/profcov/internal/capture/cargo"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/load"
)

// WithoutCargoCache returns the builds and runs that do not depend on what cargo's target folder held before.
// It judges only the binaries that were found there in a search for builds, and keeps the wanted files.
//
// Build scripts and procedural macros go, with their counts: they run only on a cold cache. Of the rest, a binary
// stays if it ran, or if cargo builds it along with one that ran. Any other may be left from other features,
// another version or another command, and would add files that a clean build does not have.
func WithoutCargoCache(builds *load.Builds, runs []load.Run, wanted []string) (*load.Builds, []load.Run) {
	c := cargoCache{judged: map[*load.Binary]bool{}, keptFiles: map[string]bool{}}
	for _, b := range builds.Binaries {
		if b.OfBuild && c.layout.Holds(b.Path) {
			c.judged[b] = true
		}
	}
	if len(c.judged) == 0 {
		return builds, runs
	}

	ties := slices.DeleteFunc(NewWriters(builds.Binaries).Tie(runs), func(tie Tie) bool {
		return slices.ContainsFunc(tie.Binaries, c.isBuildTool)
	})
	companions := c.keepWritersAndCompanions(ties)
	c.keepArchivesOfStrangers(variants{builds.Catalog}, ties)

	kept := *builds
	kept.Binaries = slices.DeleteFunc(slices.Clone(builds.Binaries), func(b *load.Binary) bool {
		return c.judged[b] && !c.keptFiles[b.Path] && !isAmong(b.Path, wanted)
	})
	kept.Libraries = slices.DeleteFunc(slices.Clone(kept.Binaries), func(b *load.Binary) bool {
		return b.Member == "" || !companions[c.layout.UnitOf(b.Path)]
	})
	keptRuns := make([]load.Run, len(ties))
	for i, tie := range ties {
		keptRuns[i] = tie.Run
	}
	return &kept, keptRuns
}

// cargoCache is the state of WithoutCargoCache.
type cargoCache struct {
	layout cargo.Layout
	// judged are the binaries that go unless their path is in keptFiles. An archive stays or goes as a whole.
	judged    map[*load.Binary]bool
	keptFiles map[string]bool
}

func (c *cargoCache) isBuildTool(b *load.Binary) bool {
	return c.judged[b] && cargo.IsBuildTool(b.Path)
}

// keepWritersAndCompanions keeps more than what ran, because the linker leaves out the parts of a library that no test calls.
// It returns the units that it kept.
func (c *cargoCache) keepWritersAndCompanions(ties []Tie) map[*cargo.Unit]bool {
	units := map[*cargo.Unit]bool{}
	for _, tie := range ties {
		for _, b := range tie.Binaries {
			c.keptFiles[b.Path] = true
			if unit := c.layout.UnitOf(b.Path); unit != nil {
				maps.Copy(units, unit.Companions())
			}
		}
	}
	asked := map[string]bool{}
	for b := range c.judged {
		if !asked[b.Path] && units[c.layout.UnitOf(b.Path)] {
			c.keptFiles[b.Path] = true
		}
		asked[b.Path] = true
	}
	return units
}

// keepArchivesOfStrangers serves the programs of which cargo has no record, such as a doctest
// or a C program that links a Rust library. It keeps each archive that has a function of theirs which
// nothing else accounts for. The name of a Rust function has a hash of its crate's version and features.
func (c *cargoCache) keepArchivesOfStrangers(v variants, ties []Tie) {
	hasUnit := func(b *load.Binary) bool { return c.layout.UnitOf(b.Path) != nil }
	var records recordSet
	for _, tie := range ties {
		if !slices.ContainsFunc(tie.Binaries, hasUnit) {
			records.add(tie.Profile)
		}
	}
	var accounted hashtab.Index
	for b := range c.judged {
		if c.keptFiles[b.Path] {
			for _, variant := range b.Functions {
				accounted.Intern(v.function(variant).NameHash, 0)
			}
		}
	}
	isNeeded := func(variant uint32) bool {
		function := v.function(variant)
		return records.has(function) && !accounted.Has(function.NameHash)
	}
	for b := range c.judged {
		if b.Member != "" && slices.ContainsFunc(b.Functions, isNeeded) {
			c.keptFiles[b.Path] = true
		}
	}
}

// WithoutLLVMBuilds returns the builds without those that a search for builds found, except for the wanted files.
// After a run that left only gcov's data, they are those of some other build.
func WithoutLLVMBuilds(builds *load.Builds, wanted []string) *load.Builds {
	kept := *builds
	kept.Binaries = slices.DeleteFunc(slices.Clone(builds.Binaries), func(b *load.Binary) bool {
		return b.OfBuild && !isAmong(b.Path, wanted)
	})
	return &kept
}

// isAmong reports whether some paths have one for the same file.
func isAmong(path string, others []string) bool {
	return slices.ContainsFunc(others, func(other string) bool { return fileio.SameFile(path, other) })
}
