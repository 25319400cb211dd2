package llvmcov

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/cover/llvmview"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/render/lcovout"
)

// Export says what an export leaves out.
type Export struct {
	SummaryOnly, SkipFunctions, SkipExpansions, SkipBranches bool
	// Unify adds up the LCOV branches at one position.
	Unify bool
	// Release is the LLVM release whose JSON is written.
	Release int
}

// lcovScratch is the storage of one goroutine.
type lcovScratch struct {
	lines  []cover.Line
	paths  []cover.Position
	placed []placedBranch
	sorter bulk.Sorter[placedBranch]
}

// WriteLCOV writes a tracefile.
func WriteLCOV(ctx context.Context, out io.Writer, s *Selection, e Export) error {
	viewers, scratch := s.Viewers(par.Workers(ctx)), make([]lcovScratch, par.Workers(ctx))
	return par.Stream(ctx, out, len(s.Files), func(worker, i int, piece *par.Piece) {
		v, own, file := &viewers[worker], &scratch[worker], s.Files[i]
		summary := v.OfFile(file, nil)
		piece.Data = append(append(append(piece.Data, "SF:"...), s.Paths[file]...), '\n')
		if !e.SummaryOnly && !e.SkipFunctions {
			addFunctionRecords(piece, v, s.FunctionsIn(file))
		}
		dst := lcovout.AppendTally(piece.Data, "FN", summary.Totals[cover.Functions])
		if !e.SummaryOnly {
			text := v.File(file)
			own.lines = cover.AppendLines(own.lines[:0], text.Segments)
			if dst = lcovout.AppendLines(dst, own.lines); !e.SkipBranches {
				dst = appendBranchRecords(dst, own.placeBranches(text, e.Unify))
			}
		}
		if !e.SkipBranches {
			dst = lcovout.AppendTally(dst, "BR", summary.Totals[cover.BranchSides])
		}
		piece.Data = append(lcovout.AppendTally(dst, "L", summary.Totals[cover.Lines]), "end_of_record\n"...)
	})
}

func addFunctionRecords(piece *par.Piece, v *llvmview.Viewer, functions []*llvmview.Function) {
	add := func(key string, number uint64, f *llvmview.Function) {
		piece.Data = append(append(lcovout.AppendNumbers(piece.Data, key, ',', number), v.Name(f)...), '\n')
		piece.Spill()
	}
	for _, f := range functions {
		add("FN:", uint64(f.First().Start.Line()), f)
	}
	for _, f := range functions {
		add("FNDA:", f.Count(), f)
	}
}

// placedBranch is at its own start or, inside a macro, at the starts of the expansions that lead to it.
type placedBranch struct {
	path   []cover.Position
	counts [2]uint64
	// number orders those at one place. The branches inside macros are numbered apart.
	number int
}

func (s *lcovScratch) placeBranches(text *llvmview.Text, unify bool) []placedBranch {
	placed, number := s.placed[:0], 0
	s.paths = s.paths[:0]
	add := func(branch llvmview.Region, path []cover.Position) {
		s.paths = append(bulk.Grow(s.paths, len(path)), path...)
		placed = bulk.Append(placed, placedBranch{s.paths[len(s.paths)-len(path):], branch.Counts(), number})
		number++
	}
	for _, branch := range text.Branches {
		if branch.IsLive() {
			add(branch, []cover.Position{branch.Start})
		}
	}
	number = 0
	path := make([]cover.Position, 0, 16)
	for _, expansion := range text.Expansions {
		llvmview.EachNestedBranch(expansion, path, add)
	}
	s.placed = placed
	s.sorter.Sort(placed, func(b *placedBranch) uint32 { return b.path[0].Line() }, func(a, b placedBranch) int { return cmp.Or(slices.Compare(a.path, b.path), a.number-b.number) })
	if !unify {
		return placed
	}
	sums := placed[:0]
	for _, branch := range placed {
		if last := len(sums) - 1; last >= 0 && slices.Equal(sums[last].path, branch.path) {
			sums[last].counts[0] += branch.counts[0]
			sums[last].counts[1] += branch.counts[1]
		} else {
			sums = append(sums, branch)
		}
	}
	return sums
}

func appendBranchRecords(dst []byte, branches []placedBranch) []byte {
	var block uint64
	for i, branch := range branches {
		line := branch.path[0].Line()
		if block++; i == 0 || line != branches[i-1].path[0].Line() {
			block = 0
		}
		// llvm-cov cuts these counts to 32 bits.
		counts := [2]uint32{uint32(branch.counts[0]), uint32(branch.counts[1])}
		for side, count := range counts {
			if dst = lcovout.AppendNumbers(dst, "BRDA:", ',', uint64(line), block, 2*block+uint64(side)); counts == [2]uint32{} {
				dst = append(dst, "-\n"...)
			} else {
				dst = append(strconv.AppendUint(dst, uint64(count), 10), '\n')
			}
		}
	}
	return dst
}
