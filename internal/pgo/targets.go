package pgo

import (
	"slices"

	"github.com/profcov/profcov/internal/match"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// withNamedTargets returns the profiles of some runs, with name hashes in place of the addresses of call targets.
// It adds to onlyInBinary the targets that only a symbol names. Runs without addresses stay as they are.
func withNamedTargets(ties []match.Tie, symbols *symbolCache, onlyInBinary map[uint64]bool) []*profile.Profile {
	// One file is one process, and a call may lead from any of its binaries into any other.
	processes := map[int]*addressSpace{}
	for _, tie := range ties {
		if tie.Addresses == nil {
			continue
		}
		if processes[tie.File.Order] == nil {
			processes[tie.File.Order] = &addressSpace{functions: map[uint64]uint64{}, onlyInBinary: onlyInBinary}
		}
		processes[tie.File.Order].add(tie, symbols)
	}
	profiles := make([]*profile.Profile, len(ties))
	for i, tie := range ties {
		profiles[i] = tie.Profile
		if tie.Addresses != nil {
			profiles[i] = processes[tie.File.Order].nameTargets(tie.Profile)
		}
	}
	return profiles
}

// addressSpace knows the functions of one process.
type addressSpace struct {
	// functions has name hashes by address.
	functions    map[uint64]uint64
	modules      []module
	onlyInBinary map[uint64]bool
}

// module is a binary in a process. Its offset is what the loader added to its addresses.
type module struct {
	symbols symtab.Symbols
	offset  uint64
}

func (s *addressSpace) add(tie match.Tie, symbols *symbolCache) {
	for i, address := range tie.Addresses {
		// Of the functions that the linker folded into one, the same must win in every run.
		nameHash := tie.Records[i].NameHash
		other, isTaken := s.functions[address]
		if address != 0 && (!isTaken || nameHash < other) {
			s.functions[address] = nameHash
		}
	}
	for _, b := range tie.Binaries {
		table := symbols.of(b)
		if offset, known := loadOffset(tie.Profile, table); known {
			s.modules = append(s.modules, module{symbols: table.Symbols, offset: offset})
		}
	}
}

// loadOffset is where most of a run's records say that a binary was loaded.
func loadOffset(p *profile.Profile, table *symbolTable) (offset uint64, known bool) {
	const pageSize = 4096
	votes := map[uint64]int{}
	for i, address := range p.Addresses {
		linked, hasSymbol := table.addressOf[p.Records[i].NameHash]
		candidate := address - linked
		if !hasSymbol || address == 0 || candidate%pageSize != 0 {
			continue
		}
		votes[candidate]++
		if votes[candidate] > votes[offset] {
			offset = candidate
		}
	}
	return offset, len(votes) > 0
}

// nameHashAt goes by the records, and then by symbols. It returns 0 for an address that neither knows.
func (s *addressSpace) nameHashAt(address uint64) uint64 {
	if nameHash := s.functions[address]; nameHash != 0 {
		return nameHash
	}
	for _, m := range s.modules {
		if name, found := m.symbols.At(address - m.offset); found {
			nameHash := symtab.Hash(name)
			s.functions[address] = nameHash
			s.onlyInBinary[nameHash] = true
			return nameHash
		}
	}
	return 0
}

// nameTargets returns a profile that shares all but its call sites with p.
func (s *addressSpace) nameTargets(p *profile.Profile) *profile.Profile {
	named := *p
	named.Extras = slices.Clone(p.Extras)
	for i := range named.Extras {
		sites := slices.Clone(named.Extras[i].Sites[profile.CallTargets])
		for j := range sites {
			sites[j] = slices.Clone(sites[j])
			for k := range sites[j] {
				sites[j][k].Value = s.nameHashAt(sites[j][k].Value)
			}
		}
		named.Extras[i].Sites[profile.CallTargets] = sites
	}
	return &named
}
