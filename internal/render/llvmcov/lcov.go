package llvmcov

import (
	"cmp"
	"context"
	"io"
	"slices"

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

// lcovWriter renders files on one goroutine.
type lcovWriter struct {
	Export
	selection *Selection
	viewer    *llvmview.Viewer

	// The rest is storage that each file reuses.
	lines  []cover.Line
	paths  []cover.Position
	placed []placedBranch
	sorter bulk.Sorter[placedBranch]
}

// WriteLCOV writes a tracefile, with a record for each file in the order of the selection.
func WriteLCOV(ctx context.Context, out io.Writer, s *Selection, e Export) error {
	viewers := s.Viewers(par.Workers(ctx))
	writers := make([]lcovWriter, len(viewers))
	for i := range writers {
		writers[i] = lcovWriter{Export: e, selection: s, viewer: &viewers[i]}
	}
	return par.Stream(ctx, out, len(s.Files), func(worker, i int, piece *par.Piece) {
		writers[worker].addFile(piece, s.Files[i])
	})
}

func (w *lcovWriter) addFile(piece *par.Piece, file uint32) {
	totals := w.viewer.OfFile(file, nil).Totals
	piece.Data = append(piece.Data, "SF:"+w.selection.Paths[file]+"\n"...)
	if !w.SummaryOnly && !w.SkipFunctions {
		addFunctionRecords(piece, w.viewer, w.selection.FunctionsIn(file))
	}
	dst := lcovout.AppendTally(piece.Data, "FN", totals[cover.Functions])
	if !w.SummaryOnly {
		text := w.viewer.File(file)
		w.lines = cover.AppendLines(w.lines[:0], text.Segments)
		dst = lcovout.AppendLines(dst, w.lines)
		if !w.SkipBranches {
			dst = appendBranchRecords(dst, w.placeBranches(text))
		}
	}
	if !w.SkipBranches {
		dst = lcovout.AppendTally(dst, "BR", totals[cover.BranchSides])
	}
	dst = lcovout.AppendTally(dst, "L", totals[cover.Lines])
	piece.Data = append(dst, "end_of_record\n"...)
}

func addFunctionRecords(piece *par.Piece, v *llvmview.Viewer, functions []*llvmview.Function) {
	add := func(key string, number uint64, f *llvmview.Function) {
		piece.Data = lcovout.AppendFunction(piece.Data, key, number, v.Name(f))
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

func (b *placedBranch) line() uint32 { return b.path[0].Line() }

func compareBranches(a, b placedBranch) int {
	return cmp.Or(slices.Compare(a.path, b.path), a.number-b.number)
}

// placeBranches lists the branches of a file and of the macros that it uses, in order.
// The result lasts until the next call.
func (w *lcovWriter) placeBranches(text *llvmview.Text) []placedBranch {
	w.paths = w.paths[:0]
	placed := w.placed[:0]
	number := 0
	add := func(branch llvmview.Region, path []cover.Position) {
		start := len(w.paths)
		w.paths = append(bulk.Grow(w.paths, len(path)), path...)
		placed = bulk.Append(placed, placedBranch{path: w.paths[start:], counts: branch.Counts(), number: number})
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
	w.placed = placed
	w.sorter.Sort(placed, (*placedBranch).line, compareBranches)
	if w.Unify {
		return unifyBranches(placed)
	}
	return placed
}

// unifyBranches adds up the neighbours that have one path, in place.
func unifyBranches(placed []placedBranch) []placedBranch {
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

// appendBranchRecords numbers the branches of each line from 0, and likewise all their sides.
func appendBranchRecords(dst []byte, branches []placedBranch) []byte {
	var block uint64
	for i, branch := range branches {
		line := branch.line()
		block++
		if i == 0 || line != branches[i-1].line() {
			block = 0
		}
		// llvm-cov cuts these counts to 32 bits.
		counts := [2]uint32{uint32(branch.counts[0]), uint32(branch.counts[1])}
		reached := counts != [2]uint32{}
		for side, count := range counts {
			dst = lcovout.AppendNumbers(dst, "BRDA:", ',', uint64(line), block, 2*block+uint64(side))
			dst = lcovout.AppendTaken(dst, uint64(count), reached)
		}
	}
	return dst
}
