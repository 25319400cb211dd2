package cover

import (
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// Viewer builds the views of files for one goroutine, reusing its storage. The zero value is ready.
type Viewer struct {
	file      File
	flattener Flattener
	counted   RegionSum
	places    placeSet
	members   []Instantiation
	compiled  []*Compiled
	entries   []entry
}

// entry is a group whose function starts in the file.
type entry struct {
	Span
	group *group
}

// View returns the coverage of a file. It lasts until the next call.
func (v *Viewer) View(p *Program, index int) *File {
	s, f := &p.sources[index], &v.file
	*f = File{Path: s.path, Lines: f.Lines[:0], Functions: f.Functions[:0], Regions: f.Regions[:0], Outcomes: f.Outcomes[:0], Uncovered: f.Uncovered[:0]}
	v.findLines(p, s.uses)
	v.findFunctions(p, s.uses)
	if v.places.collect(p, s.uses, f); s.flat != nil {
		f.addFlat(s.flat)
	}
	return f
}

func (v *Viewer) findLines(p *Program, uses []use) {
	var layers uint32
	for _, u := range uses {
		layers = max(layers, p.groups[u.group].layer+1)
	}
	f := &v.file
	segments := v.flattenLayer(p, uses, 0)
	f.Lines = appendClampedLines(f.Lines, segments)
	for layer := uint32(1); layer < layers; layer++ {
		below := slices.Clone(segments)
		own := v.flattenLayer(p, uses, layer)
		f.Lines = sumLines(appendClampedLines(f.Lines, own))
		segments = sumSegments(below, own)
	}
	f.Uncovered = AppendUncovered(f.Uncovered, segments)
}

func (v *Viewer) flattenLayer(p *Program, uses []use, layer uint32) []Segment {
	var own map[Position]bool
	if layer > 0 {
		own = startsInLayer(p, uses, layer)
	}
	v.counted.Reset(addConsistent)
	for _, u := range uses {
		g := &p.groups[u.group]
		regions, inMacro := g.Shape.In(u.part), u.part != g.Shape.Main
		if g.layer != layer {
			if g.layer != 0 || len(regions) == 0 || own[regions[0].Start] {
				continue
			}
			// A lambda with no variant in this layer must not take the count of the function around it.
			g = &group{}
		}
		for i := range regions {
			if r := &regions[i]; r.Kind.HasLines() && inMacro {
				v.counted.Add(Counted{r.Span, g.lineCount(r.Count), r.Kind})
			} else if r.Kind.HasLines() {
				v.counted.AddRare(Counted{r.Span, g.lineCount(r.Count), r.Kind})
			}
		}
	}
	return v.flattener.Flatten(v.counted.Regions, addConsistent)
}

func startsInLayer(p *Program, uses []use, layer uint32) map[Position]bool {
	starts := map[Position]bool{}
	for _, u := range uses {
		if g := &p.groups[u.group]; g.layer == layer && len(g.Shape.In(u.part)) > 0 {
			starts[g.Shape.In(u.part)[0].Start] = true
		}
	}
	return starts
}

func (v *Viewer) findFunctions(p *Program, uses []use) {
	v.entries, v.members = v.entries[:0], v.members[:0]
	members := 0
	for _, u := range uses {
		if g := &p.groups[u.group]; u.part == g.Shape.Main {
			v.entries = append(v.entries, entry{g.Shape.Entry().Span, g})
			members += len(g.Members)
		}
	}
	slices.SortFunc(v.entries, func(a, b entry) int { return a.Span.Compare(b.Span) })
	v.members, v.compiled = slices.Grow(v.members, members), slices.Grow(v.compiled[:0], len(v.entries))
	for rest := v.entries; len(rest) > 0; {
		function, first := Function{Span: rest[0].Span, Compiled: v.compiled[len(v.compiled):]}, len(v.members)
		for ; len(rest) > 0 && rest[0].Start == function.Start; rest = rest[1:] {
			v.members = append(v.members, rest[0].group.Members...)
			function.Compiled = append(function.Compiled, &rest[0].group.Compiled)
		}
		v.compiled = v.compiled[:len(v.compiled)+len(function.Compiled)]
		function.Instantiations = v.members[first:len(v.members):len(v.members)]
		for _, member := range function.Instantiations {
			function.Count = profile.Add(function.Count, member.Count)
		}
		v.file.Functions = append(v.file.Functions, function)
	}
}

// Named is an instantiation with its name, as the linker knows it.
type Named struct {
	Name  string
	Count uint64
}

// Names returns the names of a function in order, with the counts of each name's variants added.
func (f *Function) Names(names *symtab.Table) []Named {
	all := make([]Named, len(f.Instantiations))
	for i, instantiation := range f.Instantiations {
		all[i] = Named{names.Name(instantiation.NameHash), instantiation.Count}
	}
	slices.SortFunc(all, func(a, b Named) int { return cmp.Compare(a.Name, b.Name) })
	sums := all[:0]
	for _, named := range all {
		if last := len(sums) - 1; last >= 0 && sums[last].Name == named.Name {
			sums[last].Count = profile.Add(sums[last].Count, named.Count)
		} else {
			sums = append(sums, named)
		}
	}
	return sums
}

// Symbol returns the name that stands for a function: that of its plainest instantiation.
func (f *Function) Symbol(names *symtab.Table) string {
	var shortest string
	for i, instantiation := range f.Instantiations {
		name := names.Name(instantiation.NameHash)
		if i == 0 || len(name) < len(shortest) || len(name) == len(shortest) && name < shortest {
			shortest = name
		}
	}
	return shortest
}
