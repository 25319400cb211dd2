package match

import (
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/profile"
)

// CoverageRuns returns the runs that can give coverage, and says why the others cannot.
// That is a warning for a file that the user named, and a note for one that a search found.
func CoverageRuns(all []load.Run) ([]load.Run, diag.List) {
	var runs []load.Run
	var problems diag.List
	for _, run := range all {
		problem := whyNoCoverage(run.Profile)
		switch {
		case problem == nil && len(run.Records) > 0:
			runs = append(runs, run)
		case problem != nil && run.File.Named:
			problems = append(problems, problem.In(run.Origin.Path))
		case problem != nil:
			problems = append(problems, problem.WithSeverity(diag.Note).In(run.Origin.Path))
		}
	}
	return runs, problems
}

func whyNoCoverage(p *profile.Profile) *diag.Diagnostic {
	switch {
	case p.Heap != nil && len(p.Records) == 0:
		return diag.Warnf(diag.KindsMixed, "this is a heap profile, which has no coverage").WithFix("profcov heap reads it")
	case p.Kind.Has(profile.IR):
		return diag.Warnf(diag.KindsMixed,
			"this is an IR profile for optimisation, whose counters stand for no source regions").
			WithFix("for coverage, build with %s", load.CoverageFlags)
	case len(p.Records) == 0 && p.Origin.Format != profile.Raw:
		return diag.Warnf(diag.ProfileEmpty, "the profile has no functions").
			WithFix("pass the raw profiles that it was merged from")
	}
	return nil
}
