// Package llvmview looks at coverage as llvm-cov does: each instantiation by itself, differences that
// wrap around, and summaries that are not sums of the lines shown. It serves the drop-in commands.
//
// Fill in a [Program], call [Program.Prepare] once, and give each goroutine one of [Program.Viewers].
// A file is named by its index in Program.Paths.
package llvmview

import (
	"context"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/symtab"
)

// Function is one instantiation. It belongs to a Program, and does not change after Prepare.
type Function struct {
	*cover.Definition
	NameHash uint64
	// Counts has at least the counters that the shape needs. It is nil if none has counted.
	Counts []uint64
	// Bitmap has a bit for each MC/DC test vector that ran.
	Bitmap []byte

	// values is indexed by slot. Prepare sets it, unless Counts is nil.
	values []uint64
}

// Value returns the count in a slot.
func (f *Function) Value(slot cover.Slot) uint64 {
	if f.values == nil {
		return 0
	}
	return f.values[slot]
}

// First returns the region that gives the function its line and its count.
func (f *Function) First() *cover.Region {
	regions := f.Shape.Regions()
	for i := range regions {
		if r := &regions[i]; r.Kind.HasLines() {
			return r
		}
	}
	return f.Shape.Entry()
}

// Count is how often the function was called.
func (f *Function) Count() uint64 {
	first := f.First()
	return f.Value(first.Count) + f.Value(first.False)
}

// Program is the functions of some binaries, in the order in which they were loaded.
// Its maker fills in the exported fields and calls Prepare.
type Program struct {
	// Mismatched has the functions that are left out because the profile has other hashes for them.
	Mismatched []Mismatch
	Paths      []string
	Functions  []Function
	Names      *symtab.Table
	// SingleByte is set if counters only say whether code ran.
	SingleByte bool

	// users lists, for each path, the functions that have a part in it.
	users [][]*Function
}

// Prepare evaluates and indexes the functions. After it, any number of Viewers can read the program.
func (p *Program) Prepare(ctx context.Context) {
	scratch := make([][]cover.Value, par.Workers(ctx))
	par.Chunks(ctx, len(p.Functions), func(worker, start, end int) {
		scratch[worker] = evaluate(p.Functions[start:end], scratch[worker])
	})
	p.users = make([][]*Function, len(p.Paths))
	for i := range p.Functions {
		f := &p.Functions[i]
		for _, file := range f.Files {
			if users := p.users[file]; len(users) == 0 || users[len(users)-1] != f {
				p.users[file] = bulk.Append(users, f)
			}
		}
	}
}

// evaluate sets the values of the functions that have counts, all in one allocation.
// It returns the scratch space for the next call.
func evaluate(functions []Function, scratch []cover.Value) []cover.Value {
	slots := 0
	for i := range functions {
		if f := &functions[i]; f.Counts != nil {
			slots += f.Shape.Slots()
		}
	}
	free := make([]uint64, slots)
	for i := range functions {
		f := &functions[i]
		if f.Counts == nil {
			continue
		}
		scratch = f.Shape.Evaluate(f.Counts, scratch)
		for slot, value := range scratch {
			free[slot] = value.Wrapped()
		}
		f.values = free[:len(scratch)]
		free = free[len(scratch):]
	}
	return scratch
}

// Files lists the files that some function has a part in, by path.
func (p *Program) Files() (files []uint32) {
	for file, users := range p.users {
		if len(users) > 0 {
			files = append(files, uint32(file))
		}
	}
	slices.SortFunc(files, func(a, b uint32) int { return strings.Compare(p.Paths[a], p.Paths[b]) })
	return files
}

// Name returns a function's name. A file prefix is dropped only if it is the whole path of the first file.
func (p *Program) Name(f *Function) string {
	name := p.Names.Name(f.NameHash)
	path := p.Paths[f.Files[0]]
	if path != "" && len(name) > len(path) && strings.HasPrefix(name, path) {
		// One character separates the path from the name.
		return name[len(path)+1:]
	}
	return name
}

// FunctionsIn lists the functions whose first part is in a file.
func (p *Program) FunctionsIn(file uint32) []*Function {
	return slices.DeleteFunc(slices.Clone(p.users[file]), func(f *Function) bool { return f.Files[0] != file })
}

// Mismatch is a function as a binary has it.
type Mismatch struct{ NameHash, Hash uint64 }
