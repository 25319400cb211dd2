package gcov

import (
	"cmp"
	"slices"
)

// Source is what a unit says of one file.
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
}

// End is a block of a function.
type End struct {
	Function *Function
	Block    int32
}

// share is what one function adds to a line.
type share struct {
	line uint32
	// flow is the count by way of the graph, and sum that of all its blocks on the line, which serves if no block belongs to it.
	flow, sum int64
	hasFlow   bool
	// apart is set if the function is one of several, such as instantiations, that gcov counts each by itself.
	apart bool
	ends  []End
}

// Sources solves the unit, once, and counts its lines as its compiler's own gcov does.
func (u *Unit) Sources() []Source {
	if !u.FromClang {
		u.Functions = slices.DeleteFunc(u.Functions, func(f *Function) bool { return f.Artificial })
	}
	type start struct {
		file int32
		line uint32
	}
	starting := make(map[start]int, len(u.Functions))
	for _, f := range u.Functions {
		starting[start{f.File, f.Line}]++
	}
	sources, shares := make([]Source, len(u.Files)), make([][]share, len(u.Files))
	var counter lineCounter
	for _, f := range u.Functions {
		f.solve(u.FromClang)
		sources[f.File].Functions = append(sources[f.File].Functions, f)
		f.addShares(shares, &counter, u.FromClang, starting[start{f.File, f.Line}] > 1)
	}
	for file := range sources {
		sources[file].Name, sources[file].Lines = u.Files[file], sumShares(shares[file])
	}
	return sources
}

// mention is a place, and whether its block belongs to that line and ends there.
type mention struct {
	place
	belongs, ends bool
}

// mentions follows GCC, for which a block belongs to the highest line of each stretch, or LLVM, for which it belongs to all its lines.
func (f *Function) mentions(likeLLVM bool) []mention {
	all := make([]mention, len(f.places))
	for first, end := 0, 0; first < len(all); first = end {
		highest := first
		for ; end < len(all) && f.places[end].block == f.places[first].block && (likeLLVM || f.places[end].stretch == f.places[first].stretch); end++ {
			if all[end] = (mention{place: f.places[end], belongs: likeLLVM}); f.places[end].line >= f.places[highest].line {
				highest = end
			}
		}
		for i := first; likeLLVM && i < end; i++ {
			all[i].ends = all[i].line == all[end-1].line
		}
		// gcov takes the last block for the exit, as it was before GCC 4.8.
		if block := all[first].block; !likeLLVM && block != 0 && int(block) != len(f.Blocks)-1 {
			all[highest].belongs, all[highest].ends = true, true
		}
	}
	slices.SortStableFunc(all, func(a, b mention) int { return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.line, b.line)) })
	return all
}

func (f *Function) addShares(shares [][]share, counter *lineCounter, likeLLVM, hasSiblings bool) {
	var blocks []int32
	for rest := f.mentions(likeLLVM); len(rest) > 0; {
		file := rest[0].file
		s := share{line: rest[0].line, apart: hasSiblings && file == f.File && f.Line <= rest[0].line && rest[0].line <= f.EndLine}
		for blocks = blocks[:0]; len(rest) > 0 && rest[0].file == file && rest[0].line == s.line; rest = rest[1:] {
			if s.sum += f.Blocks[rest[0].block].Count; rest[0].belongs {
				blocks = append(blocks, rest[0].block)
			}
			if rest[0].ends {
				s.ends = append(s.ends, End{f, rest[0].block})
			}
		}
		s.flow, s.hasFlow = counter.count(f, blocks), len(blocks) > 0
		shares[file] = append(shares[file], s)
	}
}

func (s *share) count() int64 {
	if s.hasFlow {
		return s.flow
	}
	return s.sum
}

func sumShares(shares []share) (lines []Line) {
	slices.SortStableFunc(shares, func(a, b share) int { return cmp.Compare(a.line, b.line) })
	for len(shares) > 0 {
		line, common := Line{Number: shares[0].line}, share{}
		for ; len(shares) > 0 && shares[0].line == line.Number; shares = shares[1:] {
			s := &shares[0]
			if line.Ends = append(line.Ends, s.ends...); s.apart {
				line.Count += s.count()
			} else {
				common.flow, common.sum, common.hasFlow = common.flow+s.flow, common.sum+s.sum, common.hasFlow || s.hasFlow
			}
		}
		line.Count += common.count()
		lines = append(lines, line)
	}
	return lines
}

// LineTally counts the lines that a function has code on, and those where some of it ran.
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
