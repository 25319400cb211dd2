package match

import (
	"slices"

	"github.com/profcov/profcov/internal/format/covmap"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/profile"
)

// A build folder holds more binaries than ran: old tests, tools, and the objects of everything. A primary
// binary is reported in full. A spare one adds only the source files that no primary one has, as not covered.

// choosePrimary returns the binaries that the user named or that a profile belongs to.
func choosePrimary(v variants, builds *load.Builds, ties []Tie) map[*load.Binary]bool {
	primary := map[*load.Binary]bool{}
	for _, tie := range ties {
		for _, b := range tie.Binaries {
			primary[b] = true
		}
	}
	anyTied := len(primary) > 0

	var undecided, objects []*load.Binary
	for _, b := range builds.Binaries {
		switch {
		case b.Named:
			primary[b] = true
		case !b.Linked:
			objects = append(objects, b)
		case !primary[b]:
			undecided = append(undecided, b)
		}
	}
	for _, b := range v.likelyWriters(undecided, ties, anyTied) {
		primary[b] = true
	}
	for _, b := range v.neededObjects(objects, primary, ties) {
		primary[b] = true
	}
	for _, b := range v.objectsOfTwins(objects, primary, builds.Twins) {
		primary[b] = true
	}
	for _, b := range v.unlinkedParts(builds.Libraries, primary) {
		primary[b] = true
	}
	return primary
}

// unlinkedParts returns each member of the libraries that maps a function which no primary binary maps.
// A spare one would not do: a program that instantiates one generic function has the file, and not the rest of it.
func (v variants) unlinkedParts(libraries []*load.Binary, primary map[*load.Binary]bool) []*load.Binary {
	if len(libraries) == 0 {
		return nil
	}
	var mapped hashtab.Index
	for b := range primary {
		for _, variant := range b.Functions {
			mapped.Intern(v.function(variant).NameHash, 0)
		}
	}
	isUnmapped := func(variant uint32) bool { return !mapped.Has(v.function(variant).NameHash) }
	return slices.DeleteFunc(slices.Clone(libraries), func(b *load.Binary) bool {
		return !slices.ContainsFunc(b.Functions, isUnmapped)
	})
}

// recordSet says which functions some profiles have.
type recordSet struct {
	names hashtab.Index
	// variants has each name mixed with its hash.
	variants hashtab.Index
}

func (s *recordSet) add(p *profile.Profile) {
	for i := range p.Records {
		record := &p.Records[i]
		s.names.Intern(record.NameHash, 0)
		s.variants.Intern(hashtab.Mix(record.NameHash, record.Hash), 0)
	}
}

func (s *recordSet) has(f *covmap.Function) bool {
	return s.variants.Has(hashtab.Mix(f.NameHash, f.Hash))
}

// likelyWriters decides on the binaries that no profile is tied to. Those whose functions agree with
// the records belong to them. Those that differ in some functions do only if there is nothing better.
func (v variants) likelyWriters(undecided []*load.Binary, ties []Tie, anyTied bool) []*load.Binary {
	if len(undecided) == 0 {
		return nil
	}
	// These are the records that may be a binary's. If it has a build ID, a profile
	// with IDs would have named it. If it has none, it may be in any merged profile.
	var ifBuildID, ifNoBuildID recordSet
	for _, tie := range ties {
		saysNothing := len(tie.BuildIDs) == 0 && tie.Origin.NamesKey == 0
		isUnclaimed := len(tie.Binaries) == 0 && (saysNothing || !anyTied)
		if isUnclaimed {
			ifBuildID.add(tie.Profile)
		}
		if isUnclaimed || tie.Origin.Format != profile.Raw {
			ifNoBuildID.add(tie.Profile)
		}
	}

	var agreeing, differing []*load.Binary
	for _, b := range undecided {
		records := &ifBuildID
		if b.BuildID == "" {
			records = &ifNoBuildID
		}
		switch agrees, differs := v.compareWithRecords(b, records); {
		case differs:
			differing = append(differing, b)
		case agrees:
			agreeing = append(agreeing, b)
		}
	}
	if anyTied || len(agreeing) > 0 {
		return agreeing
	}
	return differing
}

// compareWithRecords reports whether some function of a binary has a record with its hash, and whether some has only others.
func (v variants) compareWithRecords(b *load.Binary, records *recordSet) (agrees, differs bool) {
	for _, variant := range b.Functions {
		function := v.function(variant)
		switch {
		case !records.names.Has(function.NameHash) || v.isPlaceholder(variant):
		case records.has(function):
			agrees = true
		default:
			differs = true
		}
	}
	return agrees, differs
}

// neededObjects returns each object that maps a profiled function which no primary binary maps.
func (v variants) neededObjects(objects []*load.Binary, primary map[*load.Binary]bool, ties []Tie) []*load.Binary {
	if len(objects) == 0 {
		return nil
	}
	var mapped hashtab.Index
	for b := range primary {
		for _, variant := range b.Functions {
			if !v.isPlaceholder(variant) {
				mapped.Intern(v.function(variant).NameHash, 0)
			}
		}
	}
	var records recordSet
	for _, tie := range ties {
		records.add(tie.Profile)
	}
	isNeeded := func(variant uint32) bool {
		function := v.function(variant)
		return !mapped.Has(function.NameHash) && records.has(function)
	}
	var needed []*load.Binary
	for _, b := range objects {
		if slices.ContainsFunc(b.Functions, isNeeded) {
			needed = append(needed, b)
		}
	}
	return needed
}
