package gcov

import (
	"cmp"
	"math"
	"slices"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/hashtab"
)

// Source is what a unit says of one file. Its functions belong to the unit.
type Source struct {
	Name string
	// Lines are in order, and Functions in that of the notes.
	Lines     []Line
	Functions []*Function
}

// Line is a line with code. Its count is negative if the counters are inconsistent.
type Line struct {
	Number uint32
	Count  int64
	// Ends are the blocks whose branches are shown on this line.
	Ends []End
	// needsException is set if only an exception leads to any of its code.
	needsException bool
}

// End is a block whose code ends on a line.
type End struct {
	Function *Function
	Block    int32
	// InGroup is set if GCC's gcov counts the function by itself, as one of several that start on a line.
	InGroup bool
	// unwinds is set if it takes more exceptions to reach than other code of its line.
	unwinds bool
	// forks is set if the block has branches. For the others, it saves a look at a graph that has left the cache.
	forks bool
}

// share is what one function adds to a line.
type share struct {
	// flow is the count of the blocks that belong to the line, as lineCounter finds it. hasFlow says that some do.
	flow int64
	// sum adds up all blocks with code on the line. It serves if none belongs to it.
	sum     int64
	hasFlow bool
}

func (s *share) count() int64 {
	if s.hasFlow {
		return s.flow
	}
	return s.sum
}

// lineSum is what the functions so far have added to a line.
type lineSum struct {
	Line
	file int32
	// common is the share of all functions that are not counted apart.
	common share
	// ends is the number of the line's Ends.
	ends int
}

// foundEnd is what an End needs beside its place. line indexes the summer's lines.
type foundEnd struct {
	line           int32
	unwinds, forks bool
}

// summer is the state of Sources.
type summer struct {
	likeLLVM bool
	solver   solver
	counter  lineCounter
	depths   depthFinder

	// index finds a line in lines by the key of a place.
	index hashtab.Index
	lines []lineSum
	// ends has one for each place that ends a block, in the order of the unit.
	ends     []foundEnd
	blocks   []int32
	branches []*Arc
}

// Sources counts the unit's lines as its compiler's own gcov does, and returns a Source for each of its Files.
// It completes the counts of the unit's blocks and arcs and drops GCC's artificial functions, so call it only once.
func (u *Unit) Sources() []Source {
	if !u.FromClang {
		u.Functions = slices.DeleteFunc(u.Functions, func(f *Function) bool { return f.Artificial })
	}
	type start struct {
		file int32
		line uint32
	}
	functionsAt := make(map[start]int, len(u.Functions))
	for _, f := range u.Functions {
		functionsAt[start{file: f.File, line: f.Line}]++
	}
	sources := make([]Source, len(u.Files))
	s := summer{likeLLVM: u.FromClang}
	for _, f := range u.Functions {
		s.solver.solve(f, u.FromClang)
		sources[f.File].Functions = append(sources[f.File].Functions, f)
		f.hasSiblings = functionsAt[start{file: f.File, line: f.Line}] > 1
		s.addFunction(f)
	}
	s.listEnds(u.Functions)

	slices.SortFunc(s.lines, func(a, b lineSum) int { return cmp.Compare(a.Number, b.Number) })
	for i := range s.lines {
		sum := &s.lines[i]
		sum.Count += sum.common.count()
		sources[sum.file].Lines = append(sources[sum.file].Lines, sum.Line)
	}
	for file := range sources {
		sources[file].Name = u.Files[file]
	}
	return sources
}

// countsApart reports a place that gcov counts by itself, as it does the instantiations of a template.
func (f *Function) countsApart(p *place) bool {
	return f.hasSiblings && p.file == f.File && f.Line <= p.line && p.line <= f.EndLine
}

// addFunction adds a solved function to each line that it has code on.
func (s *summer) addFunction(f *Function) {
	depths := s.depths.find(f)
	for rest := f.places; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].key() == rest[0].key() {
			n++
		}
		s.addShare(f, rest[:n], depths)
		rest = rest[n:]
	}
}

// addShare takes the places that a function has on one line.
func (s *summer) addShare(f *Function, places []place, depths exceptionDepths) {
	first := &places[0]
	at, isNew := s.index.Intern(first.key(), len(s.lines))
	if isNew {
		s.lines = bulk.Append(s.lines, lineSum{Line: Line{Number: first.line, needsException: true}, file: first.file})
	}
	line := &s.lines[at]

	var own share
	leastDepth := int32(math.MaxInt32)
	s.blocks = s.blocks[:0]
	for _, p := range places {
		own.sum += f.Blocks[p.block].Count
		leastDepth = min(leastDepth, depths.of(p.block))
		if p.belongs {
			s.blocks = append(s.blocks, p.block)
		}
	}
	for i := range places {
		if p := &places[i]; p.ends {
			s.branches = f.AppendBranches(s.branches[:0], p.block)
			s.ends = bulk.Append(s.ends, foundEnd{
				line:    int32(at),
				unwinds: depths.of(p.block) > leastDepth,
				forks:   len(s.branches) > 0,
			})
			line.ends++
		}
	}
	own.flow = s.counter.count(f, s.blocks)
	own.hasFlow = len(s.blocks) > 0

	line.needsException = line.needsException && leastDepth > 0
	if f.countsApart(first) {
		line.Count += own.count()
		return
	}
	line.common.flow += own.flow
	line.common.sum += own.sum
	line.common.hasFlow = line.common.hasFlow || own.hasFlow
}

// listEnds gives the lines their Ends, which are cut from one allocation. It takes the functions that were added.
func (s *summer) listEnds(functions []*Function) {
	free := make([]End, len(s.ends))
	for i := range s.lines {
		line := &s.lines[i]
		line.Ends = free[:0:line.ends]
		free = free[line.ends:]
	}
	found := s.ends
	for _, f := range functions {
		for i := range f.places {
			if p := &f.places[i]; p.ends {
				end := End{Function: f, Block: p.block, unwinds: found[0].unwinds, forks: found[0].forks}
				end.InGroup = f.countsApart(p) && !s.likeLLVM
				line := &s.lines[found[0].line]
				line.Ends = append(line.Ends, end)
				found = found[1:]
			}
		}
	}
}

// LineTally counts the lines that a function has code on, and those where some of it ran. Call it after Sources.
func (f *Function) LineTally() (ran, total int) {
	seen := map[uint32]bool{}
	for _, p := range f.places {
		seen[p.line] = seen[p.line] || f.Blocks[p.block].Count != 0
	}
	for _, hasRun := range seen {
		if hasRun {
			ran++
		}
	}
	return ran, len(seen)
}
