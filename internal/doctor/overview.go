package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/diag"
)

// kindsShown is how many kinds of binaries, of profiles or of notes an overview names.
const kindsShown = 5

// kind is the files that one line of an overview stands for.
type kind struct {
	noun, traits string
	paths        []string
}

// kinds groups files as they are added.
type kinds []*kind

func (k *kinds) add(noun, traits, path string) {
	at := slices.IndexFunc(*k, func(other *kind) bool { return other.noun == noun && other.traits == traits })
	if at < 0 {
		at = len(*k)
		*k = append(*k, &kind{noun: noun, traits: traits})
	}
	(*k)[at].paths = append((*k)[at].paths, path)
}

// entries describes the most frequent kinds, each with one of its files, and counts the rest.
func (k kinds) entries() []entry {
	sorted := slices.Clone(k)
	slices.SortStableFunc(sorted, func(a, b *kind) int { return cmp.Compare(len(b.paths), len(a.paths)) })
	var entries []entry
	for _, files := range sorted[:min(len(sorted), kindsShown)] {
		example := files.paths[0]
		if len(files.paths) > 1 {
			example += fmt.Sprintf(" and %d more", len(files.paths)-1)
		}
		heading := diag.Count(len(files.paths), files.noun) + files.traits
		entries = append(entries, entry{names: []string{heading}, facts: []string{example}})
	}
	if hidden := len(sorted) - kindsShown; hidden > 0 {
		entries = append(entries, entry{facts: []string{"and " + diag.Count(hidden, "other kind")}})
	}
	return entries
}

// overviewOf counts the files of each kind, so its length does not grow with the build.
func overviewOf(e *Examination) []entry {
	binaries, profiles := describe(e)
	var ofBinaries, ofProfiles, ofGcov, others kinds
	for _, b := range binaries {
		noun := "object"
		if b.Linked {
			noun = "program"
		}
		traits := slices.Concat([]string{" for " + b.Target.String()}, list("mapping", b.Mappings))
		ofBinaries.add(fmt.Sprintf("%s %s", b.Format, noun), strings.Join(traits, "; "), b.name)
	}
	for _, p := range profiles {
		traits := ", " + p.Kind
		if p.Version != 0 {
			traits += ", " + p.version.String()
		}
		ofProfiles.add(p.Format+" profile", traits, p.Path)
	}
	for _, notes := range describeGcov(e) {
		data := "with data"
		if len(notes.Data) == 0 {
			data = "without data"
		}
		ofGcov.add("gcov notes file", fmt.Sprintf(" from %s, format %s, %s", notes.Compiler, notes.Version, data), notes.Path)
	}
	for _, path := range e.Tracefiles {
		others.add("LCOV tracefile", "", path)
	}
	for _, path := range e.Snapshots {
		others.add("snapshot", "", path)
	}
	if len(binaries) > 0 {
		for _, path := range e.Uninstrumented {
			others.add("file", " without instrumentation", path)
		}
	}
	return slices.Concat(ofBinaries.entries(), ofProfiles.entries(), ofGcov.entries(), others.entries())
}
