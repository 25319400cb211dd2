package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/par"
)

// carryOn turns the errors of single inputs into warnings, once it is known that the others give a result.
func (l *loader) carryOn() {
	for _, problem := range l.problems {
		if problem.Severity == diag.Error && !slices.Contains(l.absent, problem) {
			problem.Severity, problem.Lossy = diag.Warning, true
		}
	}
}

// conclude makes the diagnostics ready to show, and applies --strict. A result stands only if none is an error.
func (l *loader) conclude(ctx context.Context, err error) diag.List {
	if err != nil {
		l.report(diag.From(err, diag.InputUnreadable))
	}
	if slices.ContainsFunc(l.problems, func(d *diag.Diagnostic) bool { return len(d.Functions) > 0 }) {
		l.resolveNames(ctx)
	}
	for _, problem := range l.problems {
		problem.NameFunctions(l.names.Display)
		problem.Fix = cmp.Or(l.request.Fixes[problem.Code], problem.Fix)
	}
	l.problems = settle(l.problems, l.request.Strict)
	return l.problems
}

func settle(problems diag.List, strict bool) diag.List {
	if strict && problems.Worst() == diag.Warning {
		problems = append(problems, diag.Errorf(diag.Strict, "--strict turns the warnings above into a failure"))
	}
	problems.Sort()
	return problems
}

func (l *loader) resolveNames(ctx context.Context) { l.report(l.names.Resolve(ctx)...) }

// whileNaming gives the other processors the names to resolve, if those are wanted, during work that does not look at them.
func (l *loader) whileNaming(ctx context.Context, wanted bool, work func()) {
	par.Both(func() {
		if wanted {
			l.resolveNames(ctx)
		}
	}, work)
}

func noProfile() *diag.Diagnostic {
	return diag.Errorf(diag.NoProfile, "no usable profile among the inputs").
		WithFix("run the instrumented program, and pass the .profraw files that it writes or their folder; LLVM_PROFILE_FILE says where they go")
}

func noMapping() *diag.Diagnostic {
	return diag.Errorf(diag.NoMapping, "no coverage mapping among the inputs").
		WithFix("pass the binaries that wrote the profiles, or their folder; they must be built with %s", coverageFlags)
}

func unlessFailed[T any](result *T, problems diag.List) (*T, diag.List) {
	if problems.Worst() == diag.Error {
		return nil, problems
	}
	return result, problems
}
