package gcov

import (
	"cmp"
	"math"
	"slices"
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
}

// share is what one function adds to a line.
type share struct {
	line uint32
	// flow is the count of the blocks that belong to the line, as lineCounter finds it. hasFlow says that some do.
	flow    int64
	hasFlow bool
	// sum adds up all blocks with code on the line. It serves if none belongs to it.
	sum int64
	// apart is set if the function is one of several, such as instantiations, that gcov counts each by itself.
	apart bool
	ends  []End
	// depth is the least of its blocks' exceptionDepths.
	depth int32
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
	shares := make([][]share, len(u.Files))
	var counter lineCounter
	for _, f := range u.Functions {
		f.solve(u.FromClang)
		sources[f.File].Functions = append(sources[f.File].Functions, f)
		hasSiblings := functionsAt[start{file: f.File, line: f.Line}] > 1
		f.addShares(shares, &counter, u.FromClang, hasSiblings)
	}
	for file := range sources {
		sources[file].Name = u.Files[file]
		sources[file].Lines = sumShares(shares[file])
	}
	return sources
}

// mention is a place, with what its block means to that line.
type mention struct {
	place
	// belongs is set if the block takes part in the line's count, and ends if its branches are shown there.
	belongs, ends bool
}

// mentions returns the function's places in the order of files and lines, marked by the rule of LLVM or of GCC.
func (f *Function) mentions(likeLLVM bool) []mention {
	all := make([]mention, len(f.places))
	for i, p := range f.places {
		all[i].place = p
	}
	if likeLLVM {
		markLikeLLVM(all)
	} else {
		markLikeGCC(all, len(f.Blocks))
	}
	slices.SortStableFunc(all, func(a, b mention) int {
		return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.line, b.line))
	})
	return all
}

// markLikeLLVM makes a block belong to all its lines, and end on the one that is listed last.
func markLikeLLVM(all []mention) {
	var lastLine uint32
	for i := len(all) - 1; i >= 0; i-- {
		if i == len(all)-1 || all[i+1].block != all[i].block {
			lastLine = all[i].line
		}
		all[i].belongs = true
		all[i].ends = all[i].line == lastLine
	}
}

// markLikeGCC makes a block belong to, and end on, the highest line of each of its stretches.
func markLikeGCC(rest []mention, blocks int) {
	for len(rest) > 0 {
		block, stretch := rest[0].block, rest[0].stretch
		highest := &rest[0]
		for ; len(rest) > 0 && rest[0].block == block && rest[0].stretch == stretch; rest = rest[1:] {
			if rest[0].line >= highest.line {
				highest = &rest[0]
			}
		}
		// gcov leaves out the entry and the last block, which was the exit before GCC 4.8.
		if block != entryBlock && int(block) != blocks-1 {
			highest.belongs = true
			highest.ends = true
		}
	}
}

// addShares appends, to the shares of each file, one for each line that the function has code on.
// A function has siblings if others start on its line.
func (f *Function) addShares(shares [][]share, counter *lineCounter, likeLLVM, hasSiblings bool) {
	var blocks []int32
	rest := f.mentions(likeLLVM)
	depths := f.findExceptionDepths()
	for len(rest) > 0 {
		file, line := rest[0].file, rest[0].line
		inBody := file == f.File && f.Line <= line && line <= f.EndLine
		s := share{line: line, apart: hasSiblings && inBody, depth: math.MaxInt32}
		blocks = blocks[:0]
		for ; len(rest) > 0 && rest[0].file == file && rest[0].line == line; rest = rest[1:] {
			m := &rest[0]
			s.sum += f.Blocks[m.block].Count
			s.depth = min(s.depth, depths.of(m.block))
			if m.belongs {
				blocks = append(blocks, m.block)
			}
			if m.ends {
				s.ends = append(s.ends, End{Function: f, Block: m.block, InGroup: s.apart && !likeLLVM})
			}
		}
		for i := range s.ends {
			s.ends[i].unwinds = depths.of(s.ends[i].Block) > s.depth
		}
		s.flow = counter.count(f, blocks)
		s.hasFlow = len(blocks) > 0
		shares[file] = append(shares[file], s)
	}
}

func (s *share) count() int64 {
	if s.hasFlow {
		return s.flow
	}
	return s.sum
}

// sumShares sorts the shares of one file, and makes a line of those with the same number.
func sumShares(shares []share) (lines []Line) {
	slices.SortStableFunc(shares, func(a, b share) int { return cmp.Compare(a.line, b.line) })
	for len(shares) > 0 {
		line := Line{Number: shares[0].line, needsException: true}
		var common share // of all the functions that are not counted apart
		for ; len(shares) > 0 && shares[0].line == line.Number; shares = shares[1:] {
			s := &shares[0]
			line.Ends = append(line.Ends, s.ends...)
			line.needsException = line.needsException && s.depth > 0
			if s.apart {
				line.Count += s.count()
				continue
			}
			common.flow += s.flow
			common.sum += s.sum
			common.hasFlow = common.hasFlow || s.hasFlow
		}
		line.Count += common.count()
		lines = append(lines, line)
	}
	return lines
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
