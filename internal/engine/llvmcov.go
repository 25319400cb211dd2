package engine

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/cover/llvmview"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/covmap"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/srcpath"
)

// LLVMCovRequest asks for coverage by llvm-cov's rules, under which the order of objects matters.
type LLVMCovRequest struct {
	// Profile is empty for a report in which nothing ran.
	Profile string
	Stdin   io.Reader
	// Arches is empty, or has an architecture for each of the Objects.
	Objects, Arches []string
	CompilationDir  string
	// DebugFolders are searched for the binaries that the profile names by build ID, which must all be found under NeedAll.
	DebugFolders []string
	NeedAll      bool
	Names        bool
}

// LoadLLVMCov returns nil if a diagnostic is an error.
func LoadLLVMCov(ctx context.Context, request *LLVMCovRequest) (*llvmview.Program, diag.List) {
	l := newListedLoader(ctx, request.Stdin)
	l.catalog = covmap.NewCatalog(l.names, request.resolve)
	program, err := l.loadLLVMCov(ctx, request)
	return unlessFailed(program, l.conclude(ctx, err))
}

// resolve leaves absolute names as they are, and all those of mappings too old to record a directory.
func (r *LLVMCovRequest) resolve(directory, name string) string {
	if directory == "" || strings.HasPrefix(name, "/") || filepath.IsAbs(name) {
		return name
	}
	return filepath.FromSlash(srcpath.WithoutDots(cmp.Or(r.CompilationDir, directory) + "/" + name))
}

func (l *loader) loadLLVMCov(ctx context.Context, request *LLVMCovRequest) (program *llvmview.Program, err error) {
	if request.Profile != "" {
		l.list(request.Profile, 1, profilesOnly)
	}
	firstObject := len(l.inputs)
	for _, path := range request.Objects {
		l.list(path, 1, binariesOnly)
	}
	l.readListed(ctx)
	for i, arch := range request.Arches {
		if err := l.keepArch(firstObject+i, arch); err != nil {
			return nil, err
		}
	}
	if err := l.fetchByBuildID(request); err != nil {
		return nil, err
	}
	if len(l.catalog.Functions) > 0 {
		l.problems = slices.DeleteFunc(l.problems, func(d *diag.Diagnostic) bool { return d.Code == diag.NotInstrumented || d.Code == diag.MappingAbsent })
	}
	if l.explainLinkDamage(ctx, l.binaries); l.problems.Worst() == diag.Error {
		return nil, nil
	}
	if len(l.catalog.Functions) == 0 {
		return nil, noMapping().In(strings.Join(request.Objects, ", "))
	}
	l.whileNaming(ctx, request.Names, func() { program, err = l.matchAsLLVM(ctx) })
	return program, err
}

func (l *loader) matchAsLLVM(ctx context.Context) (*llvmview.Program, error) {
	if err := l.catalog.Decode(ctx); err != nil {
		return nil, err
	}
	m := firstWins{catalog: l.catalog, profile: l.onlyProfile(),
		stale: diag.Warnf(diag.FunctionStale, "functions whose hash differs from the profile's are left out").Lost().
			WithFix("run the program again if it changed; profcov report keeps such functions, and tells unused inline ones apart")}
	program := &llvmview.Program{Paths: l.catalog.Paths, Names: l.names, SingleByte: m.profile.Kind.Has(profile.SingleByte)}
	var err error
	if program.Functions, err = m.choose(l.binaries); err != nil {
		return nil, err
	}
	if len(m.stale.Functions) > 0 {
		l.report(m.stale)
	}
	program.Prepare(ctx)
	return program, ctx.Err()
}

// onlyProfile adds up the parts of a raw profile.
func (l *loader) onlyProfile() *profile.Profile {
	if len(l.profiles) == 1 && l.profiles[0].Origin.Format == profile.Indexed {
		return l.profiles[0]
	}
	merger := profile.Merger{FirstShapeWins: true}
	merger.AddAll(l.profiles)
	sum := merger.Result()
	if len(l.profiles) > 0 {
		sum.Origin = l.profiles[0].Origin
	}
	return sum
}

func (l *loader) keepArch(order int, arch string) error {
	var others []string
	found := false
	l.binaries = slices.DeleteFunc(l.binaries, func(b *Binary) bool {
		if b.order != order || b.Format == object.CovMapping {
			return false
		}
		if object.SameArch(b.Arch, arch, b.Member != "") {
			found = true
			return false
		}
		others = append(others, b.Arch)
		return true
	})
	if !found && len(others) > 0 {
		return diag.Errorf(diag.ArchMissing, "it has no code for %s", arch).In(l.inputs[order].path).WithItems(others).WithFix("choose one of those above")
	}
	return nil
}

// fetchByBuildID adds the binaries that the profile names and no object is.
func (l *loader) fetchByBuildID(request *LLVMCovRequest) error {
	folders := request.DebugFolders
	if len(folders) == 0 {
		folders = []string{"/usr/lib/debug"}
	}
	for _, p := range l.profiles {
		for _, id := range p.BuildIDs {
			if slices.ContainsFunc(l.binaries, func(b *Binary) bool { return b.BuildID == id }) {
				continue
			}
			pathIn := func(folder string) string {
				return filepath.Join(folder, ".build-id", fmt.Sprintf("%x/%x.debug", id[:1], id[1:]))
			}
			if at := slices.IndexFunc(folders, func(folder string) bool { _, err := os.Stat(pathIn(folder)); return err == nil }); at >= 0 {
				l.list(pathIn(folders[at]), 1, binariesOnly)
				l.readInput(&l.workers[0], len(l.inputs)-1)
			} else if request.NeedAll {
				return diag.Errorf(diag.BinaryMissing, "Missing binary ID: %x", id).In(request.Profile).WithFix("add the binary with -object")
			}
		}
	}
	return nil
}

// firstWins matches as llvm-cov does: of the functions with one name and one list of files, only the first is kept.
type firstWins struct {
	catalog *covmap.Catalog
	profile *profile.Profile
	stale   *diag.Diagnostic

	byName hashtab.Index
	// next chains the records of a name: an index plus one, or 0 at the end.
	next []uint32
}

func (m *firstWins) choose(binaries []*Binary) ([]llvmview.Function, error) {
	m.indexRecords()
	functions := make([]llvmview.Function, 0, len(m.catalog.Functions))
	// A variant has the same fate in every binary, so it is judged once.
	const judged, mismatched = 1, 2
	fates := make([]uint8, len(m.catalog.Functions))
	var inBinary, taken hashtab.Index
	taken.Reserve(len(fates))
	var distinct []uint32
	for _, b := range binaries {
		distinct = m.distinctNames(bulk.Grow(distinct[:0], len(b.Functions)), &inBinary, b)
		for _, index := range distinct {
			f := &m.catalog.Functions[index]
			if fates[index] == 0 {
				function, isStale, err := m.evaluate(f)
				if err != nil {
					return nil, err.InMember(b.Path, b.Member)
				}
				if fates[index] = judged; isStale {
					fates[index] = mismatched
				} else if function.Definition != nil && isFirst(&taken, &function) {
					functions = append(functions, function)
				}
			}
			if fates[index] == mismatched {
				m.stale.WithFunction(f.NameHash, "")
			}
		}
	}
	return functions, nil
}

func isFirst(taken *hashtab.Index, f *llvmview.Function) bool {
	key := f.NameHash
	for _, file := range f.Files {
		key = hashtab.Mix(key, uint64(file))
	}
	_, isNew := taken.Intern(key, 0)
	return isNew
}

func (m *firstWins) indexRecords() {
	records := m.profile.Records
	m.byName.Reserve(len(records))
	m.next = make([]uint32, len(records))
	for i := range slices.Backward(records) {
		if later, isNew := m.byName.Intern(records[i].NameHash, i); !isNew {
			m.next[i] = uint32(later) + 1
			m.byName.Set(records[i].NameHash, i)
		}
	}
}

// distinctNames keeps a binary's first function of each name, except that a real one takes a placeholder's place.
func (m *firstWins) distinctNames(distinct []uint32, seen *hashtab.Index, b *Binary) []uint32 {
	isDummy := func(index uint32) bool {
		f := &m.catalog.Functions[index]
		shape := m.catalog.Definitions[f.Definition].Shape
		return f.Hash == 0 && shape != nil && len(shape.Regions) == 1 && shape.Slots() == 1
	}
	seen.Reset(len(b.Functions))
	for _, index := range b.Functions {
		if at, isNew := seen.Intern(m.catalog.Functions[index].NameHash, len(distinct)); isNew {
			distinct = append(distinct, index)
		} else if isDummy(distinct[at]) && !isDummy(index) {
			distinct[at] = index
		}
	}
	return distinct
}

// evaluate returns a function without a definition for one that llvm-cov drops in silence.
func (m *firstWins) evaluate(f *covmap.Function) (function llvmview.Function, isStale bool, err *diag.Diagnostic) {
	definition := &m.catalog.Definitions[f.Definition]
	shape := definition.Shape
	if shape == nil {
		return function, false, diag.Errorf(diag.RegionMalformed, "a function has a malformed coverage mapping").
			WithFunction(f.NameHash, "in %s, %v", m.catalog.Paths[definition.Files[0]], m.catalog.Fault(f.Definition)).
			WithFix("profcov report leaves it out and reports the rest")
	}
	function = llvmview.Function{Definition: definition, NameHash: f.NameHash}
	first, known := m.byName.Get(f.NameHash)
	for link := uint32(first + 1); known && link != 0; link = m.next[link-1] {
		record := &m.profile.Records[link-1]
		if record.Hash != f.Hash {
			// A hash that differs in the bit for context-sensitive records passes for another function's.
			isStale = isStale || record.ContextSensitive() == (&profile.Record{Hash: f.Hash}).ContextSensitive()
			continue
		}
		counts := m.profile.Counts(record)
		if len(counts) < shape.Counters || len(shape.Regions) == 1 && shape.Regions[0].Count == 0 && len(counts) > 0 && counts[0] > 0 {
			return llvmview.Function{}, false, nil
		}
		if m.profile.Ran(record) {
			function.Counts, function.Bitmap = counts, m.profile.Bitmap(record)
		}
		if m.profile.Origin.Numbering() == profile.ByConditionMask && len(shape.Decisions) > 0 {
			function.Definition = &cover.Definition{Shape: shape.Renumbered(profile.ByConditionMask), Files: definition.Files}
		}
		if function.Shape.HasTooManyVectors(function.Bitmap) {
			return function, false, tooManyVectors(f.NameHash)
		}
		return function, false, nil
	}
	return function, isStale, nil
}
