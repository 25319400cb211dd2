package sample

import (
	"slices"

	"github.com/profcov/profcov/internal/bulk"
)

// MaxDepth limits how deep functions are inlined in each other.
const MaxDepth = 1000

// A Builder collects the functions of a file as a reader meets their parts, in any order and with repeats.
// The zero value is ready to use.
type Builder struct {
	// open[:depth] are the function being read and those inlined in it. Their lists are scratch space.
	open  []*Inlined
	depth int

	adder     adder
	lines     bulk.Slab[Line]
	targets   bulk.Slab[Target]
	callees   bulk.Slab[Inlined]
	storage   bulk.Slab[Function]
	functions []*Function
}

// Depth is the number of open functions.
func (b *Builder) Depth() int { return b.depth }

// Current returns the innermost open function. The caller sets its numbers, and may append to its VTables.
func (b *Builder) Current() *Function { return &b.open[b.depth-1].Function }

// Open starts a function and returns it. If another is open, the new one is inlined in that, at the given location.
func (b *Builder) Open(name Name, at Location) *Function {
	if b.depth == len(b.open) {
		b.open = append(b.open, new(Inlined))
	}
	f := b.open[b.depth]
	b.depth++
	*f = Inlined{at, Function{Name: name, Lines: f.Lines[:0], Inlined: f.Inlined[:0]}}
	return &f.Function
}

// AddLine adds samples to the current function. It keeps a copy of calls.
func (b *Builder) AddLine(at Location, count uint64, calls []Target) {
	line := Line{Location: at, Count: count}
	if len(calls) > 0 {
		line.Calls = b.targets.Clone(calls)
	}
	f := b.Current()
	f.Lines = append(f.Lines, line)
}

// CloseTo ends functions until only depth are open.
func (b *Builder) CloseTo(depth int) {
	b.adder.weight = 1
	for b.depth > depth {
		b.depth--
		scratch := b.open[b.depth]
		b.adder.normalize(&scratch.Function)
		done := *scratch
		done.Lines = keep(&b.lines, done.Lines)
		done.Inlined = keep(&b.callees, done.Inlined)
		if b.depth > 0 {
			caller := b.Current()
			caller.Inlined = append(caller.Inlined, done)
			continue
		}
		f := &b.storage.Make(1)[0]
		*f = done.Function
		b.functions = append(b.functions, f)
	}
}

func keep[T any](slab *bulk.Slab[T], items []T) []T {
	if len(items) == 0 {
		return nil
	}
	return slab.Clone(items)
}

// Functions ends all open functions, and returns those of the file. Entries of the same function are added up.
func (b *Builder) Functions() []*Function {
	b.CloseTo(0)
	return Fold(b.functions)
}

// Fold adds each function to the first that has the same identity, and returns the list without it.
// It changes both the list and the functions.
func Fold(functions []*Function) []*Function {
	index := NewIndex(len(functions))
	return slices.DeleteFunc(functions, func(f *Function) bool {
		position, isNew := index.Intern(f)
		if !isNew {
			index.Functions[position].Add(f, 1)
		}
		return !isNew
	})
}
