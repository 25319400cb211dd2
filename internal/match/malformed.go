package match

import (
	"slices"

	"github.com/profcov/profcov/internal/diag"
)

// explainMalformed warns of the functions and the MC/DC decisions whose mappings cannot be used.
func (p *Plan) explainMalformed() diag.List {
	const fix = "this is a fault of the compiler, often around a macro: " +
		"try another release, or exclude the function from instrumentation"
	leftOut := diag.Warnf(diag.RegionMalformed, "functions with a malformed coverage mapping are left out").
		Lost().WithFix(fix)
	uncovered := diag.Warnf(diag.RegionMalformed, "functions with a malformed coverage mapping count as not covered").
		Lost().WithFix(fix)
	decisions := diag.Warnf(diag.RegionMalformed, "MC/DC decisions with a malformed mapping count as not covered").
		Lost().WithFix(fix)

	for _, variant := range p.malformed {
		p.listFault(leftOut, variant)
	}
	for _, m := range p.members {
		p.listFault(uncovered, m.variant)
		if p.demands[m.variant].hasDecisions {
			p.listFaultyDecisions(decisions, m.variant)
		}
	}
	return slices.Concat(leftOut.IfAny(), uncovered.IfAny(), decisions.IfAny())
}

// listFault adds a variant to a diagnostic if it is reported and its mapping is malformed.
func (p *Plan) listFault(d *diag.Diagnostic, variant uint32) {
	function := p.function(variant)
	if fault := p.catalog.Fault(function.Definition); fault != nil && p.isReported(variant) {
		file := p.catalog.Paths[p.definition(variant).Files[0]]
		d.WithFunction(function.NameHash, "in %s, %v", file, fault)
	}
}

func (p *Plan) listFaultyDecisions(d *diag.Diagnostic, variant uint32) {
	shape := p.shape(variant)
	for i := range shape.Decisions {
		decision := &shape.Decisions[i]
		if decision.Fault != nil && p.isReported(variant) {
			line := shape.PlaceOf(&shape.Regions()[decision.Region]).Start.Line()
			d.WithFunction(p.function(variant).NameHash, "at %s:%d, %v", p.recordedPath(variant), line, decision.Fault)
		}
	}
}
