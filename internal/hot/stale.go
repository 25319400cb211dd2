package hot

import (
	"maps"
	"slices"

	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// Fate is what became of a function since a training.
type Fate string

// The fates, as text and JSON spell them. The compiler discards the counts of the first three.
const (
	// Changed functions have another control flow.
	Changed Fate = "changed"
	// Moved functions are static, and the path in their name is another.
	Moved Fate = "moved"
	Gone  Fate = "gone"
	// Elsewhere is for the functions of other binaries than those compared.
	Elsewhere Fate = "elsewhere"
	// Absent functions are either gone or elsewhere; the inputs do not show which.
	Absent Fate = "absent"
	New    Fate = "new"
	Kept   Fate = "kept"
)

// Staleness is how well a training fits today's binaries.
type Staleness struct {
	// Binaries are the paths of those that were compared.
	Binaries []string
	// Counts has the training's counts by their fate.
	Counts map[Fate]uint64
	// New are the sorted names of today's functions that the training lacks. Samples do not tell them from cold ones.
	New []string

	// fates and discarded are by name hash.
	fates     map[uint64]Fate
	discarded map[uint64]uint64
}

func (f Fate) isDiscarded() bool { return f == Changed || f == Moved || f == Gone }

// Discarded is the counts that the compiler is certain to pass over.
func (s *Staleness) Discarded() uint64 {
	return profile.Add(s.Counts[Changed], profile.Add(s.Counts[Moved], s.Counts[Gone]))
}

// Compared is the counts that are known to be meant for the binaries.
func (s *Staleness) Compared() uint64 { return profile.Add(s.Counts[Kept], s.Discarded()) }

// Percent is the share of the compared counts that is discarded.
func (s *Staleness) Percent() float64 { return percent(s.Discarded(), s.Compared()) }

// worstPercent is Percent if all absent functions are gone.
func (s *Staleness) worstPercent() float64 {
	absent := s.Counts[Absent]
	return percent(profile.Add(s.Discarded(), absent), profile.Add(s.Compared(), absent))
}

// Compare returns the training with its staleness, or as it is if none of the builds can be compared with it.
// The names must be resolved.
func (t Training) Compare(builds []Build) *Training {
	c := comparison{trained: hashesOf(t.sources), today: hashes{}, untrained: map[string]bool{}}
	hasNoChecksums := t.Kind == Sample && !c.trained.anyHash()
	if hasNoChecksums {
		return &t
	}
	s := &Staleness{Counts: map[Fate]uint64{}, fates: map[uint64]Fate{}, discarded: map[uint64]uint64{}}
	for _, b := range builds {
		if b.kind != t.Kind {
			continue
		}
		// A binary that the user named is the program, however little is left of it.
		functions := b.lookUpIn(c.trained, t.names)
		if !b.Named && !areRelated(functions, c.trained) {
			continue
		}
		s.Binaries = append(s.Binaries, b.String())
		c.builds = append(c.builds, b)
		for _, f := range functions {
			c.today.add(f.nameHash, f.hash)
			if c.trained[f.nameHash] == nil && t.Kind != Sample {
				c.untrained[f.name] = true
			}
		}
	}
	if len(c.builds) == 0 {
		return &t
	}
	s.New = slices.Sorted(maps.Keys(c.untrained))
	c.judge(t.sources, s)
	t.Staleness = s
	return &t
}

func (h hashes) anyHash() bool {
	for _, all := range h {
		if slices.Max(all) != 0 {
			return true
		}
	}
	return false
}

var mainHash = symtab.Hash("main")

// areRelated reports whether some functions have more in common with others than that every program has a main.
func areRelated(functions []record, others hashes) bool {
	return slices.ContainsFunc(functions, func(f record) bool {
		return others.has(f.nameHash, f.hash) || f.nameHash != mainHash && others[f.nameHash] != nil
	})
}

// comparison is the state of one call of Compare.
type comparison struct {
	builds         []Build
	trained, today hashes
	// untrained has the names of today that the training lacks.
	// untrainedStatics has the static ones among them, without their paths.
	untrained, untrainedStatics map[string]bool
	// unmatched is the fate of a record for which the builds have no function.
	unmatched Fate
}

// judge adds up the counts by their fates.
func (c *comparison) judge(sources []source, s *Staleness) {
	c.untrainedStatics = map[string]bool{}
	for name := range c.untrained {
		if file, function := symtab.SplitFile(name); file != "" {
			c.untrainedStatics[function] = true
		}
	}
	own, foreign := c.splitSources(sources)
	c.unmatched = c.fateOfUnmatched(own)
	for _, source := range foreign {
		for _, r := range source.records {
			s.add(r.nameHash, Elsewhere, r.count)
		}
	}
	for _, source := range own {
		for _, r := range source.records {
			c.judgeRecord(r, r.nameHash, s)
		}
	}
}

// judgeRecord books a record, and what is inlined in it, to the function with the name hash owner.
func (c *comparison) judgeRecord(r record, owner uint64, s *Staleness) {
	fate := c.fateOf(r)
	count := r.count
	if fate == Kept {
		for _, inlined := range r.inlined {
			count -= min(count, inlined.count)
			c.judgeRecord(inlined, owner, s)
		}
	}
	s.add(owner, fate, count)
}

// add books some counts of a function. Where its records have different fates, a loss is the one to show.
func (s *Staleness) add(nameHash uint64, fate Fate, count uint64) {
	s.Counts[fate] = profile.Add(s.Counts[fate], count)
	switch earlier := s.fates[nameHash]; {
	case count == 0:
	case fate.isDiscarded():
		s.fates[nameHash] = fate
		s.discarded[nameHash] = profile.Add(s.discarded[nameHash], count)
	case earlier == "", fate == Kept && !earlier.isDiscarded():
		s.fates[nameHash] = fate
	}
}

func (c *comparison) fateOf(r record) Fate {
	isUsed := c.today.has(r.nameHash, r.hash)
	isUntrained := func(hash uint64) bool { return !c.trained.has(r.nameHash, hash) }
	file, function := symtab.SplitFile(r.name)
	switch {
	case isUsed && r.nameHash == mainHash:
		return Kept
	case slices.ContainsFunc(c.today[r.nameHash], isUntrained):
		// One binary that will lose the counts is enough: another that still fits may be a leftover.
		return Changed
	case isUsed:
		return Kept
	case c.today[r.nameHash] == nil && file != "" && c.untrainedStatics[function]:
		return Moved
	}
	return c.unmatched
}
