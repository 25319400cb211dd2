package match

import (
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/snapshot"
)

// A snapshot's counts were matched when it was saved. So its functions are selected
// as those of binaries are, but they take no record, and their counts go straight to them.

// savedAs lists the variants to which the snapshots give a role.
func (p *Plan) savedAs(role snapshot.Role) (variants []uint32) {
	for variant, own := range p.builds.Saved.Roles {
		if own == role {
			variants = append(variants, uint32(variant))
		}
	}
	return variants
}

// addSaved copies a run only if the variant has other counts too.
func (a *applier) addSaved(saved *snapshot.Run) {
	t := &a.intakes[saved.Function]
	if t.run == nil {
		t.run = &saved.Run
		return
	}
	sum := new(cover.Run)
	sum.Add(t.run)
	sum.Add(&saved.Run)
	t.run = sum
}

// explainSaved returns the warnings that came with snapshots, but not for the functions that are left out.
func (p *Plan) explainSaved() (problems diag.List) {
	isLeftOut := func(function diag.Function) bool {
		first, isKnown := p.catalog.FirstNamed(function.NameHash)
		return isKnown && !slices.ContainsFunc(slices.Collect(p.catalog.VariantsFrom(first)), p.isReported)
	}
	for _, warning := range p.builds.Saved.Warnings {
		if len(warning.Functions) == 0 {
			problems = append(problems, warning)
			continue
		}
		narrowed := warning.Clone()
		narrowed.Functions = slices.DeleteFunc(slices.Clone(warning.Functions), isLeftOut)
		problems = append(problems, narrowed.IfAny()...)
	}
	return problems
}

// Export returns the plan's functions and their counts as a snapshot has them, and the catalog's index of each.
// It takes a path for each of the catalog's files. The result shares storage with the catalog and with r.
func (r *Result) Export(paths []string) (code snapshot.Code, runs []snapshot.Run, variants []uint32) {
	p := r.plan
	variants = slices.Clone(p.malformed)
	for _, m := range p.members {
		variants = append(variants, m.variant)
	}
	code.Portable = *p.catalog.Export(variants, paths)
	for i, variant := range variants {
		code.Roles = append(code.Roles, p.roles[variant])
		if run := r.intakes[variant].run; run != nil {
			runs = append(runs, snapshot.Run{Function: uint32(i), Run: *run})
		}
	}
	return code, runs, variants
}
