package pgo

import (
	"context"
	"slices"
	"strings"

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
}

// HasCalls reports whether a run was built to record the targets of calls.
func HasCalls(run load.Run) bool {
	return run.Kind.Has(profile.IR) || run.HasValues(profile.CallTargets)
}

// FindCalls adds up the indirect calls of some of the runs, and warns of the targets that the compiler may take
// for other functions. If the runs were read with their addresses, it also names the targets that have no record.
func FindCalls(ctx context.Context, in *load.Inputs, runs []load.Run) (*Calls, diag.List) {
	ties := match.NewWriters(in.Builds.Binaries).Tie(runs)
	symbols := newSymbolCache(in.Names)
	result := &Calls{Names: in.Names, OnlyInBinary: map[uint64]bool{}}

	var merger profile.Merger
	merger.AddAll(withNamedTargets(ties, symbols, result.OnlyInBinary))
	result.Calls = merger.Result().Calls()

	var problems diag.List
	var binaries []*load.Binary
	if len(result.Calls) > 0 {
		binaries = relevantBinaries(in.Builds.Binaries, ties)
	}
	for _, b := range binaries {
		symbols.of(b)
	}
	problems = append(problems, in.Names.Resolve(ctx)...)
	for _, b := range binaries {
		problems = append(problems, result.explainAmbiguous(b, symbols.of(b).Symbols)...)
	}
	return result, append(problems, symbols.problems...)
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

// explainAmbiguous warns of the promotable targets that share their canonical name with other symbols of a binary.
func (c *Calls) explainAmbiguous(b *load.Binary, symbols symtab.Symbols) diag.List {
	families := symbols.Families()
	var items []string
	for _, call := range c.Calls {
		for _, target := range call.Targets[:call.Promoted] {
			_, name := symtab.SplitFile(c.Names.Name(target.Value))
			if family := families[symtab.Canonical(name)]; len(family) > 1 {
				items = append(items, strings.Join(slices.Sorted(slices.Values(family)), ", "))
			}
		}
	}
	return diag.Warnf(diag.TargetAmbiguous, "promotable call targets share their canonical names with other symbols").
		InMember(b.Path, b.Member).WithItems(items).
		WithNote("LLVM files these under one hash, so under LTO it may promote the wrong one: " +
			"a slow program or, with MemProf, a failed link").
		WithFix("see what it picks with -Wl,-mllvm,-pass-remarks=pgo-icall-prom; " +
			"-Wl,-mllvm,-disable-icp turns promotion off at link time").
		IfAny()
}
