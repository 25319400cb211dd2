package cover

import (
	"slices"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/profile"
)

// group is the instances of one definition in one layer.
type group struct {
	Compiled
	layer uint32
	// stored is the shape as the program has it. That of Compiled may be an unpacked copy.
	stored *Shape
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

// groupPart is a part of a group.
type groupPart struct {
	group *group
	part  int32
}

// groupMaker forms groups, which last until its reset. It belongs to one goroutine. The zero value is ready.
type groupMaker struct {
	groups      bulk.Arena[group]
	definitions bulk.Arena[Definition]
	shapes      bulk.Arena[Shape]
	regions     bulk.Arena[Region]
	members     bulk.Arena[Instantiation]
	runs        bulk.Arena[*Run]
	values      bulk.Arena[uint64]
	scratch     []Value
}

func (m *groupMaker) reset() {
	m.groups.Reset()
	m.definitions.Reset()
	m.shapes.Reset()
	m.regions.Reset()
	m.members.Reset()
	m.runs.Reset()
	m.values.Reset()
}

// form adds up the runs of a group's instances. It also returns the name hashes of those with a negative count.
func (m *groupMaker) form(p *Program, stored *storedGroup) (g *group, negative []uint64) {
	order := p.order[stored.first:stored.end]
	definition := p.definitionOf(stored)
	g = m.groups.New()
	g.Definition = m.unpacked(definition)
	g.stored = definition.Shape
	g.layer = p.instances[order[0]].Layer
	g.Members = m.members.Make(len(order))
	g.runs = m.runs.Make(len(order))
	for i, index := range order {
		instance := &p.instances[index]
		g.Members[i].NameHash = instance.NameHash
		g.runs[i] = instance.Run
		if instance.Run == nil {
			continue
		}
		if g.Values == nil {
			g.Values = m.values.Make(g.Shape.Slots())
		}
		calls, hasNegative := g.addRun(instance.Run, &m.scratch)
		g.Members[i].Count = calls
		if hasNegative {
			negative = append(negative, instance.NameHash)
		}
	}
	return g, negative
}

// unpacked returns the definition or, if its shape is packed, a copy whose shape is not.
func (m *groupMaker) unpacked(d *Definition) *Definition {
	if d.Shape.packed == nil {
		return d
	}
	shape := m.shapes.New()
	*shape = *d.Shape
	shape.Unpacked = shape.unpackInto(m.regions.Make(len(shape.packed)))
	shape.packed = nil
	copied := m.definitions.New()
	*copied = Definition{Shape: shape, Files: d.Files}
	return copied
}

// mayBeNegative is false if form would find no negative count. It unpacks nothing.
func (m *groupMaker) mayBeNegative(p *Program, stored *storedGroup) bool {
	shape := p.definitionOf(stored).Shape
	for _, index := range p.order[stored.first:stored.end] {
		run := p.instances[index].Run
		if run == nil {
			continue
		}
		if run.Damaged() != nil {
			return true
		}
		if run.Counts != nil {
			m.scratch = shape.Evaluate(run.Counts, m.scratch)
			if slices.ContainsFunc(m.scratch, Value.negative) {
				return true
			}
		}
	}
	return false
}

// addRun adds the run of one instance. It returns how often the instance was called, and whether one
// of its regions has a negative count. Each instance is clamped by itself, so that it cannot take from another.
func (g *group) addRun(run *Run, scratch *[]Value) (calls uint64, hasNegative bool) {
	shape := g.Shape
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
	for _, counts := range run.Damaged() {
		*scratch = shape.Evaluate(counts, *scratch)
		shape.dropUnknown(counts, *scratch)
		include(*scratch)
	}
	g.bitmap = profile.OrBitmap(g.bitmap, run.Bitmap())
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
