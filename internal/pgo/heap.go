package pgo

import (
	"cmp"
	"context"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/debuginfo"
	"github.com/profcov/profcov/internal/heap"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/symtab"
)

// Heap is the sum of some heap profiles, with the names of their functions.
type Heap struct {
	*heap.Profile
	Names *symtab.Table
}

// MergeHeaps adds up the heap records of some runs, in an order of its own. It returns nil if there are none.
func MergeHeaps(runs []load.Run) *heap.Profile {
	// Each repeat of a profile is a copy, and past a few they tell the compiler nothing more.
	const mostRepeats = 1000
	runs = slices.DeleteFunc(slices.Clone(runs), func(run load.Run) bool { return run.Heap == nil })
	if len(runs) == 0 {
		return nil
	}
	slices.SortStableFunc(runs, func(a, b load.Run) int { return cmp.Compare(a.Origin.Path, b.Origin.Path) })
	var heaps []*heap.Profile
	for _, run := range runs {
		for range min(run.File.Weight, mostRepeats) {
			heaps = append(heaps, run.Heap)
		}
	}
	return heap.Merge(heaps)
}

// NameHeap finds the names of a heap profile's functions. Only a raw profile
// brings its own, so the others come from the symbols and debug information of the binaries.
func NameHeap(ctx context.Context, sum *heap.Profile, in *load.Inputs) (*Heap, diag.List) {
	named := &Heap{Profile: sum, Names: in.Names}
	problems := in.Names.Resolve(ctx)
	isNameless := func(r *heap.Record) bool {
		_, known := in.Names.Lookup(r.Function)
		return !known
	}
	if !slices.ContainsFunc(sum.Records, isNameless) {
		return named, problems
	}
	symbols := newSymbolCache(in.Names)
	for _, b := range slices.Concat(in.Builds.Binaries, in.Builds.Plain) {
		symbols.of(b)
		// A binary without debug information has no more names to offer.
		_ = b.WithDebug(func(_ *object.File, debug *object.Debug) { in.Names.AddNames(debuginfo.Names(debug)) })
	}
	return named, slices.Concat(problems, symbols.problems, in.Names.Resolve(ctx))
}
