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
	// Telling is the number of leading frames that no context of the other kind has, or 0 if there is no such number.
	Telling int
}

// Site is an allocating call, with its contexts, largest first.
type Site struct {
	Stats    Stats
	Contexts []*Context
	// Mixed is set if some of them are cold and some are not.
	Mixed bool
}

// Allocations lists each once, though every function that it was inlined into has a copy.
func (p *Profile) Allocations() (all []*Allocation) {
	owners, seen := map[uint64]*Record{}, map[uint64]int{}
	for _, record := range p.Records {
		for _, a := range record.Allocations {
			key := hashtab.Mix(Key(a.Stack), uint64(callLength(a.Stack)))
			if owners[key] = cmp.Or(owners[key], record); owners[key] != record {
				continue
			}
			if seen[key]++; (seen[key]-1)%copiesIn(record, a) == 0 {
				all = append(all, a)
			}
		}
	}
	return all
}

// Contexts adds up the allocations of each stack.
func (p *Profile) Contexts() (all []*Context) {
	byStack := map[uint64]*Context{}
	for _, a := range p.Allocations() {
		key := Key(a.Stack)
		if c := byStack[key]; c != nil {
			c.Stats.Add(&a.Stats)
			c.Cold = c.Cold && a.Stats.IsCold()
		} else {
			byStack[key] = &Context{Allocation: *a, Cold: a.Stats.IsCold()}
			all = append(all, byStack[key])
		}
	}
	return all
}

// copiesIn is more than 1 for a function that was inlined into itself.
func copiesIn(record *Record, a *Allocation) (copies int) {
	for _, frame := range a.Stack[:callLength(a.Stack)] {
		if frame.Function == record.Function {
			copies++
		}
	}
	return max(copies, 1)
}

// Sites groups the contexts, with the most bytes first.
func (p *Profile) Sites() (sites []*Site) {
	contexts := p.Contexts()
	slices.SortFunc(contexts, func(a, b *Context) int {
		return cmp.Or(cmp.Compare(b.Stats[Bytes], a.Stats[Bytes]), cmp.Compare(Key(a.Stack), Key(b.Stack)))
	})
	byCall := map[uint64]*Site{}
	for _, c := range contexts {
		key := Key(c.Stack[:1])
		if byCall[key] == nil {
			byCall[key] = &Site{Stats: c.Stats}
			sites = append(sites, byCall[key])
		} else {
			byCall[key].Stats.Add(&c.Stats)
		}
		site := byCall[key]
		site.Contexts = append(site.Contexts, c)
		site.Mixed = site.Mixed || c.Cold != site.Contexts[0].Cold
	}
	for _, site := range sites {
		site.tellApart()
	}
	slices.SortStableFunc(sites, func(a, b *Site) int { return cmp.Compare(b.Stats[Bytes], a.Stats[Bytes]) })
	return sites
}

func (s *Site) tellApart() {
	type prefix struct {
		key  uint64
		cold bool
	}
	seen := map[prefix]bool{}
	for _, c := range s.Contexts {
		var key uint64
		for i := range c.Stack {
			key = hashtab.Mix(key, Key(c.Stack[i:i+1]))
			seen[prefix{key, c.Cold}] = true
		}
	}
	for _, c := range s.Contexts {
		var key uint64
		for i := 0; i < len(c.Stack) && c.Telling == 0; i++ {
			if key = hashtab.Mix(key, Key(c.Stack[i:i+1])); !seen[prefix{key, !c.Cold}] {
				c.Telling = i + 1
			}
		}
	}
}

// Summary is what LLVM's tools say of a whole profile.
type Summary struct{ Contexts, Cold, LargestCold, LargestWarm uint64 }

// Summarize judges each distinct stack by its first allocation.
func (p *Profile) Summarize() (s Summary) {
	seen := map[uint64]bool{}
	for _, record := range p.Records {
		for _, a := range record.Allocations {
			if key := Key(a.Stack); !seen[key] {
				if seen[key] = true; a.Stats.IsCold() {
					s.Cold, s.LargestCold = s.Cold+1, max(s.LargestCold, a.Stats[Bytes])
				} else {
					s.LargestWarm = max(s.LargestWarm, a.Stats[Bytes])
				}
			}
		}
	}
	s.Contexts = uint64(len(seen))
	return s
}
