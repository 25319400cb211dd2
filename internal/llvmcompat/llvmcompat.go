// Package llvmcompat holds the rules by which LLVM's tools read, match and merge, where those differ from
// profcov's own. It serves the drop-in commands, and no other stage knows of it. Its requests are its own,
// because those commands are told which file is which, search for nothing, and take no settings.
//
// Each function returns its result with diagnostics that are ready to show. The result is nil if one is an error.
package llvmcompat

import (
	"cmp"
	"context"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/profile"
)

// Release is the LLVM release that the drop-in commands behave as.
const Release = 22

func profileEntry(path string, weight uint64) input.Entry {
	return input.Entry{Path: path, Weight: weight}
}

func binaryEntries(paths ...string) []input.Entry {
	var entries []input.Entry
	for _, path := range paths {
		entries = append(entries, input.Entry{Path: path, Weight: 1, IsBinary: true})
	}
	return entries
}

// runsInOrder returns the runs in the order of their files, which decides conflicts.
func runsInOrder(in *load.Inputs) []load.Run {
	runs := slices.Clone(in.Runs.All)
	for order, read := range in.Runs.Files {
		// LLVM takes counters without records for a profile without functions.
		if h := read.Header; h != nil && len(read.Parts) == 0 {
			file := in.Set.Files[order]
			origin := profile.Origin{Format: profile.Raw, Version: h.Version, Path: file.Path, Order: order}
			blank := &profile.Profile{Kind: h.Kind, BuildIDs: h.BuildIDs, Origin: origin}
			runs = append(runs, load.Run{Profile: blank, File: file})
		}
	}
	slices.SortStableFunc(runs, func(a, b load.Run) int { return cmp.Compare(a.File.Order, b.File.Order) })
	return runs
}

// conclude makes diagnostics ready to show.
func conclude(ctx context.Context, in *load.Inputs, problems diag.List) diag.List {
	return in.NameFunctions(ctx, problems.With(ctx.Err())).Settled(false)
}
