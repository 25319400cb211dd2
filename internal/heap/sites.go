package heap

import (
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/hashtab"
)

// Context is a distinct call stack, with all its allocations added up.
type Context struct {
	Allocation
	// Cold is set if it was cold in every run.
	Cold bool
	// Telling is how many leading frames it takes to tell this context from all those of its
	// site that differ in Cold, or 0 if even the whole stack does not. Only Sites sets it.
	Telling int

	// key is the Key of its stack.
	key uint64
}

// Site is an allocating call, with its contexts, largest first.
type Site struct {
	Stats    Stats
	Contexts []*Context
	// Mixed is set if some of them are cold and some are not.
	Mixed bool
}

// Allocations lists each allocation once, though every function of its first call has a copy.
// The first record to have a stack speaks for it.
func (p *Profile) Allocations() (all []*Allocation) {
	type listing struct {
		owner             *Record
		copies, timesSeen int
	}
	listings := map[uint64]*listing{}
	keys := stackKeys{}
	for _, record := range p.Records {
		for _, a := range record.Allocations {
			key := keys.of(a.Stack).withFirstCall
			l := listings[key]
			if l == nil {
				l = &listing{owner: record, copies: copiesIn(record, a)}
				listings[key] = l
			}
			if l.owner != record {
				continue
			}
			if l.timesSeen%l.copies == 0 {
				all = append(all, a)
			}
			l.timesSeen++
		}
	}
	return all
}

// copiesIn is how often a record lists an allocation: more than once if its function was inlined into itself.
func copiesIn(record *Record, a *Allocation) int {
	copies := 0
	for _, frame := range firstCall(a.Stack) {
		if frame.Function == record.Function {
			copies++
		}
	}
	return max(copies, 1)
}

// Contexts adds up the allocations of each stack. The sums are new; the profile does not change.
func (p *Profile) Contexts() (all []*Context) {
	byStack := map[uint64]*Context{}
	for _, a := range p.Allocations() {
		key := Key(a.Stack)
		if context := byStack[key]; context != nil {
			context.Stats.Add(&a.Stats)
			context.Cold = context.Cold && a.Stats.IsCold()
			continue
		}
		context := &Context{Allocation: *a, Cold: a.Stats.IsCold(), key: key}
		byStack[key] = context
		all = append(all, context)
	}
	return all
}

// Sites groups the contexts by their allocating call, with the most bytes first.
func (p *Profile) Sites() (sites []*Site) {
	contexts := p.Contexts()
	slices.SortFunc(contexts, func(a, b *Context) int {
		return cmp.Or(cmp.Compare(b.Stats[Bytes], a.Stats[Bytes]), cmp.Compare(a.key, b.key))
	})
	byCall := map[uint64]*Site{}
	for _, context := range contexts {
		key := Key(context.Stack[:1])
		site := byCall[key]
		if site == nil {
			site = &Site{Stats: context.Stats}
			byCall[key] = site
			sites = append(sites, site)
		} else {
			site.Stats.Add(&context.Stats)
		}
		site.Contexts = append(site.Contexts, context)
		site.Mixed = site.Mixed || context.Cold != site.Contexts[0].Cold
	}
	for _, site := range sites {
		site.tellApart()
	}
	slices.SortStableFunc(sites, func(a, b *Site) int { return cmp.Compare(b.Stats[Bytes], a.Stats[Bytes]) })
	return sites
}

// tellApart sets Telling for each context of the site.
func (s *Site) tellApart() {
	type prefix struct {
		key  uint64
		cold bool
	}
	seen := map[prefix]bool{}
	for _, context := range s.Contexts {
		for _, key := range prefixKeys(context.Stack) {
			seen[prefix{key: key, cold: context.Cold}] = true
		}
	}
	for _, context := range s.Contexts {
		for i, key := range prefixKeys(context.Stack) {
			if !seen[prefix{key: key, cold: !context.Cold}] {
				context.Telling = i + 1
				break
			}
		}
	}
}

// prefixKeys returns a key for the first frame of a stack, one for the first two, and so on.
func prefixKeys(stack []Frame) []uint64 {
	keys := make([]uint64, len(stack))
	var key uint64
	for i := range stack {
		key = hashtab.Mix(key, Key(stack[i:i+1]))
		keys[i] = key
	}
	return keys
}

// Summary is what LLVM's tools say of a whole profile.
type Summary struct {
	// Contexts is the number of distinct stacks, and Cold the number of cold ones among them.
	Contexts, Cold uint64
	// LargestCold and LargestWarm are the most bytes that one stack of that kind allocated.
	LargestCold, LargestWarm uint64
}

// Summarize judges each distinct stack by its first allocation.
func (p *Profile) Summarize() (s Summary) {
	seen := map[uint64]bool{}
	keys := stackKeys{}
	for _, record := range p.Records {
		for _, a := range record.Allocations {
			key := keys.of(a.Stack).frames
			if !seen[key] {
				seen[key] = true
				s.include(&a.Stats)
			}
		}
	}
	return s
}

func (s *Summary) include(stats *Stats) {
	s.Contexts++
	if stats.IsCold() {
		s.Cold++
		s.LargestCold = max(s.LargestCold, stats[Bytes])
	} else {
		s.LargestWarm = max(s.LargestWarm, stats[Bytes])
	}
}
