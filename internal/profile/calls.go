package profile

import (
	"cmp"
	"slices"
)

// Call is an indirect call that ran.
type Call struct {
	Function uint64
	// Site counts the indirect calls of the function from 0.
	Site  int
	Total uint64
	// Targets has the hottest first. The first Promoted of them pass LLVM's default thresholds.
	Targets  Site
	Promoted int
	// AfterInlining is set for a call of the context-sensitive instrumentation.
	AfterInlining bool
}

// Calls lists the indirect calls of a merged profile, hottest first.
func (p *Profile) Calls() (calls []Call) {
	var summaries [2]Summary
	for i := range p.Records {
		r := &p.Records[i]
		after := p.Kind.Has(ContextSensitive) && r.ContextSensitive()
		summaries[bit(after)].Add(p.Counts(r))
		for site, targets := range p.Extra(r).Sites[CallTargets] {
			if total := targets.Total(); total > 0 {
				calls = append(calls, Call{Function: r.NameHash, Site: site, Total: total, Targets: targets, AfterInlining: after})
			}
		}
	}
	var hot [2]uint64
	for i := range summaries {
		hot[i] = summaries[i].Thresholds([]uint64{HotCutoff})[0].MinCount
	}
	for i := range calls {
		if c := &calls[i]; c.Total >= hot[bit(c.AfterInlining)] {
			c.Promoted = c.promotable()
		}
	}
	slices.SortFunc(calls, func(a, b Call) int {
		return cmp.Or(cmp.Compare(b.Total, a.Total), cmp.Compare(a.Function, b.Function), a.Site-b.Site, slices.CompareFunc(a.Targets, b.Targets, byValue))
	})
	return calls
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}

// promotable takes up to three targets, while each has 30% of the calls that remain and 5% of all.
func (c *Call) promotable() int {
	remaining := float64(c.Total)
	for i, target := range c.Targets {
		count := float64(target.Count)
		if i == 3 || target.Value == 0 || count*100 < 30*remaining || count*100 < 5*float64(c.Total) {
			return i
		}
		remaining -= count
	}
	return len(c.Targets)
}
