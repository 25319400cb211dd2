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
	NameHash uint64
	// Definition indexes the definitions that NewProgram is given.
	Definition uint32
	// Layer tells apart the variants of one name. The line counts of layers are found apart and then added.
	Layer uint32
	// Run is nil if the function never ran.
	Run *Run
}

// Run is what the profiles hold for an instance. Every list of counts is as long as its shape needs.
// A program only reads it.
type Run struct {
	// Counts is indexed by counter. It is nil if all runs were damaged.
	Counts []uint64
	// Bitmap has a bit for each MC/DC test vector that ran.
	Bitmap []byte
	// Damaged has the counts of runs in which some are profile.Unknown.
	Damaged [][]uint64
}

// Add includes the counts of another run of the same function. It shares only the lists in Damaged.
func (r *Run) Add(other *Run) {
	if missing := len(other.Counts) - len(r.Counts); missing > 0 {
		r.Counts = append(r.Counts, make([]uint64, missing)...)
	}
	profile.AddCounts(r.Counts, other.Counts, 1)
	r.Bitmap = profile.OrBitmap(r.Bitmap, other.Bitmap)
	r.Damaged = append(r.Damaged, other.Damaged...)
}

// Instantiation is a name under which a function was compiled, and how often that was called.
type Instantiation struct{ NameHash, Count uint64 }

// Compiled is the code of one or more instances of a definition, with their counts added up.
// It belongs to the program, and its users do not change it.
type Compiled struct {
	*Definition
	// Members has an entry for each instance.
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
	// bitmap has the test vectors that any instance ran.
	bitmap []byte
}

// lineCount is count, but inconsistent where nothing better than a negative count is known.
func (g *group) lineCount(slot Slot) uint64 {
	if g.negative != nil && g.negative[slot] && g.Values[slot] == 0 {
		return inconsistent
	}
	return g.count(slot)
}

// groupPart names a part of one of a program's groups.
type groupPart struct {
	group uint32
	part  int32
}

// sourceFile is all that a program knows of one file.
type sourceFile struct {
	path string
	// parts are the functions and macro expansions whose text is in the file.
	parts []groupPart
	flat  []Flat
}

// Program is the coverage of a set of source files. Its maker may set Names and call AddFlat.
// After that nothing changes it, so any number of Viewers can read it at once.
type Program struct {
	// Names is filled only if the request asked for names.
	Names *symtab.Table
	// sources is in the order of paths.
	sources []sourceFile
	groups  []group
}

// NewProgram evaluates the instances, whose definitions must all have a shape. The files of definitions
// index paths, and a file whose path is empty is left out. The program refers to the definitions and
// the runs, and changes neither.
//
// It also returns the name hashes of the functions in which a count came out negative, in no fixed order.
func NewProgram(
	ctx context.Context, paths []string, definitions []Definition, instances []Instance,
) (p *Program, negative []uint64) {
	p = &Program{groups: formGroups(definitions, instances)}
	negative = evaluateGroups(ctx, p.groups, paths)
	p.sources = indexSources(paths, p.groups)
	p.sortSources()
	return p, negative
}

// formGroups gathers the instances that have the same definition and layer. It evaluates nothing.
func formGroups(definitions []Definition, instances []Instance) []group {
	var index hashtab.Index
	index.Reserve(len(definitions))
	groups := make([]group, 0, len(definitions))
	sizes := make([]int, 0, len(definitions))
	groupOf := make([]uint32, len(instances))
	for i, instance := range instances {
		key := uint64(instance.Layer)<<32 | uint64(instance.Definition)
		at, isNew := index.Intern(key, len(groups))
		if isNew {
			compiled := Compiled{Definition: &definitions[instance.Definition]}
			groups = append(groups, group{Compiled: compiled, layer: instance.Layer})
			sizes = append(sizes, 0)
		}
		groupOf[i] = uint32(at)
		sizes[at]++
	}

	// The lists of all groups are cut from two allocations.
	members := make([]Instantiation, len(instances))
	runs := make([]*Run, len(instances))
	start := 0
	for at, size := range sizes {
		groups[at].Members = members[start : start : start+size]
		groups[at].runs = runs[start : start : start+size]
		start += size
	}
	for i, at := range groupOf {
		g := &groups[at]
		g.Members = append(g.Members, Instantiation{NameHash: instances[i].NameHash})
		g.runs = append(g.runs, instances[i].Run)
	}
	return groups
}

// evaluateGroups adds the runs of each group's members into the group.
// It returns the members that have a negative count, unless their file is left out.
func evaluateGroups(ctx context.Context, groups []group, paths []string) (negative []uint64) {
	var mu sync.Mutex
	scratch := make([][]Value, par.Workers(ctx))
	par.Chunks(ctx, len(groups), func(worker, start, end int) {
		for i := start; i < end; i++ {
			g := &groups[i]
			for member, run := range g.runs {
				if run == nil {
					continue
				}
				calls, hasNegative := g.addRun(run, &scratch[worker])
				g.Members[member].Count = calls
				if hasNegative && paths[g.Files[g.Shape.Main]] != "" {
					mu.Lock()
					negative = append(negative, g.Members[member].NameHash)
					mu.Unlock()
				}
			}
		}
	})
	return negative
}

// addRun adds the run of one instance. It returns how often the instance was called, and whether one
// of its regions has a negative count. Each instance is clamped by itself, so that it cannot take from another.
func (g *group) addRun(run *Run, scratch *[]Value) (calls uint64, hasNegative bool) {
	shape := g.Shape
	if g.Values == nil {
		g.Values = bulk.Zeros[uint64](shape.Slots())
	}
	include := func(values []Value) {
		for slot, value := range values {
			g.Values[slot] = profile.Add(g.Values[slot], value.clamped())
		}
		calls = profile.Add(calls, shape.calls(values))
		if shape.showsNegative(values) {
			hasNegative = true
			g.markNegative(values)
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
	return calls, hasNegative
}

func (g *group) markNegative(values []Value) {
	if g.negative == nil {
		g.negative = make([]bool, len(values))
	}
	for slot, value := range values {
		if value.negative() {
			g.negative[slot] = true
		}
	}
}

// indexSources lists the parts that lie in each file. It leaves out files without a path or without parts.
func indexSources(paths []string, groups []group) []sourceFile {
	sizes := make([]int, len(paths))
	total := 0
	for i := range groups {
		for _, file := range groups[i].Files {
			sizes[file]++
			total++
		}
	}

	// The lists of all files are cut from one allocation.
	sources := make([]sourceFile, len(paths))
	free := make([]groupPart, total)
	for file, size := range sizes {
		sources[file] = sourceFile{path: paths[file], parts: free[:0:size]}
		free = free[size:]
	}
	for i := range groups {
		for part, file := range groups[i].Files {
			sources[file].parts = append(sources[file].parts, groupPart{group: uint32(i), part: int32(part)})
		}
	}
	return slices.DeleteFunc(sources, func(s sourceFile) bool { return s.path == "" || len(s.parts) == 0 })
}

func (p *Program) sortSources() {
	slices.SortFunc(p.sources, func(a, b sourceFile) int { return cmp.Compare(a.path, b.path) })
}

// Len is the number of source files. They are numbered in the order of their paths.
func (p *Program) Len() int { return len(p.sources) }

// Path returns the path of a source file.
func (p *Program) Path(file int) string { return p.sources[file].path }
