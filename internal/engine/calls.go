package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// Calls is the indirect calls of some profiles.
type Calls struct {
	Calls []profile.Call
	// Name finds a function or a target by its hash.
	Name func(hash uint64) (string, bool)
	// OnlyInBinary has the targets that LLVM's tools, and so the compiler, have no name for.
	OnlyInBinary map[uint64]bool
}

// LoadCalls returns nil if a diagnostic is an error.
func LoadCalls(ctx context.Context, request *Request) (*Calls, diag.List) {
	l := newLoader(ctx, request)
	// Addresses differ from run to run, so runs cannot be added until their targets have names.
	l.raw.Separate, l.raw.KeepAddresses, l.skipsHeap = true, true, true
	calls, err := l.loadCalls(ctx)
	return unlessFailed(calls, l.conclude(ctx, err))
}

func (l *loader) loadCalls(ctx context.Context) (*Calls, error) {
	if err := l.load(ctx); err != nil {
		return nil, err
	}
	if len(l.profiles) == 0 {
		return nil, noProfile()
	}
	if !slices.ContainsFunc(l.profiles, func(p *profile.Profile) bool { return p.Kind.Has(profile.IR) || p.HasValues(profile.CallTargets) }) {
		return nil, diag.Errorf(diag.NoProfile, "the profiles do not record the targets of calls").WithFix("build with -fprofile-generate (clang) or -Cprofile-generate (rustc)")
	}
	l.carryOn()
	calls := &Calls{OnlyInBinary: map[uint64]bool{}}
	byRun := map[int][]tie{}
	ties := tieProfiles(l.profiles, l.binaries)
	for _, t := range ties {
		if t.Addresses != nil {
			byRun[t.Origin.Order] = append(byRun[t.Origin.Order], t)
		}
	}
	for _, parts := range byRun {
		l.nameTargets(parts, calls.OnlyInBinary)
	}
	calls.Calls = l.findCalls(ctx, ties)
	calls.Name = l.names.Targets()
	return calls, ctx.Err()
}

// symbolsOf reads them once.
func (l *loader) symbolsOf(b *Binary) symtab.Symbols {
	if b.addressOf == nil {
		if err := l.reopen(b, func(file *object.File) { b.symbols = file.Symbols() }); err != nil {
			l.report(unsearchable(err))
		}
		b.addressOf = map[uint64]uint64{}
		for _, symbol := range b.symbols {
			b.addressOf[symtab.Hash(symbol.Name)] = symbol.Address
		}
		l.names.AddSymbols(b.symbols)
	}
	return b.symbols
}

// loadOffset is where most of a run's records say that a binary was loaded.
func (l *loader) loadOffset(p *profile.Profile, b *Binary) (offset uint64, known bool) {
	const pageSize = 4096
	l.symbolsOf(b)
	votes := map[uint64]int{}
	for i, address := range p.Addresses {
		if linked, has := b.addressOf[p.Records[i].NameHash]; has && address != 0 && (address-linked)%pageSize == 0 {
			if votes[address-linked]++; votes[address-linked] > votes[offset] {
				offset = address - linked
			}
		}
	}
	return offset, len(votes) > 0
}

// nameTargets turns the addresses of one process into name hashes, by the records of all its parts, and then by symbols.
func (l *loader) nameTargets(parts []tie, onlyInBinary map[uint64]bool) {
	recorded, offsets := map[uint64]uint64{}, map[*Binary]uint64{}
	var binaries []*Binary
	for _, t := range parts {
		for i, address := range t.Addresses {
			if hash, isTaken := recorded[address]; address != 0 && (!isTaken || t.Records[i].NameHash < hash) {
				recorded[address] = t.Records[i].NameHash
			}
		}
		for _, b := range t.binaries {
			if offset, known := l.loadOffset(t.Profile, b); known {
				offsets[b], binaries = offset, append(binaries, b)
			}
		}
	}
	hashOf := func(address uint64) uint64 {
		for i := 0; i < len(binaries) && recorded[address] == 0; i++ {
			if name, found := binaries[i].symbols.At(address - offsets[binaries[i]]); found {
				recorded[address], onlyInBinary[symtab.Hash(name)] = symtab.Hash(name), true
			}
		}
		return recorded[address]
	}
	for _, t := range parts {
		for _, extra := range t.Extras {
			for _, site := range extra.Sites[profile.CallTargets] {
				for i := range site {
					site[i].Value = hashOf(site[i].Value)
				}
			}
		}
	}
}

// findCalls also warns of the targets that the compiler may take for other functions.
func (l *loader) findCalls(ctx context.Context, ties []tie) []profile.Call {
	var merger profile.Merger
	isReported := map[*Binary]bool{}
	for _, t := range ties {
		merger.Add(t.Profile, 1)
		for _, b := range l.binaries {
			isReported[b] = isReported[b] || b.Named || slices.Contains(t.binaries, b) || t.Origin.Format != profile.Raw && len(t.binaries) == 0 && b.Linked
		}
	}
	calls := merger.Result().Calls()
	binaries := slices.DeleteFunc(slices.Clone(l.binaries), func(b *Binary) bool { return !isReported[b] || len(calls) == 0 || len(l.symbolsOf(b)) == 0 })
	l.resolveNames(ctx)
	for _, b := range binaries {
		families := b.symbols.Families()
		var items []string
		for _, call := range calls {
			for _, target := range call.Targets[:call.Promoted] {
				_, name := symtab.SplitFile(l.names.Name(target.Value))
				if family := families[symtab.Canonical(name)]; len(family) > 1 {
					items = append(items, strings.Join(slices.Sorted(slices.Values(family)), ", "))
				}
			}
		}
		if len(items) > 0 {
			l.report(diag.Warnf(diag.TargetAmbiguous, "promotable call targets share their canonical names with other symbols").InMember(b.Path, b.Member).WithItems(items).
				WithNote("LLVM files these under one hash, so under LTO it may promote the wrong one: a slow program or, with MemProf, a failed link").
				WithFix("see what it picks with -Wl,-mllvm,-pass-remarks=pgo-icall-prom; -Wl,-mllvm,-disable-icp turns promotion off at link time"))
		}
	}
	return calls
}
