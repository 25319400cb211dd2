package profile

import (
	"cmp"
	"slices"
)

// Call is an indirect call that ran.
type Call struct {
	// Function is the name hash of the caller.
	Function uint64
	// Site counts the indirect calls of the function from 0.
	Site int
	// Total is how often the call ran.
	Total uint64
	// Targets has the hottest first. The first Promoted of them pass LLVM's default thresholds.
	Targets  Site
	Promoted int
	// AfterInlining is set for a call of the context-sensitive instrumentation.
	AfterInlining bool
}

// LLVM's default thresholds for turning an indirect call into tests and direct calls.
const (
	maxPromotedTargets    = 3
	minPercentOfRemaining = 30
	minPercentOfTotal     = 5
)

// Calls lists the indirect calls of a merged profile, hottest first.
// Their targets share the profile's storage.
func (p *Profile) Calls() []Call {
	var calls []Call
	// Each instrumentation has its own idea of what is hot.
	var beforeInlining, afterInlining Summary
	for i := range p.Records {
		record := &p.Records[i]
		isAfter := p.Kind.Has(ContextSensitive) && record.ContextSensitive()
		if isAfter {
			afterInlining.Add(p.Counts(record))
		} else {
			beforeInlining.Add(p.Counts(record))
		}
		for site, targets := range p.Extra(record).Sites[CallTargets] {
			total := targets.Total()
			if total == 0 {
				continue
			}
			calls = append(calls, Call{
				Function:      record.NameHash,
				Site:          site,
				Total:         total,
				Targets:       targets,
				AfterInlining: isAfter,
			})
		}
	}
	markPromoted(calls, beforeInlining.minHotCount(), afterInlining.minHotCount())
	slices.SortFunc(calls, hotterCallFirst)
	return calls
}

// markPromoted sets Promoted for the calls that reach the hot count of their instrumentation.
func markPromoted(calls []Call, hotBeforeInlining, hotAfterInlining uint64) {
	for i := range calls {
		call := &calls[i]
		hot := hotBeforeInlining
		if call.AfterInlining {
			hot = hotAfterInlining
		}
		if call.Total >= hot {
			call.Promoted = call.promotable()
		}
	}
}

func hotterCallFirst(a, b Call) int {
	return cmp.Or(
		cmp.Compare(b.Total, a.Total),
		cmp.Compare(a.Function, b.Function),
		cmp.Compare(a.Site, b.Site),
		slices.CompareFunc(a.Targets, b.Targets, byValue),
	)
}

// promotable counts the leading targets that are known and frequent enough to be called directly.
func (c *Call) promotable() int {
	total := float64(c.Total)
	remaining := total
	for i, target := range c.Targets {
		count := float64(target.Count)
		isRare := count*100 < minPercentOfRemaining*remaining || count*100 < minPercentOfTotal*total
		if i == maxPromotedTargets || target.Value == unknownTarget || isRare {
			return i
		}
		remaining -= count
	}
	return len(c.Targets)
}
