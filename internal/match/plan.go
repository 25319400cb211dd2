// Package match decides which counts belong to which code.
//
// A profile knows a function by two hashes, of its name and of its control flow, and that does not
// identify it: every program has a main, and one source file may be compiled in several ways. So
// NewPlan first ties each profile to the binaries that wrote it, and chooses the functions to report.
// Plan.Apply then gives those functions their counts, from the same profiles or from others.
//
// A variant, in this package, is one entry of the catalog's functions: a name, a hash and a definition.
package match

import (
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/format/covmap"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/profile"
)

// Plan says which functions are reported, and which records may count for each.
// It never changes, so any number of goroutines can apply it. It shares the builds that it was made from.
type Plan struct {
	variants
	builds *load.Builds
	// writers finds the binaries of a profile, and ties has the result for those that the plan was made from.
	writers *Writers
	ties    []Tie
	// primary has the binaries that are reported in full. The others are spare.
	primary map[*load.Binary]bool
	// standing and demands are indexed by variant.
	standing []standing
	demands  []demand
	// unclaimed has, by name hash, the variants with namesakes that are not inMergedWriter.
	unclaimed map[uint64][]uint32
	selection
}

// standing says what kinds of binary have a variant.
type standing uint8

const (
	inPrimary standing = 1 << iota
	inPrimaryObject
	// inCertainWriter is set if a binary that has it certainly ran.
	inCertainWriter
	// inMergedWriter is set if a merged profile has the build ID of a binary that has it.
	inMergedWriter
	// inUnidentified is set if a primary binary without a build ID has it.
	inUnidentified
	// hasNamesakes is set, whatever the binary, if its name has other variants.
	hasNamesakes
)

func (s standing) has(bits standing) bool { return s&bits != 0 }

// NewPlan ties runs to builds. Every source file is reported under its recorded path, until WithPaths says otherwise.
func NewPlan(builds *load.Builds, runs []load.Run) *Plan {
	p := &Plan{variants: variants{builds.Catalog}, builds: builds, writers: NewWriters(builds.Binaries)}
	p.ties = p.writers.Tie(runs)
	p.primary = choosePrimary(p.variants, builds, p.ties)
	par.Both(func() { p.demands = p.findDemands() }, func() {
		p.standing = p.findStanding()
		p.findNamesakes()
		p.selection = p.selectInstances()
	})
	return p
}

func (p *Plan) findStanding() []standing {
	ofBinary := map[*load.Binary]standing{}
	for _, b := range p.Primary() {
		ofBinary[b] = inPrimary
		if !b.Linked {
			ofBinary[b] |= inPrimaryObject
		} else if b.BuildID == "" {
			ofBinary[b] |= inUnidentified
		}
	}
	for _, tie := range p.ties {
		for _, b := range tie.Binaries {
			if tie.certain {
				ofBinary[b] |= inCertainWriter
			}
			if tie.Origin.Format != profile.Raw {
				ofBinary[b] |= inMergedWriter
			}
		}
	}
	ofVariant := make([]standing, len(p.catalog.Functions))
	for b, bits := range ofBinary {
		for _, variant := range b.Functions {
			ofVariant[variant] |= bits
		}
	}
	return ofVariant
}

// Primary lists the binaries that are reported in full: those that the user named, and those that a profile belongs to.
func (p *Plan) Primary() []*load.Binary {
	return slices.DeleteFunc(slices.Clone(p.builds.Binaries), func(b *load.Binary) bool { return !p.primary[b] })
}

// Sharing lists the primary binaries that map some function of a profile, with the same hash.
func (p *Plan) Sharing(run load.Run) []*load.Binary {
	var records recordSet
	records.add(run.Profile)
	hasRecord := func(variant uint32) bool { return records.has(p.function(variant)) }
	return slices.DeleteFunc(p.Primary(), func(b *load.Binary) bool { return !slices.ContainsFunc(b.Functions, hasRecord) })
}

// variants answers questions about the catalog's functions, by their index.
type variants struct{ catalog *covmap.Catalog }

func (v variants) function(variant uint32) *covmap.Function { return &v.catalog.Functions[variant] }

func (v variants) definition(variant uint32) *cover.Definition {
	return &v.catalog.Definitions[v.function(variant).Definition]
}

// shape is nil for a malformed mapping.
func (v variants) shape(variant uint32) *cover.Shape { return v.definition(variant).Shape }

// isPlaceholder reports what compilers record for a function that they saw but did not compile.
func (v variants) isPlaceholder(variant uint32) bool {
	if v.function(variant).Hash != 0 {
		return false
	}
	shape := v.shape(variant)
	return shape != nil && shape.Counters == 0
}

// place is where a function starts in the source.
type place struct {
	file  uint32
	start cover.Position
}

func (v variants) place(variant uint32) place {
	d := v.definition(variant)
	return place{file: d.Files[d.Shape.Main], start: d.Shape.EntrySpan().Start}
}

// textKey is equal for variants that divide their text into the same regions, in the files that they include too.
// Their macros may differ in all but what they skip.
func (v variants) textKey(variant uint32) (key uint64) {
	shape := v.shape(variant)
	for part := range int32(len(shape.Parts)) {
		// No macro's body can start where its file does.
		isText := part == shape.Main || shape.Around(part).Start == cover.At(1, 1)
		for _, region := range shape.In(part) {
			if isText || region.Kind == cover.Skipped {
				key = hashtab.Mix(region.Key(key), uint64(region.Kind))
			}
		}
	}
	return key
}

// compareDefinitions orders variants by their mappings, so that the order of inputs does not show.
func (v variants) compareDefinitions(a, b uint32) int {
	return v.catalog.CompareDefinitions(v.function(a).Definition, v.function(b).Definition)
}
