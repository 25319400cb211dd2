package llvmcov

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"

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

// writeInOrder renders n pieces in parallel.
func (s *Selection) writeInOrder(ctx context.Context, out io.Writer, n int, render func(dst []byte, v *llvmview.Viewer, i int) []byte) error {
	viewers := s.Viewers(par.Workers())
	return par.Ordered(ctx, n, func(worker, i int, piece *[]byte) { *piece = render((*piece)[:0], &viewers[worker], i) },
		func(_ int, piece *[]byte) error {
			_, err := out.Write(*piece)
			return err
		})
}

// WriteLCOV writes a tracefile.
func WriteLCOV(ctx context.Context, out io.Writer, s *Selection, e Export) error {
	return s.writeInOrder(ctx, out, len(s.Files), func(dst []byte, v *llvmview.Viewer, i int) []byte {
		file := s.Files[i]
		summary := v.OfFile(file, nil)
		dst = append(append(append(dst, "SF:"...), s.Paths[file]...), '\n')
		if !e.SummaryOnly && !e.SkipFunctions {
			functions := s.FunctionsIn(file)
			for _, f := range functions {
				dst = append(append(lcovout.AppendNumbers(dst, "FN:", ',', uint64(f.First().Start.Line())), s.Name(f)...), '\n')
			}
			for _, f := range functions {
				dst = append(append(lcovout.AppendNumbers(dst, "FNDA:", ',', f.Count()), s.Name(f)...), '\n')
			}
		}
		if dst = lcovout.AppendTally(dst, "FN", summary.Totals[cover.Functions]); !e.SummaryOnly {
			text := v.File(file)
			if dst = lcovout.AppendLines(dst, cover.AppendLines(nil, text.Segments)); !e.SkipBranches {
				dst = appendBranchRecords(dst, placeBranches(text, e.Unify))
			}
		}
		if !e.SkipBranches {
			dst = lcovout.AppendTally(dst, "BR", summary.Totals[cover.BranchSides])
		}
		return append(lcovout.AppendTally(dst, "L", summary.Totals[cover.Lines]), "end_of_record\n"...)
	})
}

// placedBranch is at its own start or, inside a macro, at the starts of the expansions that lead to it.
type placedBranch struct {
	path   []cover.Position
	counts [2]uint64
	// number orders those at one place. The branches inside macros are numbered apart.
	number int
}

func placeBranches(text *llvmview.Text, unify bool) (placed []placedBranch) {
	paths, number := make([]cover.Position, 0, 2*len(text.Branches)), 0
	add := func(branch llvmview.Region, path []cover.Position) {
		paths = append(paths[len(paths):], path...)
		placed = append(placed, placedBranch{paths, branch.Counts(), number})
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
	slices.SortFunc(placed, func(a, b placedBranch) int { return cmp.Or(slices.Compare(a.path, b.path), a.number-b.number) })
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
