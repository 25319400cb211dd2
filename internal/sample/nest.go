package sample

import (
	"cmp"
	"slices"
)

// Nested returns a profile without contexts, in which each context is inlined into that of its caller.
// One whose caller has no samples joins its function's own entry. With keepBases all others do so too, which lets
// a compiler optimise a function before it inlines it. A profile without contexts is returned as it is.
func (p *Profile) Nested(keepBases bool) *Profile {
	if !p.Contexts {
		return p
	}
	n := nester{bases: NewIndex(0), keepBases: keepBases}
	n.absorbCallees(contextTree(p.Functions))
	nested := *p
	nested.Contexts = false
	nested.Functions = n.bases.Functions
	return &nested
}

// A contextNode is a function as it is called from one location of its parent.
type contextNode struct {
	call
	// samples is a copy without a context. It is nil if only the callees have samples.
	samples *Function
	callees []*contextNode
}

type call struct {
	from   Location
	callee Name
}

// rank orders the calls of one function. The first to reach an entry gives it its attributes, so this is LLVM's order.
func (c call) rank() uint64 {
	return c.callee.Hash() + 33*(uint64(c.from.Discriminator)<<32|uint64(c.from.Offset))
}

// contextTree returns a node whose callees are the outermost frames of the functions.
func contextTree(functions []*Function) *contextNode {
	type edge struct {
		caller *contextNode
		call
	}
	root := new(contextNode)
	nodes := map[edge]*contextNode{}
	for _, f := range functions {
		node, from := root, Location{}
		for _, frame := range f.frames() {
			next := edge{node, call{from, frame.Name}}
			if nodes[next] == nil {
				nodes[next] = &contextNode{call: next.call}
				node.callees = append(node.callees, nodes[next])
			}
			node, from = nodes[next], frame.At
		}
		if node.samples == nil {
			node.samples = &Function{Name: f.Name, Attributes: f.Attributes}
		}
		node.samples.Add(f, 1)
	}
	return root
}

// frames is the context of f. A function without one is its only frame.
func (f *Function) frames() []Frame {
	if len(f.Context) == 0 {
		return []Frame{{Name: f.Name}}
	}
	return f.Context
}

// A nester collects the entries of a nested profile.
type nester struct {
	bases     *Index
	keepBases bool
}

// absorbCallees moves all samples below a node into it, or into the entries of their functions.
func (n *nester) absorbCallees(caller *contextNode) {
	slices.SortFunc(caller.callees, func(a, b *contextNode) int { return cmp.Compare(a.rank(), b.rank()) })
	for _, node := range caller.callees {
		n.absorbCallees(node)
		if node.samples == nil {
			continue
		}
		if caller.samples == nil || n.keepBases {
			position, _ := n.bases.Intern(&Function{Name: node.callee, Attributes: node.samples.Attributes})
			n.bases.Functions[position].Add(node.samples, 1)
		}
		if caller.samples == nil {
			continue
		}
		if n.keepBases {
			node.samples.Attributes |= DuplicatedIntoBase
		}
		caller.samples.inline(node.from, node.samples)
	}
}

// inline puts the callee, whose lists it takes over, in the place of the calls to it at a location.
func (f *Function) inline(at Location, callee *Function) {
	inlined := Inlined{at, *callee}
	position, isThere := slices.BinarySearchFunc(f.Inlined, inlined, func(a, b Inlined) int {
		return compareInlined(&a, &b)
	})
	if isThere {
		f.Inlined[position].Add(callee, 1)
	} else {
		f.Inlined = slices.Insert(f.Inlined, position, inlined)
	}
	f.Add(&Function{Checksum: f.Checksum, Total: callee.Total}, 1)
	removed := f.removeCalls(at, callee.Name)
	f.Total -= min(f.Total, removed)
}

// removeCalls takes the calls to a function off a line, and returns how many samples went with them.
// A line that has none left goes too.
func (f *Function) removeCalls(at Location, callee Name) (removed uint64) {
	position, found := slices.BinarySearchFunc(f.Lines, at, Line.Compare)
	if !found {
		return 0
	}
	line := &f.Lines[position]
	if i := slices.IndexFunc(line.Calls, func(t Target) bool { return t.Name == callee }); i >= 0 {
		removed = min(line.Calls[i].Count, line.Count)
		line.Calls = slices.Delete(line.Calls, i, i+1)
	}
	line.Count -= removed
	if line.Count == 0 {
		f.Lines = slices.Delete(f.Lines, position, position+1)
	}
	return removed
}
