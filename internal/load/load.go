// Package load reads binaries and counts, and repairs what can be repaired.
//
// Read gives the builds and the runs of LLVM's instrumentation. ReadLineCounts gives what gcov
// and LCOV files hold, which needs no matching. Both return what they could read, beside the
// problems of single inputs; whether those end an operation is for the caller to decide.
package load

import (
	"context"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/progress"
	"github.com/profcov/profcov/internal/recording"
	"github.com/profcov/profcov/internal/symtab"
)

// Options say how much to read. The zero value reads counts and names, and salvages what it can.
type Options struct {
	// ResolveSource turns a recorded name into the path that identifies a source
	// file. It runs on several goroutines. If it is nil, no coverage mapping is read.
	ResolveSource func(directory, name string) string
	// ResolveSaved is the same for the paths of a snapshot; see source.Finder. If it is nil, no snapshot is read.
	ResolveSaved func(paths []string, snapshot, repository string) []string
	// PacksShapes saves memory if shapes will be read mostly through a cover.Viewer.
	PacksShapes bool
	// MayCollect allows a run of Go's collector, once many mappings have been read.
	MayCollect bool
	// Tests reads the tests that snapshots have.
	Tests bool
	// Recording is as in config.Inputs.
	Recording *recording.Recording
	// Namesakes, if it is set, has the files that a resolved path may stand for. Functions are then
	// told apart where the compiler and the linker gave different things one name.
	Namesakes func(ctx context.Context, resolved []string) map[string][]string
	// AuditAll compares the names of every linked binary with its mapping, and
	// not only where the linker is known to lose some. It inflates all names once more.
	AuditAll bool
	// KeepHeaders fills RunFile.Header for every raw profile.
	KeepHeaders bool
	// Separate keeps each part of each raw profile as a run of its own, where those of one binary would be added up.
	Separate bool
	// KeepAddresses leaves call targets as addresses. It needs Separate.
	KeepAddresses bool
	// Literal takes profiles at their word: it salvages nothing, believes impossible counts,
	// and lets each record count the counters that it shares with others.
	Literal bool
}

// Inputs is all that was read. Nothing in it changes afterwards, except that Names resolves its names when first asked to.
type Inputs struct {
	Set    *input.Set
	Names  *symtab.Table
	Builds *Builds
	Runs   *Runs
	// Recording may be nil. Its sums are among the runs.
	Recording *recording.Recording
}

// Read reads the binaries, profiles and snapshots of a set, each once and in parallel.
func Read(ctx context.Context, set *input.Set, options Options) (*Inputs, diag.List) {
	names := symtab.NewTable()
	if options.Recording != nil {
		names = options.Recording.Names
	}
	builds := newBuildReader(ctx, set, names, options)
	runs := newRunReader(ctx, set, names, options)

	// Binaries and profiles share one loop, so that no worker waits for the last large binary.
	files := set.OfKind(input.Binary | input.RawProfile | input.RawHeap)
	meter := progress.Begin(ctx, "reading", len(files))
	par.FromBothEnds(ctx, len(files), func(worker, i int) {
		if files[i].Kind == input.Binary {
			builds.read(worker, files[i])
		} else {
			runs.read(worker, files[i])
		}
		meter.Step()
	})

	saved := readSnapshots(ctx, set, names, builds.catalog, options)

	in := &Inputs{Set: set, Names: names, Recording: options.Recording}
	var buildProblems, runProblems diag.List
	in.Builds, buildProblems = builds.finish(ctx)
	saved.checkRuns(in.Builds.Catalog)
	saved.checkTests(ctx, in.Builds.Catalog)
	in.Builds.Saved = saved
	in.Runs, runProblems = runs.finish(ctx, in.Builds)
	if options.Namesakes != nil {
		buildProblems = append(buildProblems, separateFiles(ctx, in, options.Namesakes)...)
		in.Builds.Twins = findTwins(ctx, in.Builds)
	}
	return in, slices.Concat(buildProblems, runProblems)
}

// WithBuilds returns the same inputs with other builds, which must share their catalog.
func (in *Inputs) WithBuilds(builds *Builds) *Inputs {
	changed := *in
	changed.Builds = builds
	return &changed
}

// WhileNaming runs work that does not look at names and, if they are wanted, resolves them
// at the same time. Much of matching and merging uses one processor, and names can use the rest.
func WhileNaming(ctx context.Context, names *symtab.Table, wanted bool, work func()) diag.List {
	var problems diag.List
	resolve := func() {
		if wanted {
			problems = names.Resolve(ctx)
		}
	}
	par.Both(resolve, work)
	return problems
}

// NameFunctions returns the diagnostics with names in place of the hashes of their functions.
// It resolves the names only if some diagnostic needs them.
func (in *Inputs) NameFunctions(ctx context.Context, problems diag.List) diag.List {
	if !slices.ContainsFunc(problems, func(d *diag.Diagnostic) bool { return len(d.Functions) > 0 }) {
		return problems
	}
	named := in.Names.Resolve(ctx)
	for _, problem := range problems {
		problem = problem.Clone()
		problem.NameFunctions(in.Names.Display)
		named = append(named, problem)
	}
	return named
}
