// Package engine finds the inputs, matches profiles to mappings, and decides what damage means for the result.
package engine

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/covmap"
	"github.com/profcov/profcov/internal/format/gcov"
	"github.com/profcov/profcov/internal/format/lcov"
	"github.com/profcov/profcov/internal/format/memprof"
	"github.com/profcov/profcov/internal/format/profdata"
	"github.com/profcov/profcov/internal/format/profraw"
	"github.com/profcov/profcov/internal/format/proftext"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/srcpath"
	"github.com/profcov/profcov/internal/symtab"
)

// Request says what to read.
type Request struct {
	// Paths are binaries, profiles, folders and @lists.
	Paths []string
	// Builds are searched for binaries and gcov notes, but not for counts. They need not exist.
	Builds []string
	Memory []Memory
	// Writers describes, by path, the processes that started some profiles.
	Writers map[string]string
	// Fixes replaces the advice for some kinds of problem.
	Fixes map[diag.Code]string
	Stdin io.Reader
	// Outputs are the files that will be written. A search does not take them for inputs.
	Outputs []string
	// Strict turns warnings into failure.
	Strict   bool
	Progress *Progress
}

// loader reads all inputs once, in parallel.
type loader struct {
	request *Request
	names   *symtab.Table
	raw     profraw.Collector
	// catalog is nil when mappings are not wanted.
	catalog *covmap.Catalog
	paths   srcpath.Resolver
	// examining asks for the checks and details that only doctor needs.
	examining bool
	// skipsHeap and wantsOnlyHeap pass over the raw profiles that a command has no use for.
	skipsHeap, wantsOnlyHeap bool
	inputs                   []*input
	workers                  []worker

	mu       sync.Mutex
	claimed  map[fileio.Identity]*input
	problems diag.List
	binaries []*Binary
	// plain are the linked binaries without LLVM's counters.
	plain []*Binary
	heaps []rawHeap
	// uninstrumented are the paths of the other binaries that a search found.
	uninstrumented []string
	// stored are the indexed and text profiles, bare the raw ones without records, and images those of memory. All wait for the other inputs.
	stored     []storedProfile
	bare       []int
	images     []int
	rawFiles   int
	gcov       []*GcovFile
	tracefiles []*input
	// folders are those that the user named.
	folders []string
	// flat is the coverage that needs no matching, and flatNegative its inconsistent functions, by source path.
	flat         map[string][]cover.Flat
	flatNegative map[string][]uint64
	// endangered is an output that holds an input.
	endangered string
	// oldMerges and oldReports are the outputs that a search met and passed over.
	oldMerges, oldReports []string
	// absent are the problems of named paths that do not exist. No other input can make up for those.
	absent diag.List

	profiles []*profile.Profile
	// correlations has a *correlation for each build that wrote bare profiles.
	correlations *sync.Map
	// matcher and chosen are what evaluate leaves.
	matcher *matcher
	chosen  *selection
}

type worker struct {
	head     [1024]byte
	raw      profraw.Reader
	mappings covmap.Loader
}

func newLoader(ctx context.Context, request *Request) *loader {
	l := &loader{request: request, names: symtab.NewTable(), claimed: map[fileio.Identity]*input{}, workers: make([]worker, par.Workers(ctx))}
	l.correlations = new(sync.Map)
	l.raw.Names, l.flat, l.flatNegative = l.names, map[string][]cover.Flat{}, map[string][]uint64{}
	return l
}

func (l *loader) report(problems ...*diag.Diagnostic) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.problems = append(l.problems, problems...)
}

func (l *loader) load(ctx context.Context) error {
	paths, err := expandLists(l.request.Paths, l.request.Stdin)
	if err != nil {
		return err
	}
	l.request.Progress.begin("searching", 0)
	l.listMemory()
	l.discover(ctx, paths)
	l.readInputs(ctx)
	l.readStored(ctx)
	l.readGcov(ctx)
	l.readTracefiles(ctx)
	if l.explainOldOutputs(); l.endangered != "" {
		return wouldReplace(l.endangered)
	}
	return ctx.Err()
}

func (l *loader) readInputs(ctx context.Context) {
	for i := range l.workers {
		l.workers[i].raw.Into, l.workers[i].mappings.Into = &l.raw, l.catalog
	}
	l.request.Progress.begin("reading", len(l.inputs))
	par.FromBothEnds(ctx, len(l.inputs), func(worker, i int) {
		l.readInput(&l.workers[worker], i)
		l.request.Progress.step()
	})
	for _, binaries := range [][]*Binary{l.binaries, l.plain} {
		slices.SortStableFunc(binaries, func(a, b *Binary) int { return cmp.Compare(a.order, b.order) })
	}
	l.readBare(ctx)
	l.readImages(ctx)
	var problems diag.List
	l.profiles, problems = l.raw.Profiles()
	l.report(problems...)
	l.symbolizeHeaps()
}

func (l *loader) readInput(w *worker, order int) {
	in := l.inputs[order]
	open := in.open
	if in.expects != anything {
		open = func() (*fileio.Source, error) { return l.openListed(in) }
	}
	source, err := open()
	var head []byte
	if err == nil {
		defer source.Close()
		head, err = source.Head(w.head[:])
	}
	if err != nil {
		if in.named || hasProfileName(in.path) && !in.ofBuild {
			l.report(diag.From(err, diag.InputUnreadable).Lost().WithFix("make the file readable"))
		} else {
			l.report(unsearchable(err))
		}
		return
	}
	read := l.readerFor(in, head)
	if read == nil {
		return
	}
	if source.Info != nil && len(l.request.Outputs) > 0 {
		l.noteIfOutput(in, fileio.Identify(in.path, source.Info), head)
	}
	if in.named || l.claim(fileio.Identify(in.path, source.Info), in) {
		read(w, order, source)
	}
}

// readerFor recognises a file by its first bytes. It returns nil for one that a search should pass over.
func (l *loader) readerFor(in *input, head []byte) func(*worker, int, *fileio.Source) {
	postpone := func(format profile.Format) func(*worker, int, *fileio.Source) {
		return func(_ *worker, order int, _ *fileio.Source) {
			if in.expects != anything {
				l.readOneStored(storedProfile{order, format})
				return
			}
			l.mu.Lock()
			defer l.mu.Unlock()
			l.stored = append(l.stored, storedProfile{order: order, format: format})
		}
	}
	switch {
	case in.expects != anything && (in.expects == binariesOnly) != object.Sniff(head):
	case in.ofBuild && (object.IsCore(head) || !object.Sniff(head) && !gcov.SniffNotes(head)):
		return nil
	case in.memory != nil || in.expects == anything && object.IsCore(head):
		return l.noteMemory
	case !in.named && (l.skipsHeap && memprof.SniffRaw(head) || l.wantsOnlyHeap && (profraw.Sniff(head) || len(head) == 0)):
		return nil
	case memprof.SniffRaw(head):
		return l.readRawHeap
	case profraw.Sniff(head):
		return l.readRaw
	case profdata.Sniff(head):
		return postpone(profile.Indexed)
	case object.Sniff(head):
		return l.readBinary
	case in.expects == anything && (gcov.SniffNotes(head) || gcov.SniffData(head) && !proftext.IsSample(head)):
		return l.noteGcov
	case in.expects == anything && lcov.Sniff(head):
		return l.noteTracefile
	case !in.named && l.skipsHeap && memprof.SniffYAML(head):
		return nil
	case memprof.SniffYAML(head):
		return postpone(profile.Text)
	case !in.named && !hasProfileName(in.path) && !proftext.IsCertain(head):
		return nil
	case proftext.Sniff(head) && !proftext.IsSample(head):
		return postpone(profile.Text)
	}
	problem := unrecognised(head, in.expects).In(cmp.Or(l.request.Writers[in.path], in.path))
	if len(head) == 0 && l.request.Writers[in.path] != "" {
		problem.Message = "it left an empty profile"
	}
	return func(*worker, int, *fileio.Source) { l.report(problem) }
}

// hasProfileName is for files whose contents say nothing, such as the empty one that a killed process leaves.
func hasProfileName(path string) bool {
	return strings.HasSuffix(path, ".profraw") || strings.HasSuffix(path, ".gcda")
}

func unrecognised(head []byte, expects expectation) *diag.Diagnostic {
	switch {
	case expects == binariesOnly:
		return diag.Errorf(diag.ObjectMalformed, "not a binary: it starts with %q", head[:min(len(head), 16)]).WithFix("leave it out; profcov report passes over such files")
	case object.Sniff(head):
		return diag.Errorf(diag.InputUnknown, "this is a binary, not a profile").WithFix("leave it out; profcov merge tells them apart")
	case proftext.IsSample(head):
		return diag.Errorf(diag.Unsupported, "this is a sample profile, and only those from instrumentation are read").WithFix("use LLVM's own llvm-profdata")
	case len(head) == 0:
		// Any test that forks or is killed leaves one, and there is nothing in it to salvage.
		return diag.Warnf(diag.ProfileEmpty, "the file is empty").
			WithNote("a program creates its profile when it starts and fills it when it exits, so this one was probably killed, crashed or called _exit").
			WithFix("%s", profraw.SurviveKill)
	case object.IsBitcode(head):
		return diag.Errorf(diag.InputUnknown, "this is LLVM bitcode, which gets its sections only when it is linked").WithFix("pass the linked binary")
	case profraw.IsCutMagic(head):
		return profraw.CutInHeader(int64(len(head)))
	}
	return diag.Errorf(diag.InputUnknown, "neither a binary nor a profile: it starts with %q", head[:min(len(head), 16)]).At(0).
		WithFix("leave it out, or name its folder, where other files are passed over")
}

func (l *loader) rawInput(order int, source *fileio.Source) *profraw.Input {
	in := l.inputs[order]
	return &profraw.Input{File: source, Size: source.Size, Path: in.path, Order: order, Weight: in.weight}
}

func (l *loader) readRaw(w *worker, order int, source *fileio.Source) {
	l.noteRaw(order, w.raw.Read(l.rawInput(order, source)))
}

func (l *loader) noteRaw(order int, outcome profraw.Outcome) {
	in := l.inputs[order]
	l.mu.Lock()
	defer l.mu.Unlock()
	l.problems = append(l.problems, outcome.Problems...)
	if outcome.Bare {
		l.bare = append(l.bare, order)
	}
	if len(outcome.Added) > 0 && len(in.parts) == 0 {
		l.rawFiles++
	}
	if in.parts = append(in.parts, outcome.Added...); outcome.First != nil && (l.examining || outcome.Bare) {
		in.header = new(*outcome.First)
	}
}
