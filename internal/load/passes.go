package load

import (
	"context"
	"slices"

	"github.com/profcov/profcov/internal/profile"
)

// Context-sensitive PGO trains twice, and the compiler needs the counts of both passes. Those of one pass
// are never among those of the other, so whether a merged profile repeats other inputs is decided for each.

// keepFoundPasses is keepFound for inputs that may be of either pass.
// Of a profile that has both passes, it may keep only one. The named profiles are kept in any case.
func (r *runReader) keepFoundPasses(ctx context.Context, in *Inputs, found, named, others []Run) []Run {
	if !slices.ContainsFunc(slices.Concat(found, others), hasSecondPass) {
		return r.keepFound(found, newOriginals(ctx, in, others))
	}
	first, second := splitPasses(found)
	othersFirst, othersSecond := splitPasses(others)
	first = r.withoutCombinedFirstPass(first, slices.Concat(named, found))
	kept := slices.Concat(
		r.keepFound(first, newOriginals(ctx, in, othersFirst)),
		r.keepFound(second, newOriginals(ctx, in, othersSecond)))

	var joined []Run
	for _, whole := range found {
		parts := slices.DeleteFunc(slices.Clone(kept), func(part Run) bool { return part.File != whole.File })
		if len(parts) == 2 {
			parts = []Run{whole}
		}
		joined = append(joined, parts...)
	}
	return joined
}

func hasSecondPass(run Run) bool { return run.Kind.Has(profile.ContextSensitive) }

// splitPasses returns the runs of each pass. A run that has both is cut in two, which share its counters.
func splitPasses(runs []Run) (first, second []Run) {
	for _, run := range runs {
		early, late := run.Passes()
		if early != nil {
			first = append(first, Run{Profile: early, File: run.File})
		}
		if late != nil {
			second = append(second, Run{Profile: late, File: run.File})
		}
	}
	return first, second
}

// withoutCombinedFirstPass leaves out the first pass of a combined profile if the merged profiles
// that have only that pass hold exactly its counts, alone or together.
func (r *runReader) withoutCombinedFirstPass(firstPasses, merged []Run) []Run {
	onlyFirst := slices.DeleteFunc(slices.Clone(merged), hasSecondPass)
	held := []uint64{checksum(onlyFirst...)}
	for _, run := range onlyFirst {
		held = append(held, checksum(run))
	}
	var repeats []string
	kept := slices.DeleteFunc(firstPasses, func(run Run) bool {
		isPart := !slices.ContainsFunc(merged, func(whole Run) bool { return whole.Profile == run.Profile })
		isRepeat := isPart && len(onlyFirst) > 0 && slices.Contains(held, checksum(run))
		if isRepeat {
			repeats = append(repeats, run.Origin.Path)
		}
		return isRepeat
	})
	r.noteUnused(repeats, "whose counts are in the other profiles already")
	return kept
}
