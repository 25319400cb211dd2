package match

import (
	"slices"

	"github.com/profcov/profcov/internal/cover"
)

// Sources returns the recorded paths of the files that have code in the plan.
// The value is true for a file that is there only because a spare binary has it.
func (p *Plan) Sources() map[string]bool {
	hasCode := make([]bool, len(p.paths))
	isSeen := make([]bool, len(p.definitions))
	for _, m := range p.members {
		if isSeen[m.definition] {
			continue
		}
		isSeen[m.definition] = true
		for _, file := range p.definitions[m.definition].Files {
			hasCode[file] = true
		}
	}
	for _, variant := range p.malformed {
		hasCode[p.definition(variant).Files[0]] = true
	}
	fromSpare := make([]bool, len(p.paths))
	for _, file := range append(slices.Concat(p.spareFiles...), p.savedSpareFiles...) {
		fromSpare[file] = true
	}
	sources := map[string]bool{}
	for file, path := range p.catalog.Paths {
		if hasCode[file] {
			sources[path] = fromSpare[file]
		}
	}
	return sources
}

// WithPaths returns a plan that reports each recorded path under another, and leaves out those that the map lacks.
func (p *Plan) WithPaths(reported map[string]string) *Plan {
	renamed := *p
	renamed.paths = make([]string, len(p.paths))
	for file, recorded := range p.catalog.Paths {
		renamed.paths[file] = reported[recorded]
	}
	return &renamed
}

// WithinPaths returns a plan without the functions that have no code in any reported file.
func (p *Plan) WithinPaths() *Plan {
	isOutside := func(d *cover.Definition) bool {
		return !slices.ContainsFunc(d.Files, func(file uint32) bool { return p.paths[file] != "" })
	}
	narrowed := *p
	narrowed.members = slices.DeleteFunc(slices.Clone(p.members), func(m member) bool {
		return isOutside(&p.definitions[m.definition])
	})
	narrowed.malformed = slices.DeleteFunc(slices.Clone(p.malformed), func(variant uint32) bool {
		return isOutside(p.definition(variant))
	})
	return &narrowed
}

// Usage counts the binaries that have a mapping, by what the plan does with them.
type Usage struct {
	// Binaries and Objects are reported in full.
	Binaries, Objects int
	// Unprofiled are the spare ones that add a reported file, and PassedOver those that add none.
	Unprofiled, PassedOver int
	// SavedSparesAdd is set if the spare functions of snapshots add a reported file.
	SavedSparesAdd bool
}

// Usage says what became of the binaries.
func (p *Plan) Usage() Usage {
	var usage Usage
	isReported := func(file uint32) bool { return p.paths[file] != "" }
	for _, files := range p.spareFiles {
		if slices.ContainsFunc(files, isReported) {
			usage.Unprofiled++
		}
	}
	usage.SavedSparesAdd = slices.ContainsFunc(p.savedSpareFiles, isReported)
	spares := 0
	for _, b := range p.builds.Binaries {
		switch {
		case len(b.Functions) == 0:
		case !p.primary[b]:
			spares++
		case b.Linked:
			usage.Binaries++
		default:
			usage.Objects++
		}
	}
	usage.PassedOver = spares - usage.Unprofiled
	return usage
}
