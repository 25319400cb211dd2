package doctor

import (
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/match"
	"github.com/profcov/profcov/internal/profile"
)

// CheckBinaries says why binaries will give no coverage, or less than a user may expect.
func CheckBinaries(in *load.Inputs, lines *load.LineCounts) diag.List {
	problems := in.Builds.ExplainDroppedTables()
	isForOptimising := forOptimising(in)
	for _, b := range in.Builds.Binaries {
		problems = append(problems, checkStartup(b)...)
		switch {
		case len(b.NeverMapped()) > 0:
			problems = append(problems, neverMapped(b))
		case b.LacksMapping() && !isForOptimising(b):
			problems = append(problems, b.MappingAbsent())
		}
	}
	if len(in.Builds.Binaries) == 0 {
		for _, path := range foundUninstrumented(in, lines) {
			problems = append(problems, load.NotInstrumented(path))
		}
	}
	return problems
}

// forOptimising returns a test for the builds that are meant to have no mapping:
// those that wrote an IR profile and, if there is any such profile, those that wrote none.
func forOptimising(in *load.Inputs) func(*load.Binary) bool {
	wroteIR := map[*load.Binary]bool{}
	anyIR := false
	for _, tie := range match.NewWriters(in.Builds.Binaries).Tie(in.Runs.All) {
		isIR := tie.Kind.Has(profile.IR)
		anyIR = anyIR || isIR
		for _, b := range tie.Binaries {
			wroteIR[b] = isIR
		}
	}
	return func(b *load.Binary) bool {
		if isIR, wroteAny := wroteIR[b]; wroteAny {
			return isIR
		}
		return anyIR
	}
}

func neverMapped(b *load.Binary) *diag.Diagnostic {
	d := diag.New(diag.Note, diag.FunctionUnmapped, "functions have counters but no mapping, so no report shows them").
		InMember(b.Path, b.Member).
		WithNote("they come from system headers, or from files that were built without -fcoverage-mapping")
	for _, hash := range b.NeverMapped() {
		d.WithFunction(hash, "")
	}
	return d
}
