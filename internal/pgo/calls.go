package pgo

import (
	"context"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/match"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// Calls is the indirect calls of some runs.
type Calls struct {
	Calls []profile.Call
	// Names has the names of the runs, and those of the symbols that were read.
	Names *symtab.Table
	// OnlyInBinary has the targets that LLVM's tools, and so the compiler, have no name for.
	OnlyInBinary map[uint64]bool
	// Promotions has, for each call, an entry for each of its leading targets that the compiler can promote.
	Promotions map[profile.SiteID][]profile.Promotion

	// binaries are those that the calls may be in.
	binaries []*load.Binary
}

// HasCalls reports whether a run was built to record the targets of calls.
func HasCalls(run load.Run) bool {
	return run.Kind.Has(profile.IR) || run.HasValues(profile.CallTargets)
}

// FindCalls adds up the indirect calls of some of the runs, says which targets the compiler will promote, and warns of
// those that it may take for other functions. If the runs were read with their addresses, it also names the targets
// that have no record.
func FindCalls(ctx context.Context, in *load.Inputs, runs []load.Run) (*Calls, diag.List) {
	ties := match.NewWriters(in.Builds.Binaries).Tie(runs)
	symbols := newSymbolCache(in.Names)
	result := &Calls{Names: in.Names, OnlyInBinary: map[uint64]bool{}}

	var merger profile.Merger
	merger.AddAll(withNamedTargets(ties, symbols, result.OnlyInBinary))
	sum := merger.Result()
	result.Calls = sum.Calls()
	if len(result.Calls) > 0 {
		result.binaries = relevantBinaries(in.Builds.Binaries, ties)
	}
	for _, b := range result.binaries {
		symbols.of(b)
	}
	ofNames := in.Names.Resolve(ctx)

	forecast := newForecast(result, sum.Kind, symbols)
	var ofTargets diag.List
	result.Promotions, ofTargets = forecast.promotions()
	return result, slices.Concat(ofNames, ofTargets, symbols.problems)
}

// relevantBinaries returns those that the user named, and those that may have written a run.
func relevantBinaries(binaries []*load.Binary, ties []match.Tie) []*load.Binary {
	isWriter := map[*load.Binary]bool{}
	anyMayBe := false
	for _, tie := range ties {
		for _, b := range tie.Binaries {
			isWriter[b] = true
		}
		anyMayBe = anyMayBe || tie.Origin.Format != profile.Raw && len(tie.Binaries) == 0
	}
	return slices.DeleteFunc(slices.Clone(binaries), func(b *load.Binary) bool {
		return !b.Named && !isWriter[b] && !(anyMayBe && b.Linked)
	})
}
