package profile

import (
	"cmp"
	"slices"
)

// SiteID identifies an indirect call in the code.
type SiteID struct {
	// Function is the name hash of the caller, and Hash that of its control flow.
	Function, Hash uint64
	// Site counts the indirect calls of the function from 0.
	Site int
}

// Place is a position in a source file. Column is 0 if it is not known.
type Place struct {
	File         string
	Line, Column uint32
}

// Call is an indirect call that ran.
type Call struct {
	SiteID
	// Total is how often the call ran.
	Total uint64
	// Targets has the hottest first. The first Candidates of them pass LLVM's default thresholds.
	Targets    Site
	Candidates int
	// AfterInlining is set for a call of the context-sensitive instrumentation.
	AfterInlining bool
}

// Promotion says whether LLVM turns the calls of one target into direct ones.
type Promotion uint8

const (
	// NotPromoted also stands for a target that the compiler may or may not find.
	NotPromoted Promotion = iota
	// Promoted targets are called directly, with or without LTO.
	Promoted
	// NeedsLTO is for a target that only the link can promote.
	NeedsLTO
	// PromotedIfSameUnit is for a target of which no input says whether it is compiled with its caller.
	PromotedIfSameUnit
)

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
	var counts Summary
	for i := range p.Records {
		record := &p.Records[i]
		isAfter := p.Kind.Has(ContextSensitive) && record.ContextSensitive()
		if !isAfter {
			counts.Add(p.Counts(record))
		}
		for site, targets := range p.Extra(record).Sites[CallTargets] {
			total := targets.Total()
			if total == 0 {
				continue
			}
			calls = append(calls, Call{
				SiteID:        SiteID{Function: record.NameHash, Hash: record.Hash, Site: site},
				Total:         total,
				Targets:       targets,
				AfterInlining: isAfter,
			})
		}
	}
	hot := counts.minHotCount()
	for i := range calls {
		// The compiler has done its promoting by the time that it reads context-sensitive counts.
		if call := &calls[i]; call.Total >= hot && !call.AfterInlining {
			call.Candidates = call.promotable()
		}
	}
	slices.SortFunc(calls, hotterCallFirst)
	return calls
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
