package hot

import (
	"fmt"
	"slices"

	"github.com/profcov/profcov/internal/diag"
)

const retrain = "train again with today's instrumented build, and merge only the new profiles"

// worthWarning is the percentage of discarded counts from which doctor warns. Any edit loses a few.
const worthWarning = 1

// ExplainStale warns if the compiler will discard a fair share of the counts, and notes a smaller one.
func (t *Training) ExplainStale() diag.List {
	s := t.Staleness
	if s == nil || s.Discarded() == 0 {
		return nil
	}
	severity := diag.Warning
	if s.Percent() < worthWarning {
		severity = diag.Note
	}
	problem := diag.New(severity, diag.ProfileStale, "%s", t.describeLoss()).WithFix(retrain)
	for _, f := range t.lost() {
		problem.Items = append(problem.Items, fmt.Sprintf("%s (%s)", t.display(f.Name), s.fates[f.nameHash]))
	}
	if s.Counts[Moved] > 0 {
		problem.WithNote(movedNote)
	}
	return diag.List{problem}
}

const movedNote = "the name of a static function holds the path of its file as the compiler was given it, " +
	"so both builds must spell that path alike"

func (t *Training) describeLoss() string {
	s := t.Staleness
	return fmt.Sprintf("the compiler will discard %s of the %s counts (%d of %d)",
		formatPercent(s.Percent()), t.Kind, s.Discarded(), s.Compared())
}

// lost returns the functions of which counts are discarded, hottest first.
func (t *Training) lost() []Function {
	return slices.DeleteFunc(slices.Clone(t.Functions), func(f Function) bool {
		return t.Staleness.discarded[f.nameHash] == 0
	})
}

// ExplainUncompared says, for each training that has no staleness, what it would take.
// For one pass of context-sensitive PGO it is only a note if the other has one, since both are of the same code.
func ExplainUncompared(trainings []*Training, severity diag.Severity) diag.List {
	hasComparedPass := slices.ContainsFunc(trainings, func(t *Training) bool {
		return t.isPass() && t.Staleness != nil
	})
	var problems diag.List
	for _, t := range trainings {
		if t.Staleness != nil {
			continue
		}
		problem := diag.New(severity, diag.Unmeasured, "cannot tell how stale the %s counts are", t.Kind)
		if hasComparedPass && t.isPass() {
			problem.Severity = diag.Note
		}
		if t.Kind == Sample && !hashesOf(t.sources).anyHash() {
			problem.WithNote("the profile has no checksums, so even the compiler cannot tell").
				WithFix("sample a build with %s", buildFlags[Sample])
		} else {
			problem.WithNote("no linked binary among the inputs has their kind of instrumentation and their functions").
				WithFix("add today's program and its libraries, built with %s", buildFlags[t.Kind])
		}
		problems = append(problems, problem)
	}
	return problems
}

func (t *Training) isPass() bool { return t.Kind == IR || t.Kind == ContextSensitive }

var buildFlags = map[Kind]string{
	FrontEnd:         "-fprofile-instr-generate",
	IR:               "-fprofile-generate (clang) or -Cprofile-generate (rustc)",
	ContextSensitive: "-fprofile-use and -fcs-profile-generate",
	Sample:           "-fpseudo-probe-for-profiling",
}

// Gate returns an error for each training that loses more than a percentage of its counts, or may do so.
func Gate(trainings []*Training, most float64) diag.List {
	problems := ExplainUncompared(trainings, diag.Error)
	for _, t := range trainings {
		switch s := t.Staleness; {
		case s == nil:
		case s.Percent() > most:
			problems = append(problems, diag.Errorf(diag.BelowThreshold,
				"%s, and --max-stale allows %g%%", t.describeLoss(), most).WithFix(retrain))
		case s.worstPercent() > most:
			problems = append(problems, diag.Errorf(diag.Unmeasured,
				"between %s and %s of the %s counts are stale, and --max-stale allows %g%%",
				formatPercent(s.Percent()), formatPercent(s.worstPercent()), t.Kind, most).
				WithNote("the functions marked absent were deleted, or are in a binary that was not given").
				WithFix("add today's build of each program and library that was trained, and link with -Wl,--build-id"))
		case s.Compared() == 0:
			problems = append(problems, diag.Errorf(diag.Unmeasured,
				"none of the %s counts is of these binaries", t.Kind).
				WithFix("add the binaries that did the work of the training"))
		}
	}
	return problems
}
