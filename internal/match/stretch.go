package match

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/format/snapshot"
	"github.com/profcov/profcov/internal/hashtab"
)

// Stretch is lines of a file that can be evaluated by themselves, because no function or macro crosses their
// bounds. Most are one function with those that are nested in it. Nothing changes it once it is made.
type Stretch struct {
	Path        string
	First, Last uint32
	// definitions has those with a part in the stretch. The file of such a part is inside, and that of others outside.
	definitions []cover.Definition
	// instances has one for each variant, without counts.
	instances map[uint32]cover.Instance
	// outline has enough of those to lay out all regions, so that a lambda that did not
	// run does not take the count of the function around it.
	outline []cover.Instance
}

// The files of a stretch's definitions.
const (
	inside = iota
	outside
)

// placedPart is a part of one of the plan's definitions, with the lines that it spans.
type placedPart struct {
	first, last uint32
	definition  uint32
	part        int32
}

// Stretches divides the code of the wanted files, in the order of paths and lines.
// A file that is to stay whole is one stretch, even if the plan has nothing of it.
func (p *Plan) Stretches(wanted []string, staysWhole func(path string) bool) (stretches []*Stretch) {
	partsOf := map[string][]placedPart{}
	for _, path := range wanted {
		partsOf[path] = nil
	}
	membersOf := make([][]member, len(p.definitions))
	for _, m := range p.members {
		if membersOf[m.definition] == nil {
			p.addParts(partsOf, m.definition)
		}
		membersOf[m.definition] = append(membersOf[m.definition], m)
	}

	for _, path := range slices.Sorted(maps.Keys(partsOf)) {
		parts := partsOf[path]
		if staysWhole(path) {
			whole := &Stretch{Path: path, Last: math.MaxUint32}
			p.fill(whole, parts, membersOf)
			// Functions from elsewhere are matched by the names of all instances.
			whole.outline = nil
			for _, variant := range whole.Functions() {
				whole.outline = append(whole.outline, whole.instances[variant])
			}
			stretches = append(stretches, whole)
			continue
		}
		slices.SortStableFunc(parts, func(a, b placedPart) int { return cmp.Compare(a.first, b.first) })
		for len(parts) > 0 {
			s := &Stretch{Path: path, First: parts[0].first, Last: parts[0].last}
			n := 1
			for ; n < len(parts) && parts[n].first <= s.Last; n++ {
				s.Last = max(s.Last, parts[n].last)
			}
			p.fill(s, parts[:n], membersOf)
			parts = parts[n:]
			if len(parts) > 0 {
				s.addSequel()
			}
			stretches = append(stretches, s)
		}
	}
	return stretches
}

// addParts lists the parts of a definition under those of their paths that partsOf has.
func (p *Plan) addParts(partsOf map[string][]placedPart, definition uint32) {
	d := &p.definitions[definition]
	for part, file := range d.Files {
		parts, isWanted := partsOf[p.paths[file]]
		if !isWanted || len(d.Shape.In(int32(part))) == 0 {
			continue
		}
		span := d.Shape.Around(int32(part))
		placed := placedPart{first: span.Start.Line(), last: span.End.Line(), definition: definition, part: int32(part)}
		partsOf[p.paths[file]] = append(parts, placed)
	}
}

// fill gives a stretch the functions that some parts belong to.
func (p *Plan) fill(s *Stretch, parts []placedPart, membersOf [][]member) {
	s.instances = map[uint32]cover.Instance{}
	var renumbered, outlined hashtab.Index
	for _, placed := range parts {
		whole := &p.definitions[placed.definition]
		at, isNew := renumbered.Intern(uint64(placed.definition), len(s.definitions))
		if isNew {
			files := slices.Repeat([]uint32{outside}, len(whole.Files))
			s.definitions = append(s.definitions, cover.Definition{Shape: whole.Shape, Files: files})
		}
		s.definitions[at].Files[placed.part] = inside
		layout := placed.layout(whole.Shape)
		for _, m := range membersOf[placed.definition] {
			instance := cover.Instance{NameHash: p.function(m.variant).NameHash, Definition: uint32(at), Layer: m.layer}
			s.instances[m.variant] = instance
			if _, isNew := outlined.Intern(hashtab.Mix(layout, uint64(m.layer)), 0); isNew {
				s.outline = append(s.outline, instance)
			}
		}
	}
	s.outline = slices.Compact(s.outline)
}

// addSequel puts skipped text after the stretch, in place of the code that follows it. An empty
// region, such as that of NULL, takes the count from its line if it is the last of a file.
func (s *Stretch) addSequel() {
	next := cover.Span{Start: cover.At(s.Last+1, 1), End: cover.At(s.Last+1, 2)}
	shape := &cover.Shape{
		Unpacked: []cover.Region{{Span: next, Kind: cover.Skipped}},
		Parts:    []cover.Part{{End: 1, Parent: cover.None, Site: cover.None, Next: cover.None}},
		Main:     cover.None,
	}
	s.outline = append(s.outline, cover.Instance{Definition: uint32(len(s.definitions))})
	s.definitions = append(s.definitions, cover.Definition{Shape: shape, Files: []uint32{inside}})
}

// layout is equal for the uses of a macro that divide its text alike, and for functions that do so and
// have the same branches, such as the main that all tests include. One of those can stand for thousands.
func (placed placedPart) layout(shape *cover.Shape) (hash uint64) {
	switch {
	case placed.part == shape.Main:
		hash = branchesKey(shape)
	case shape.Parts[placed.part].Parent == cover.None:
		return hashtab.Mix(1, uint64(placed.definition))
	}
	for _, region := range shape.In(placed.part) {
		hash = hashtab.Mix(region.Key(hash), uint64(region.Kind))
	}
	return hash
}

// branchesKey is a hash of the places of a function's branches, and of which sides were folded away. Those in
// macros count too, since a test's branches are known by their numbers.
func branchesKey(shape *cover.Shape) uint64 {
	hash := uint64(2)
	for i, part := range shape.Parts {
		for _, r := range shape.In(int32(i)) {
			if r.Kind == cover.Branch || r.Kind == cover.MCDCCondition {
				liveSides := min(r.Count, 1)<<1 | min(r.False, 1)
				hash = hashtab.Mix(r.Key(hashtab.Mix(hash, part.Chain)), uint64(liveSides))
			}
		}
	}
	return hash
}

// Functions returns the catalog's indexes of those that have code in the stretch, in order.
func (s *Stretch) Functions() []uint32 { return slices.Sorted(maps.Keys(s.instances)) }

// Apply evaluates runs of the stretch's Functions, and no others. The program has only the stretch's
// lines, with the counts that Plan.Apply would give them. It refers to the runs.
func (s *Stretch) Apply(ctx context.Context, runs []*snapshot.Run) *cover.Program {
	instances := slices.Grow(slices.Clone(s.outline), len(runs))
	for _, run := range runs {
		instance := s.instances[run.Function]
		instance.Run = &run.Run
		instances = append(instances, instance)
	}
	// Only the definitions in use are handed on, since evaluating takes room for each.
	var used []cover.Definition
	var renumbered hashtab.Index
	for i, instance := range instances {
		at, isNew := renumbered.Intern(uint64(instance.Definition), len(used))
		if isNew {
			used = append(used, s.definitions[instance.Definition])
		}
		instances[i].Definition = uint32(at)
	}
	program, _ := cover.NewProgram(ctx, []string{inside: s.Path, outside: ""}, used, instances)
	return program
}
