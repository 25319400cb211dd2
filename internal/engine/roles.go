package engine

import (
	"slices"

	"github.com/profcov/profcov/internal/format/covmap"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/profile"
)

// role is how much of a binary is reported.
type role uint8

const (
	// spare binaries were found by a search, and no profile belongs to them. They add only files that the others lack.
	spare role = iota
	// primary binaries are reported in full.
	primary
)

// tie is a profile with the binaries that are known to have written it.
type tie struct {
	*profile.Profile
	binaries []*Binary
	// certain is set for a raw profile tied by build ID, which cannot be stale.
	certain bool
}

// tieProfiles goes by build ID or, where either side has none, by the names that both hold.
func tieProfiles(profiles []*profile.Profile, binaries []*Binary) []tie {
	byID, byNames := map[string][]*Binary{}, map[uint64][]*Binary{}
	for _, b := range binaries {
		if b.Linked {
			byID[b.BuildID], byNames[b.namesKey] = append(byID[b.BuildID], b), append(byNames[b.namesKey], b)
		}
	}
	ties := make([]tie, len(profiles))
	for i, p := range profiles {
		t := &ties[i]
		t.Profile = p
		for _, id := range p.BuildIDs {
			t.binaries = append(t.binaries, byID[id]...)
		}
		t.certain = len(t.binaries) > 0 && p.Origin.Format == profile.Raw
		if len(t.binaries) == 0 && p.Origin.NamesKey != 0 {
			t.binaries = slices.DeleteFunc(slices.Clone(byNames[p.Origin.NamesKey]), func(b *Binary) bool { return b.BuildID != "" && len(p.BuildIDs) > 0 })
		}
	}
	return ties
}

func (m *matcher) assignRoles() {
	anyProfiled := false
	for _, t := range m.ties {
		for _, b := range t.binaries {
			b.role, anyProfiled = primary, true
		}
	}
	var undecided, objects []*Binary
	for _, b := range m.binaries {
		switch {
		case b.Named:
			b.role = primary
		case !b.Linked:
			objects = append(objects, b)
		case b.role == spare:
			undecided = append(undecided, b)
		}
	}
	if len(undecided) > 0 {
		m.promoteByRecords(undecided, anyProfiled)
	}
	if len(objects) > 0 {
		m.promoteObjects(objects)
	}
}

// recordSet says which functions some profiles have.
type recordSet struct{ names, variants hashtab.Index }

func (s *recordSet) add(p *profile.Profile) {
	for i := range p.Records {
		s.names.Intern(p.Records[i].NameHash, 0)
		s.variants.Intern(hashtab.Mix(p.Records[i].NameHash, p.Records[i].Hash), 0)
	}
}

func (s *recordSet) has(f *covmap.Function) bool {
	return s.variants.Has(hashtab.Mix(f.NameHash, f.Hash))
}

// promoteByRecords decides on the binaries that identity cannot settle. Those that agree with the
// profiles belong to them; those that differ in some functions do only if there is nothing better.
func (m *matcher) promoteByRecords(undecided []*Binary, anyProfiled bool) {
	var anonymous, merged recordSet
	for _, t := range m.ties {
		switch {
		case len(t.binaries) == 0 && (len(t.BuildIDs) == 0 && t.Origin.NamesKey == 0 || !anyProfiled):
			anonymous.add(t.Profile)
			fallthrough
		case t.Origin.Format != profile.Raw:
			merged.add(t.Profile)
		}
	}
	var stale []*Binary
	for _, b := range undecided {
		records := &anonymous
		if b.BuildID == "" {
			records = &merged
		}
		var agrees, differs bool
		for _, index := range b.Functions {
			if f := &m.catalog.Functions[index]; records.names.Has(f.NameHash) && !m.isPlaceholder(index) {
				known := records.has(f)
				agrees, differs = agrees || known, differs || !known
			}
		}
		if differs {
			stale = append(stale, b)
		} else if agrees {
			b.role, anyProfiled = primary, true
		}
	}
	if !anyProfiled {
		for _, b := range stale {
			b.role = primary
		}
	}
}

// promoteObjects takes in full each object that maps a profiled function which no reported binary maps.
func (m *matcher) promoteObjects(objects []*Binary) {
	var mapped hashtab.Index
	for _, b := range m.binaries {
		for _, index := range b.Functions {
			if b.role == primary && !m.isPlaceholder(index) {
				mapped.Intern(m.catalog.Functions[index].NameHash, 0)
			}
		}
	}
	var records recordSet
	for _, t := range m.ties {
		records.add(t.Profile)
	}
	for _, b := range objects {
		if slices.ContainsFunc(b.Functions, func(index uint32) bool {
			f := &m.catalog.Functions[index]
			return !mapped.Has(f.NameHash) && records.has(f)
		}) {
			b.role = primary
		}
	}
}
