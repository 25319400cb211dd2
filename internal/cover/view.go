package cover

import (
	"slices"

	"github.com/profcov/profcov/internal/profile"
)

// Viewer builds the views of files. It belongs to one goroutine and reuses its storage. The zero value is ready.
type Viewer struct {
	file      File
	maker     groupMaker
	packed    []*Shape
	parts     []groupPart
	flattener Flattener
	counted   RegionSum
	places    placeSet
	entries   []functionEntry
	// members and compiled hold the lists of all the file's functions, one after another.
	members  []Instantiation
	compiled []*Compiled
}

// functionEntry is a group whose function starts in the file, with the span of its entry region.
type functionEntry struct {
	Span
	group *group
}

// View returns the coverage of one of a program's files. It only reads the program.
// The result lasts until the next call.
func (v *Viewer) View(p *Program, index int) *File {
	source := &p.sources[index]
	f := &v.file
	*f = File{
		Path:      source.path,
		Lines:     f.Lines[:0],
		Functions: f.Functions[:0],
		Regions:   f.Regions[:0],
		Outcomes:  f.Outcomes[:0],
		Uncovered: f.Uncovered[:0],
	}
	v.formParts(p, source.parts)
	v.findLines(v.parts)
	v.findFunctions(v.parts)
	v.restoreHidden()
	v.places.collect(v.parts, f)
	if source.flat != nil {
		f.addFlat(p, source.flat)
	}
	return f
}

// formParts sets v.parts, and forms the groups that the program does not keep formed.
func (v *Viewer) formParts(p *Program, parts []storedPart) {
	v.maker.reset()
	v.parts = v.parts[:0]
	v.packed = v.packed[:0]
	for _, part := range parts {
		if stored := &p.groups[part.group]; stored.formed == nil {
			v.packed = append(v.packed, p.definitionOf(stored).Shape)
		}
	}
	warmShapes(v.packed)
	warmRegions(v.packed)
	for _, part := range parts {
		stored := &p.groups[part.group]
		g := stored.formed
		if g == nil {
			g, _ = v.maker.form(p, stored)
		}
		v.parts = append(v.parts, groupPart{group: g, part: part.part})
	}
}

// findLines fills the file's Lines and Uncovered. Variants of a function divide the same text into
// different regions, which must not nest in each other. So each layer is flattened alone and the results are added.
func (v *Viewer) findLines(parts []groupPart) {
	var layers uint32
	for _, part := range parts {
		layers = max(layers, part.group.layer+1)
	}
	f := &v.file
	segments := v.flattenLayer(parts, 0)
	f.Lines = appendClampedLines(f.Lines, segments)
	for layer := uint32(1); layer < layers; layer++ {
		below := slices.Clone(segments)
		own := v.flattenLayer(parts, layer)
		f.Lines = sumLines(appendClampedLines(f.Lines, own))
		segments = sumSegments(below, own)
	}
	f.Uncovered = AppendUncovered(f.Uncovered, segments)
}

// flattenLayer returns the segments of one layer. They last until the next call.
func (v *Viewer) flattenLayer(parts []groupPart, layer uint32) []Segment {
	var starts map[Position]bool
	if layer > 0 {
		starts = startsInLayer(parts, layer)
	}
	var neverRan group
	v.counted.Reset(addConsistent)
	for _, part := range parts {
		g := part.group
		regions := g.Shape.In(part.part)
		inMacro := part.part != g.Shape.Main
		switch {
		case g.layer == layer:
			v.addLineRegions(g, regions, inMacro)
		case g.layer == 0 && len(regions) > 0 && !starts[regions[0].Start]:
			// A lambda with no variant in this layer must not take the count of the function around it.
			v.addLineRegions(&neverRan, regions, inMacro)
		}
	}
	return v.flattener.Flatten(v.counted.Regions, addConsistent)
}

// addLineRegions includes those of some regions that give lines a count, with the counts that g has.
func (v *Viewer) addLineRegions(g *group, regions []Region, inMacro bool) {
	for i := range regions {
		r := &regions[i]
		if !r.Kind.HasLines() {
			continue
		}
		counted := Counted{Span: r.Span, Count: g.lineCount(r.Count), Kind: r.Kind}
		if inMacro {
			v.counted.Add(counted)
		} else {
			v.counted.AddRare(counted)
		}
	}
}

// startsInLayer returns the positions at which the parts of one layer start.
func startsInLayer(parts []groupPart, layer uint32) map[Position]bool {
	starts := map[Position]bool{}
	for _, part := range parts {
		g := part.group
		regions := g.Shape.In(part.part)
		if g.layer == layer && len(regions) > 0 {
			starts[regions[0].Start] = true
		}
	}
	return starts
}

// findFunctions fills the file's Functions. All groups that start at one position are one function.
func (v *Viewer) findFunctions(parts []groupPart) {
	v.entries = v.entries[:0]
	members := 0
	for _, part := range parts {
		g := part.group
		if part.part == g.Shape.Main {
			v.entries = append(v.entries, functionEntry{Span: g.Shape.Entry().Span, group: g})
			members += len(g.Members)
		}
	}
	slices.SortFunc(v.entries, func(a, b functionEntry) int { return a.Span.Compare(b.Span) })

	v.members = slices.Grow(v.members[:0], members)
	v.compiled = slices.Grow(v.compiled[:0], len(v.entries))
	for rest := v.entries; len(rest) > 0; {
		n := sameStart(rest)
		v.addFunction(rest[:n])
		rest = rest[n:]
	}
}

// addFunction makes one function of the groups that start at one position. It has the span of the first.
func (v *Viewer) addFunction(entries []functionEntry) {
	firstMember := len(v.members)
	firstCompiled := len(v.compiled)
	for _, entry := range entries {
		v.members = append(v.members, entry.group.Members...)
		v.compiled = append(v.compiled, &entry.group.Compiled)
	}
	function := Function{
		Span:           entries[0].Span,
		Instantiations: slices.Clip(v.members[firstMember:]),
		Compiled:       slices.Clip(v.compiled[firstCompiled:]),
	}
	for _, member := range function.Instantiations {
		function.Count = profile.Add(function.Count, member.Count)
	}
	v.file.Functions = append(v.file.Functions, function)
}
