package report

import (
	"slices"

	"github.com/profcov/profcov/internal/diag"
)

// unseen are the parts of a change that the patch figure leaves out, though no --include or --exclude says so.
type unseen struct {
	// unbuilt files gain what may be code, and are in no binary. So do toolchain files, which the report drops.
	unbuilt, toolchain []string
	// omitted files and submodules have changed in ways that the diff does not show. Each comes with the reason.
	omitted, submodules []string
	// untracked files are reported, and unknown to git. So are generated ones, which lie in a build folder.
	untracked, generated []string
	// codeless sources and headers gain no code, and others are neither.
	codeless, others []string
	// isForeign is set if no file of the diff is known here.
	isForeign bool
}

// mayHaveCode reports whether a gate that passed could have passed untested code.
func (u *unseen) mayHaveCode() bool {
	return u.isForeign || len(slices.Concat(u.unbuilt, u.toolchain, u.omitted, u.submodules, u.untracked)) > 0
}

// explain names all that was not measured.
func (m *diffMatcher) explain() diag.List {
	if m.diff.emptyFile != "" {
		return diag.List{
			diag.Warnf(diag.DiffEmpty, "the diff is empty, so there is no changed line to measure").In(m.diff.emptyFile).
				WithFix("if something has changed, check the command that wrote it"),
		}
	}
	u := &m.unseen
	leftOut := func(what string, items []string, fix string) diag.List {
		return diag.Warnf(diag.DiffUnmatched, "%s, and that the patch figure leaves out", what).
			WithItems(items).WithFix("%s", fix).IfAny()
	}
	return slices.Concat(
		leftOut("source files that git does not track", slices.Concat(u.untracked, u.generated),
			"git add them or, if they are generated, ignore them"),
		leftOut("changed files that are taken for a toolchain's or a dependency's", u.toolchain,
			"measure them with --all-files, or leave them out with --exclude"),
		leftOut("changed source files whose lines the diff does not show", u.omitted,
			"make a diff file with git diff --text, and clear any marks with git update-index"),
		leftOut("changed submodules that have no diff", u.submodules,
			"check them out with their history, make a diff file with --submodule=diff, or leave them out with --exclude"),
		m.explainUnbuilt(),
	)
}

// explainUnbuilt names the changed files that no binary has.
func (m *diffMatcher) explainUnbuilt() diag.List {
	u := &m.unseen
	if len(m.byPath) == 0 && (u.isForeign || len(u.unbuilt) > 0) {
		return diag.List{
			diag.Warnf(diag.DiffUnmatched, "no file of the diff is in any binary").
				WithItems(slices.Concat(u.unbuilt, u.codeless, u.others)).
				WithNote("the report has paths such as %s", m.report.Program.Path(0)).
				WithFix("add their binaries, or make the paths agree with --map-path"),
		}
	}
	if len(m.byPath)+len(u.codeless)+len(u.generated) == 0 && !u.mayHaveCode() {
		return diag.List{diag.New(diag.Note, diag.DiffUnmatched, "the diff adds no line to any source file of the report")}
	}
	unbuilt := diag.Warnf(diag.DiffUnmatched,
		"changed source files that no binary contains, and that the patch figure leaves out").
		WithItems(u.unbuilt).WithFix("add their binaries, or leave the files out with --exclude")
	codeless := diag.New(diag.Note, diag.DiffUnmatched, "changed files that are in no binary, and seem to gain no code").
		WithItems(u.codeless)
	return slices.Concat(unbuilt.IfAny(), codeless.IfAny())
}
