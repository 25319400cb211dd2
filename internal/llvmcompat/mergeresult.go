package llvmcompat

import (
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/pgo"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// MergeResult is a merged profile, with the facts that llvm-profdata prints about a merge.
type MergeResult struct {
	*pgo.Merged
	// InputNames has the names of all conflicts, even those of functions that were left out.
	InputNames *symtab.Table
	// Under Keep, Functions is the number of names in the inputs, and Filtered that of those which it refused.
	Functions, Filtered int
}

// countFiltered counts the names of some runs, after renaming, and those among them that are not kept.
func (r *MergeRequest) countFiltered(runs []load.Run, names *symtab.Table) (all, filtered int) {
	isCounted := map[string]bool{}
	for _, run := range runs {
		for _, record := range run.Records {
			name := names.Name(record.NameHash)
			if newName, isRenamed := r.Rename[name]; isRenamed {
				name = newName
			}
			if !isCounted[name] && !r.Keep(name) {
				filtered++
			}
			isCounted[name] = true
		}
	}
	return len(isCounted), filtered
}

// checkRepeatedSizes warns of sites that list a size twice. LLVM's rules of merging do not add those up.
func checkRepeatedSizes(sum *profile.Profile) diag.List {
	repeats := diag.Warnf(diag.ProfileMalformed, "a site of memory operations lists a size twice").
		WithFix("profcov merge adds up the entries of each size")
	for i := range sum.Records {
		record := &sum.Records[i]
		for _, site := range sum.Extra(record).Sites[profile.MemOpSizes] {
			if site.HasRepeats() {
				repeats.WithFunction(record.NameHash, "")
			}
		}
	}
	return repeats.IfAny()
}
