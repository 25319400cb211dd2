package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/debuginfo"
	"github.com/profcov/profcov/internal/format/memprof"
	"github.com/profcov/profcov/internal/heap"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// rawHeap is a heap profile that waits for its binaries.
type rawHeap struct {
	*memprof.Raw
	order int
}

// Heap is the sum of some heap profiles.
type Heap struct {
	*heap.Profile
	Names *symtab.Table
}

// LoadHeap returns nil if a diagnostic is an error.
func LoadHeap(ctx context.Context, request *Request) (*Heap, diag.List) {
	l := newLoader(ctx, request)
	l.wantsOnlyHeap = true
	result, err := l.loadHeap(ctx)
	return unlessFailed(result, l.conclude(ctx, err))
}

func (l *loader) loadHeap(ctx context.Context) (*Heap, error) {
	if err := l.load(ctx); err != nil {
		return nil, err
	}
	sum := l.mergeHeaps()
	if sum == nil {
		return nil, diag.Errorf(diag.NoProfile, "no usable heap profile among the inputs").
			WithFix("build with %s, run the program, and pass it with the memprof.profraw.* that it writes", heapFlags)
	}
	l.carryOn()
	// Only a raw profile brings its names.
	if l.resolveNames(ctx); slices.ContainsFunc(sum.Records, func(r *heap.Record) bool { _, known := l.names.Lookup(r.Function); return !known }) {
		for _, b := range slices.Concat(l.binaries, l.plain) {
			l.symbolsOf(b)
			l.withDebug(b, func(_ *object.File, debug *object.Debug) { l.names.AddNames(debuginfo.Names(debug)) })
		}
		l.resolveNames(ctx)
	}
	return &Heap{sum, l.names}, ctx.Err()
}

const heapFlags = "-fmemory-profile -gmlt -fdebug-info-for-profiling -fno-omit-frame-pointer -Wl,--build-id"

// mergeHeaps returns nil if there is none. The order of the inputs does not matter.
func (l *loader) mergeHeaps() *heap.Profile {
	// Each repeat of a profile is a copy, and past a few they tell the compiler nothing more.
	const mostRepeats = 1000
	var heaps []*heap.Profile
	for _, p := range slices.SortedStableFunc(slices.Values(l.profiles), func(a, b *profile.Profile) int { return cmp.Compare(a.Origin.Path, b.Origin.Path) }) {
		if p.Heap != nil {
			heaps = append(heaps, slices.Repeat([]*heap.Profile{p.Heap}, int(min(l.inputs[p.Origin.Order].weight, mostRepeats)))...)
		}
	}
	if len(heaps) == 0 {
		return nil
	}
	return heap.Merge(heaps)
}

func (l *loader) readRawHeap(_ *worker, order int, source *fileio.Source) {
	var raw *memprof.Raw
	if err := source.Borrow(func(data []byte) (err error) { raw, err = memprof.ReadRaw(data); return err }); err != nil {
		l.report(diag.From(err, diag.InputUnreadable).In(l.inputs[order].path).Lost())
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.heaps = append(l.heaps, rawHeap{raw, order})
}

func (l *loader) withDebug(b *Binary, use func(*object.File, *object.Debug)) (err error) {
	unread := l.reopen(b, func(file *object.File) {
		var debug *object.Debug
		if debug, err = file.Debug(); err == nil {
			use(file, debug)
		}
	})
	return cmp.Or(unread, err)
}
