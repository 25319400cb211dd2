package cover

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// Instance is one compiled function: a plain one, an instantiation of a template, or a variant of either.
type Instance struct {
	NameHash   uint64
	Definition uint32
	// Layer tells apart the variants of one name. The line counts of layers are found apart and then added.
	Layer uint32
	// Run is nil if the function never ran.
	Run *Run
}

// Run is what the profiles hold for an instance. Every list of counts is as long as its shape needs.
type Run struct {
	Counts []uint64
	Bitmap []byte
	// Damaged has the counts of runs in which some are profile.Unknown.
	Damaged [][]uint64
}

// Instantiation is a name under which a function was compiled, and how often that was called.
type Instantiation struct{ NameHash, Count uint64 }

// Compiled is the code of one or more instances of a definition, with their counts added up.
type Compiled struct {
	*Definition
	Members []Instantiation
	// Values is indexed by slot. It is nil if nothing ran.
	Values []uint64
	// runs has one for each member. It is nil if there is only the sum.
	runs []*Run
}

func (c *Compiled) count(slot Slot) uint64 {
	if c.Values == nil {
		return 0
	}
	return c.Values[slot]
}

// group is the instances of one definition in one layer.
type group struct {
	Compiled
	layer uint32
	// negative marks the slots that some instance left below zero. It is nil if none did.
	negative []bool
	bitmap   []byte
}

// lineCount is count, but inconsistent where nothing better than a negative count is known.
func (g *group) lineCount(slot Slot) uint64 {
	if g.negative != nil && g.negative[slot] && g.Values[slot] == 0 {
		return inconsistent
	}
	return g.count(slot)
}

// use is a part of a group that lies in some file.
type use struct {
	group uint32
	part  int32
}

type source struct {
	path string
	uses []use
	flat []Flat
}

// Program is the coverage of a set of source files. It does not change, so any number of Viewers can read it.
type Program struct {
	// Names is filled only if the request asked for names.
	Names   *symtab.Table
	sources []source
	groups  []group
}

// NewProgram evaluates the instances. It leaves out files whose path is empty, and
// returns the name hashes of functions in which a count came out negative.
func NewProgram(ctx context.Context, paths []string, definitions []Definition, instances []Instance) (p *Program, negative []uint64) {
	p = new(Program)
	p.formGroups(definitions, instances)
	var mu sync.Mutex
	values := make([][]Value, par.Workers(ctx))
	par.Chunks(ctx, len(p.groups), func(worker, start, end int) {
		for i := start; i < end; i++ {
			g := &p.groups[i]
			for member, run := range g.runs {
				if run != nil && g.add(&g.Members[member], run, &values[worker]) && paths[g.Files[g.Shape.Main]] != "" {
					mu.Lock()
					negative = append(negative, g.Members[member].NameHash)
					mu.Unlock()
				}
			}
		}
	})
	p.indexSources(paths)
	return p, negative
}

func (p *Program) formGroups(definitions []Definition, instances []Instance) {
	var index hashtab.Index
	index.Reserve(len(definitions))
	p.groups = make([]group, 0, len(definitions))
	groupOf, sizes := make([]uint32, len(instances)), make([]int, 0, len(definitions))
	for i, instance := range instances {
		g, isNew := index.Intern(uint64(instance.Layer)<<32|uint64(instance.Definition), len(p.groups))
		if isNew {
			p.groups, sizes = append(p.groups, group{Compiled: Compiled{Definition: &definitions[instance.Definition]}, layer: instance.Layer}), append(sizes, 0)
		}
		groupOf[i] = uint32(g)
		sizes[g]++
	}
	members, runs := make([]Instantiation, len(instances)), make([]*Run, len(instances))
	for g, size := range sizes {
		p.groups[g].Members, members = members[:0:size], members[size:]
		p.groups[g].runs, runs = runs[:0:size], runs[size:]
	}
	for i, g := range groupOf {
		p.groups[g].Members = append(p.groups[g].Members, Instantiation{NameHash: instances[i].NameHash})
		p.groups[g].runs = append(p.groups[g].runs, instances[i].Run)
	}
}

// add reports whether a count was negative. Each instance is clamped by itself, so that it cannot take from another.
func (g *group) add(member *Instantiation, run *Run, scratch *[]Value) (negative bool) {
	shape, entry := g.Shape, g.Shape.Entry()
	if g.Values == nil {
		g.Values = bulk.Zeros[uint64](shape.Slots())
	}
	include := func(values []Value) {
		for slot, value := range values {
			g.Values[slot] = profile.Add(g.Values[slot], value.clamped())
		}
		member.Count = profile.Add(member.Count, profile.Add(values[entry.Count].clamped(), values[entry.False].clamped()))
		if !shape.showsNegative(values) {
			return
		}
		if negative = true; g.negative == nil {
			g.negative = make([]bool, len(values))
		}
		for slot, value := range values {
			g.negative[slot] = g.negative[slot] || value.negative()
		}
	}
	if run.Counts != nil {
		*scratch = shape.Evaluate(run.Counts, *scratch)
		include(*scratch)
	}
	for _, counts := range run.Damaged {
		*scratch = shape.Evaluate(counts, *scratch)
		shape.dropUnknown(counts, *scratch)
		include(*scratch)
	}
	g.bitmap = profile.OrBitmap(g.bitmap, run.Bitmap)
	return negative
}

func (p *Program) indexSources(paths []string) {
	sizes, total := make([]int, len(paths)), 0
	for i := range p.groups {
		for _, file := range p.groups[i].Files {
			sizes[file]++
			total++
		}
	}
	p.sources = make([]source, len(paths))
	uses := make([]use, total)
	for file, size := range sizes {
		p.sources[file], uses = source{path: paths[file], uses: uses[:0:size]}, uses[size:]
	}
	for i := range p.groups {
		for part, file := range p.groups[i].Files {
			p.sources[file].uses = append(p.sources[file].uses, use{uint32(i), int32(part)})
		}
	}
	p.sources = slices.DeleteFunc(p.sources, func(s source) bool { return s.path == "" || len(s.uses) == 0 })
	p.sortSources()
}

func (p *Program) sortSources() {
	slices.SortFunc(p.sources, func(a, b source) int { return cmp.Compare(a.path, b.path) })
}

// Len is the number of source files. They are numbered in the order of their paths.
func (p *Program) Len() int { return len(p.sources) }

// Path returns the path of a source file.
func (p *Program) Path(file int) string { return p.sources[file].path }
