package llvmcompat

import (
	"context"
	"iter"
	"slices"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/cover/llvmview"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/covmap"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/match"
	"github.com/profcov/profcov/internal/profile"
)

// matchFirstWins matches as llvm-cov does. It ties no profile to a binary; of
// the functions with one name and one list of files, it keeps only the first.
func matchFirstWins(
	ctx context.Context, in *load.Inputs, binaries []*load.Binary, p *profile.Profile,
) (*llvmview.Program, diag.List) {
	if err := in.Builds.OverLimit; err != nil {
		return nil, diag.List{}.With(err)
	}
	catalog := in.Builds.Catalog
	m := firstWins{
		catalog:   catalog,
		records:   indexRecords(p),
		fates:     make([]fate, len(catalog.Functions)),
		functions: make([]llvmview.Function, 0, len(catalog.Functions)),
		stale: diag.Warnf(diag.FunctionStale, "functions whose hash differs from the profile's are left out").Lost().
			WithFix("run the program again if it changed; " +
				"profcov report keeps such functions, and tells unused inline ones apart"),
	}
	m.taken.Reserve(len(catalog.Functions))
	for _, b := range binaries {
		if problem := m.addBinary(b); problem != nil {
			return nil, diag.List{problem.InMember(b.Path, b.Member)}
		}
	}
	program := &llvmview.Program{
		Paths:      catalog.Paths,
		Functions:  m.functions,
		Mismatched: m.mismatched,
		Names:      in.Names,
		SingleByte: p.Kind.Has(profile.SingleByte),
	}
	program.Prepare(ctx)
	return program, m.stale.IfAny()
}

// fate is what becomes of one of the catalog's functions. It is the same in every binary, so it is decided once.
type fate uint8

const (
	undecided fate = iota
	// usable functions are reported, unless an earlier one has their name and files.
	usable
	// stale functions have records, but none with their hash.
	stale
	// dropped functions are left out in silence.
	dropped
)

// firstWins is the state of matchFirstWins.
type firstWins struct {
	catalog *covmap.Catalog
	records *recordIndex
	fates   []fate
	// taken has a key for the name and files of each of the functions.
	taken      hashtab.Index
	functions  []llvmview.Function
	stale      *diag.Diagnostic
	mismatched []llvmview.Mismatch

	// These are the storage of distinctNames.
	distinct []uint32
	inBinary hashtab.Index
}

func (m *firstWins) addBinary(b *load.Binary) *diag.Diagnostic {
	for _, index := range m.distinctNames(b) {
		mapped := &m.catalog.Functions[index]
		if m.fates[index] == undecided {
			function, outcome, problem := m.judge(mapped)
			if problem != nil {
				return problem
			}
			m.fates[index] = outcome
			if outcome == usable {
				m.keepIfFirst(&function)
			}
		}
		// llvm-cov counts a stale function once for each binary.
		if m.fates[index] == stale {
			m.stale.WithFunction(mapped.NameHash, "")
			m.mismatched = append(m.mismatched, llvmview.Mismatch{NameHash: mapped.NameHash, Hash: mapped.Hash})
		}
	}
	return nil
}

func (m *firstWins) keepIfFirst(f *llvmview.Function) {
	key := f.NameHash
	for _, file := range f.Files {
		key = hashtab.Mix(key, uint64(file))
	}
	if _, isNew := m.taken.Intern(key, 0); isNew {
		m.functions = append(m.functions, *f)
	}
}

// distinctNames returns a binary's first function of each name, except that a
// real one takes a placeholder's place. The result lasts until the next call.
func (m *firstWins) distinctNames(b *load.Binary) []uint32 {
	m.distinct = bulk.Grow(m.distinct[:0], len(b.Functions))
	m.inBinary.Reset(len(b.Functions))
	for _, index := range b.Functions {
		at, isNew := m.inBinary.Intern(m.catalog.Functions[index].NameHash, len(m.distinct))
		if isNew {
			m.distinct = append(m.distinct, index)
		} else if m.isPlaceholder(m.distinct[at]) && !m.isPlaceholder(index) {
			m.distinct[at] = index
		}
	}
	return m.distinct
}

// isPlaceholder is narrower than profcov's own test: llvm-cov wants exactly one region.
func (m *firstWins) isPlaceholder(index uint32) bool {
	f := &m.catalog.Functions[index]
	shape := m.catalog.Definitions[f.Definition].Shape
	return f.Hash == 0 && shape != nil && len(shape.Regions()) == 1 && shape.Slots() == 1
}

// judge looks for a function's record. One without any is usable, and never ran.
func (m *firstWins) judge(mapped *covmap.Function) (llvmview.Function, fate, *diag.Diagnostic) {
	definition := &m.catalog.Definitions[mapped.Definition]
	if m.catalog.Fault(mapped.Definition) != nil {
		return llvmview.Function{}, dropped, diag.Errorf(diag.RegionMalformed, "a function has a malformed coverage mapping").
			WithFunction(mapped.NameHash, "in %s, %v", m.catalog.Paths[definition.Files[0]], m.catalog.Fault(mapped.Definition)).
			WithFix("profcov report warns of it and reports the rest")
	}
	function := llvmview.Function{Definition: definition, NameHash: mapped.NameHash}
	wanted := profile.Record{Hash: mapped.Hash}
	outcome := usable
	for record := range m.records.named(mapped.NameHash) {
		if record.Hash == wanted.Hash {
			return m.withCounts(function, record)
		}
		// A hash that differs in the bit for context-sensitive records passes for another function's.
		if record.ContextSensitive() == wanted.ContextSensitive() {
			outcome = stale
		}
	}
	return function, outcome, nil
}

func (m *firstWins) withCounts(
	function llvmview.Function, record *profile.Record,
) (llvmview.Function, fate, *diag.Diagnostic) {
	p, shape := m.records.profile, function.Shape
	counts := p.Counts(record)
	ranElsewhere := len(shape.Regions()) == 1 && shape.Regions()[0].Count == 0 && len(counts) > 0 && counts[0] > 0
	if len(counts) < shape.Counters || ranElsewhere {
		return function, dropped, nil
	}
	if !p.Ran(record) {
		return function, usable, nil
	}
	function.Counts = counts
	function.Bitmap = p.Bitmap(record)
	// llvm-cov lets the profile's version say how test vectors are numbered.
	if len(shape.Decisions) > 0 && p.Origin.Numbering() == profile.ByConditionMask {
		function.Definition = &cover.Definition{Shape: shape.Renumbered(profile.ByConditionMask), Files: function.Files}
	}
	if function.Shape.HasTooManyVectors(function.Bitmap) {
		return function, dropped, match.TooManyVectors(function.NameHash)
	}
	return function, usable, nil
}

// recordIndex finds the records of a profile by name.
type recordIndex struct {
	profile *profile.Profile
	first   hashtab.Index
	// next chains the records of a name: an index plus one, or 0 at the end.
	next []uint32
}

func indexRecords(p *profile.Profile) *recordIndex {
	x := &recordIndex{profile: p, next: make([]uint32, len(p.Records))}
	x.first.Reserve(len(p.Records))
	for i := range slices.Backward(p.Records) {
		if later, isNew := x.first.Intern(p.Records[i].NameHash, i); !isNew {
			x.next[i] = uint32(later) + 1
			x.first.Set(p.Records[i].NameHash, i)
		}
	}
	return x
}

// named lists the records of a name, in the profile's order.
func (x *recordIndex) named(nameHash uint64) iter.Seq[*profile.Record] {
	return func(yield func(*profile.Record) bool) {
		first, known := x.first.Get(nameHash)
		if !known {
			return
		}
		for link := uint32(first + 1); link != 0; link = x.next[link-1] {
			if !yield(&x.profile.Records[link-1]) {
				return
			}
		}
	}
}
