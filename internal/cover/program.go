package cover

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/symtab"
)

// Instance is one compiled function: a plain one, an instantiation of a template, or a variant of either.
type Instance struct {
	NameHash uint64
	// Definition indexes the definitions that NewProgram is given.
	Definition uint32
	// Layer differs for the variants of a name that divide its text differently.
	// The line counts of layers are found apart and then added.
	Layer uint32
	// Run is nil if the function never ran.
	Run *Run
}

// Instantiation is a name under which a function was compiled, and how often that was called.
type Instantiation struct{ NameHash, Count uint64 }

// Compiled is the code of one or more instances of a definition, with their counts added up.
// It lasts as long as the view that it is from, and its users do not change it.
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

// storedGroup is what a program keeps of a group.
type storedGroup struct {
	// first and end bound its instances in Program.order.
	first, end uint32
	// formed is nil if the shape is packed. Such a group lies in one file, and is formed when that is viewed.
	formed *group
}

// storedPart names a part of one of a program's groups.
type storedPart struct {
	group uint32
	part  int32
}

// sourceFile is all that a program knows of one file.
type sourceFile struct {
	path string
	// parts are the functions and macro expansions whose text is in the file.
	parts []storedPart
	flat  []Flat
}

// Program is the coverage of a set of source files. Its maker may set Names and call AddFlat.
// After that nothing changes it, so any number of Viewers can read it at once.
type Program struct {
	// Names is filled only if the request asked for names.
	Names *symtab.Table
	// sources is in the order of paths.
	sources []sourceFile
	groups  []storedGroup

	definitions []Definition
	instances   []Instance
	// order has indexes into instances, with those of each group side by side.
	order []uint32
}

// NewProgram evaluates the instances, whose definitions must all have a shape. The files of definitions
// index paths, and a file whose path is empty is left out. The program refers to the definitions and
// the instances, and changes neither.
//
// It also returns the name hashes of the functions in which a count came out negative, in no fixed order.
func NewProgram(
	ctx context.Context, paths []string, definitions []Definition, instances []Instance,
) (p *Program, negative []uint64) {
	p = &Program{definitions: definitions, instances: instances}
	p.findGroups(paths)
	par.Both(func() { p.indexSources(paths) }, func() { negative = p.evaluateGroups(ctx, paths) })
	return p, negative
}

// findGroups gathers the instances that have the same definition and layer, unless all their files are left out.
func (p *Program) findGroups(paths []string) {
	// ends has the place of each definition's next instance in order, and so at last where they end.
	ends := make([]uint32, len(p.definitions)+1)
	for i := range p.instances {
		ends[p.instances[i].Definition+1]++
	}
	for i := 1; i < len(ends); i++ {
		ends[i] += ends[i-1]
	}
	p.order = make([]uint32, len(p.instances))
	for i := range p.instances {
		next := &ends[p.instances[i].Definition]
		p.order[*next] = uint32(i)
		*next++
	}

	isReported := func(file uint32) bool { return paths[file] != "" }
	p.groups = make([]storedGroup, 0, len(p.instances))
	var first uint32
	for i := range p.definitions {
		if first < ends[i] && slices.ContainsFunc(p.definitions[i].Files, isReported) {
			p.addGroups(first, ends[i])
		}
		first = ends[i]
	}
}

// addGroups makes a group of each layer in a stretch of p.order that has one definition.
func (p *Program) addGroups(first, end uint32) {
	compareLayers := func(a, b uint32) int { return cmp.Compare(p.instances[a].Layer, p.instances[b].Layer) }
	if stretch := p.order[first:end]; !slices.IsSortedFunc(stretch, compareLayers) {
		slices.SortStableFunc(stretch, compareLayers)
	}
	for next := first + 1; next <= end; next++ {
		if next == end || compareLayers(p.order[first], p.order[next]) != 0 {
			p.groups = append(p.groups, storedGroup{first: first, end: next})
			first = next
		}
	}
}

func (p *Program) definitionOf(stored *storedGroup) *Definition {
	return &p.definitions[p.instances[p.order[stored.first]].Definition]
}

// evaluateGroups forms the groups that are kept formed. It returns
// the members of all groups that have a negative count, unless their file is left out.
func (p *Program) evaluateGroups(ctx context.Context, paths []string) (negative []uint64) {
	kept := make([]groupMaker, par.Workers(ctx))
	passing := make([]groupMaker, par.Workers(ctx))
	shapes := make([][]*Shape, par.Workers(ctx))
	var mu sync.Mutex
	par.Chunks(ctx, len(p.groups), func(worker, start, end int) {
		shapes[worker] = shapes[worker][:0]
		for i := start; i < end; i++ {
			shapes[worker] = append(shapes[worker], p.definitionOf(&p.groups[i]).Shape)
		}
		warmShapes(shapes[worker])
		for i := start; i < end; i++ {
			stored := &p.groups[i]
			d := p.definitionOf(stored)
			var inGroup []uint64
			switch {
			case d.Shape.packed == nil:
				stored.formed, inGroup = kept[worker].form(p, stored)
			case passing[worker].mayBeNegative(p, stored):
				passing[worker].reset()
				_, inGroup = passing[worker].form(p, stored)
			}
			if len(inGroup) > 0 && paths[d.Files[d.Shape.Main]] != "" {
				mu.Lock()
				negative = append(negative, inGroup...)
				mu.Unlock()
			}
		}
	})
	return negative
}

// indexSources lists the parts that lie in each file. It leaves out files without a path or without parts.
func (p *Program) indexSources(paths []string) {
	sizes := make([]int, len(paths))
	total := 0
	for i := range p.groups {
		for _, file := range p.definitionOf(&p.groups[i]).Files {
			sizes[file]++
			total++
		}
	}

	// The lists of all files are cut from one allocation.
	sources := make([]sourceFile, len(paths))
	free := make([]storedPart, total)
	for file, size := range sizes {
		sources[file] = sourceFile{path: paths[file], parts: free[:0:size]}
		free = free[size:]
	}
	for i := range p.groups {
		for part, file := range p.definitionOf(&p.groups[i]).Files {
			sources[file].parts = append(sources[file].parts, storedPart{group: uint32(i), part: int32(part)})
		}
	}
	p.sources = slices.DeleteFunc(sources, func(s sourceFile) bool { return s.path == "" || len(s.parts) == 0 })
	p.sortSources()
}

func (p *Program) sortSources() {
	slices.SortFunc(p.sources, func(a, b sourceFile) int { return cmp.Compare(a.path, b.path) })
}

// Len is the number of source files. They are numbered in the order of their paths.
func (p *Program) Len() int { return len(p.sources) }

// Path returns the path of a source file.
func (p *Program) Path(file int) string { return p.sources[file].path }
